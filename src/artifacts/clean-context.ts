import { z } from "zod";
import { TargetProfile, Text, Texts } from "./common.js";
import { type Config, ContextBudget, modelFor, withoutHostPath } from "./config.js";
import { Declarations } from "./declarations.js";
import { Goal, HygienePolicy } from "./goal.js";

export const CleanContext = z.strictObject({
  context_id: Text,
  target_profile: TargetProfile,
  goal_contract: z.strictObject({
    ...Goal.shape.end_goal.shape,
    target_stack: Goal.shape.target_stack,
    destination_license: Text,
    dependency_license_allowlist: Texts,
    dependency_license_blocklist: Texts,
    dependency_policy: Goal.shape.dependency_policy.omit({ blocked_dependencies: true }),
    compatibility_policy: Goal.shape.compatibility_policy,
    feature_policy: Goal.shape.feature_policy,
    public_names: Texts,
    judge: Text.optional().describe("When a result that rests on trained tables is right."),
  }),
  declarations: Declarations.optional().describe("Of the original, where the goal asks for the same ABI."),
  code_hygiene_policy: HygienePolicy,
  approved_public_reference_roots: Texts.describe("Mount names."),
  user_rules: z.strictObject({ clean_safe: Texts }),
  model_preferences: z.record(z.string(), z.string()),
  context_budget: ContextBudget,
});
export type CleanContext = z.infer<typeof CleanContext>;

/** Built field by field, so that nothing new in a goal or config reaches the clean side by default. */
export function cleanContextOf(taskId: string, goal: Goal, config: Config): CleanContext {
  const { blocked_dependencies: _mayNameTheOriginal, ...dependency_policy } = goal.dependency_policy;
  const cleanRoles = ["clean-architect", "clean-qa-editor", "clean-polish-reviewer"] as const;
  return {
    context_id: `context-${taskId}`,
    target_profile: config.target_profile,
    goal_contract: {
      ...goal.end_goal,
      target_stack: goal.target_stack,
      destination_license: goal.license_policy.destination_license,
      dependency_license_allowlist: goal.license_policy.dependency_license_allowlist,
      dependency_license_blocklist: goal.license_policy.dependency_license_blocklist,
      dependency_policy,
      compatibility_policy: goal.compatibility_policy,
      feature_policy: goal.feature_policy,
      public_names: goal.public_names,
      ...(goal.parity_policy.judge && { judge: goal.parity_policy.judge }),
    },
    code_hygiene_policy: goal.code_hygiene_policy,
    approved_public_reference_roots: config.root_preferences.approved_public_reference_roots.map((_, at) =>
      referenceMount(at),
    ),
    user_rules: { clean_safe: config.user_rules.clean_safe },
    model_preferences: Object.fromEntries(cleanRoles.map((role) => [role, withoutHostPath(modelFor(config, role))])),
    context_budget: config.context_budget,
  };
}

export function referenceMount(position: number): string {
  return `refs/ref-${position + 1}`;
}

export function dataMount(position: number): string {
  return `refs/data-${position + 1}`;
}
