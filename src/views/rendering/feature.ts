import type { CleanContext } from "../../artifacts/clean-context.js";
import type { Plan } from "../../artifacts/plan.js";
import { CLAIM_LISTS, type Claim, type Spec } from "../../artifacts/spec.js";
import { shellLine } from "../../support/text.js";
import { bullets, document, inline, section, table } from "./markdown.js";

/** A unit whose spec was handed off, as far as it is known without opening a file. */
export interface Heading {
  slug: string;
  /** From 1. */
  number: number;
  covered: boolean;
  /** Covered by code, which a task that ends with specs never is. */
  built: boolean;
}

/** All of it is from the clean root. */
export interface Feature extends Heading {
  context: CleanContext;
  spec: Spec;
  plan: Plan | undefined;
  completed: string[];
}

/** A tool's folder layout. Paths start at the clean root, and a text is made only when it is asked for. */
export interface Profile {
  project(context: CleanContext, headings: Heading[]): Record<string, string>;
  feature(heading: Heading): Record<string, (feature: Feature) => string>;
}

export function specMarkdown(spec: Spec): string {
  const claims = CLAIM_LISTS.map((list) =>
    section(
      `## ${titleOf(list)}`,
      spec[list].map(
        ({ claim_id, claim, evidence_status }) => `- **${inline(claim_id)}** ${inline(claim)} _(${evidence_status})_`,
      ),
    ),
  );
  const scenarios = spec.test_scenarios.map(({ scenario_id, scenario, expected_result }) => [
    scenario_id,
    scenario,
    expected_result,
  ]);
  return document(
    `# ${inline(spec.spec_id)}`,
    inline(spec.summary),
    `Model-written. Compatibility: ${spec.compatibility_level}. Confidence: ${spec.confidence}.`,
    section("## Public surface", surfaceTable(spec)),
    ...claims,
    section("## Scenarios", table(["Id", "Scenario", "Expected"], scenarios)),
    section("## Non-goals", bullets(spec.non_goals)),
    section("## Open questions", bullets(spec.open_questions)),
  );
}

/** Each claim, with the scenarios that test it. */
export function requirementsOf(spec: Spec): (Claim & { topic: string; scenarios: Spec["test_scenarios"] })[] {
  return CLAIM_LISTS.flatMap((list) =>
    spec[list].map((claim) => ({
      ...claim,
      topic: titleOf(list),
      scenarios: spec.test_scenarios.filter(({ coverage }) => coverage.includes(claim.claim_id)),
    })),
  );
}

export function surfaceTable({ public_surface }: Spec): string[] {
  return table(
    ["Name", "Kind", "Why it is kept"],
    public_surface.map((entry) => [entry.name, entry.kind, entry.compatibility_reason]),
  );
}

/** The plan's work items as checkboxes. `label` numbers them from 1. */
export function taskList({ plan, completed }: Feature, label: (number: number) => string): string[] {
  if (!plan) return [`- [ ] ${label(1)} Plan the work that the spec calls for`];
  return plan.work_items.flatMap((item, at) => [
    `- [${completed.includes(item.work_item_id) ? "x" : " "}] ${label(at + 1)} ${inline(item.summary)}`,
    ...bullets(item.acceptance_criteria).map((line) => `  ${line}`),
  ]);
}

/** The plan, as the sections that each tool's design document shares. */
export function designSections({ plan }: Feature): string[] {
  if (!plan) return ["No plan has been made yet."];
  const paths = plan.work_items.map((item) => [
    item.work_item_id,
    item.target_paths.join(", "),
    item.test_paths.join(", "),
  ]);
  return [
    inline(plan.foundation_summary),
    section("## Components", table(["Work item", "Files", "Tests"], paths)),
    section(
      "## Dependencies",
      bullets(plan.dependencies.map(({ name, license, reason }) => `${name} (${license}): ${reason}`)),
    ),
    section(
      "## Testing Strategy",
      bullets(plan.verification_strategy.map(({ command, purpose }) => `\`${shellLine(command)}\`: ${purpose}`)),
    ),
    section("## Risks", bullets(plan.work_items.flatMap(({ risks }) => risks))),
  ];
}

export function constraintsOf({
  goal_contract: goal,
  code_hygiene_policy: hygiene,
  user_rules,
}: CleanContext): string[] {
  const { language, runtime, framework, test_framework } = goal.target_stack;
  return bullets([
    "Build from the approved specs alone. Never consult the original.",
    `Stack: ${[language, runtime, framework, test_framework].filter(Boolean).join(", ")}.`,
    `Licence: ${goal.destination_license}.`,
    `New dependencies are ${goal.dependency_policy.allow_new_dependencies ? "allowed" : "not allowed"}.`,
    `A code file has at most ${hygiene.max_lines_per_code_file} lines.`,
    ...user_rules.clean_safe,
  ]);
}

export function padded(number: number, digits: number): string {
  return String(number).padStart(digits, "0");
}

function titleOf(list: string): string {
  return list.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}
