import type { Spec } from "../../artifacts/spec.js";
import {
  constraintsOf,
  designSections,
  type Feature,
  type Profile,
  requirementsOf,
  surfaceTable,
  taskList,
} from "./feature.js";
import { bullets, document, inline, section } from "./markdown.js";

/** Each unit is a change. Once it is covered, its requirements also stand as the capability's spec. */
export const openspec: Profile = {
  project: (context) => ({
    "openspec/project.md": document(
      "# Project Context",
      section("## Purpose", [inline(context.goal_contract.success_definition)]),
      section("## Important Constraints", constraintsOf(context)),
    ),
  }),

  feature: ({ slug, covered }) => ({
    [`openspec/changes/add-${slug}/proposal.md`]: proposal,
    [`openspec/changes/add-${slug}/design.md`]: (feature) => document("## Context", ...designSections(feature)),
    [`openspec/changes/add-${slug}/tasks.md`]: (feature) =>
      document(
        "## 1. Implementation",
        taskList(feature, (number) => `1.${number}`),
      ),
    [`openspec/changes/add-${slug}/specs/${slug}/spec.md`]: ({ spec }) =>
      document("## ADDED Requirements", ...requirements(spec)),
    ...(covered && {
      [`openspec/specs/${slug}/spec.md`]: ({ spec }: Feature) =>
        document(
          `# ${slug} Specification`,
          "## Purpose",
          `The approved behaviour of ${slug}, as it crossed the wall. ${inline(spec.summary)}`,
          "## Requirements",
          ...requirements(spec),
        ),
    }),
  }),
};

function proposal({ slug, spec }: Feature): string {
  return document(
    "## Why",
    `The new implementation must provide ${slug}, and is built from its approved spec alone.`,
    section("## What Changes", [`- Add ${slug}: ${inline(spec.summary)}`]),
    section("## Impact", surfaceTable(spec)),
    section("## Non-goals", bullets(spec.non_goals)),
  );
}

/** OpenSpec wants SHALL in each requirement and a scenario under each. One that tests no claim gets a home too. */
function requirements(spec: Spec): string[] {
  const claims = requirementsOf(spec);
  const homeless = spec.test_scenarios.filter(
    (scenario) => !claims.some(({ scenarios }) => scenarios.includes(scenario)),
  );
  const rest = { topic: "Contract", claim_id: "as a whole", claim: spec.summary, scenarios: homeless };
  return [...claims, ...(homeless.length > 0 || claims.length === 0 ? [rest] : [])].flatMap(
    ({ topic, claim_id, claim, scenarios }, at) => {
      const own = { scenario_id: "As stated", scenario: "the implementation is examined", expected_result: claim };
      return [
        `### Requirement: ${at + 1}. ${topic} (${inline(claim_id)})`,
        `The implementation SHALL behave as follows. ${inline(claim)}`,
        ...(scenarios.length > 0 ? scenarios : [own]).map(
          ({ scenario_id, scenario, expected_result }) =>
            `#### Scenario: ${inline(scenario_id)}\n\n- **WHEN** ${inline(scenario)}\n- **THEN** ${inline(expected_result)}`,
        ),
      ];
    },
  );
}
