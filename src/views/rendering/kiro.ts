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

export const kiro: Profile = {
  project: (context) => ({
    ".kiro/steering/product.md": document(
      "# Product",
      inline(context.goal_contract.success_definition),
      constraintsOf(context),
    ),
  }),

  feature: ({ slug }) => ({
    [`.kiro/specs/${slug}/requirements.md`]: requirements,
    [`.kiro/specs/${slug}/design.md`]: (feature) =>
      document("# Design Document", "## Overview", ...designSections(feature)),
    [`.kiro/specs/${slug}/tasks.md`]: (feature) =>
      document(
        "# Implementation Plan",
        taskList(feature, (number) => `${number}.`),
      ),
  }),
};

function requirements({ spec }: Feature): string {
  const criterion = ({ scenario, expected_result }: (typeof spec.test_scenarios)[number], at: number) =>
    `${at + 1}. WHEN ${inline(scenario)} THEN the system SHALL give this result: ${inline(expected_result)}`;
  const claims = requirementsOf(spec);
  const others = spec.test_scenarios.filter(
    (scenario) => !claims.some(({ scenarios }) => scenarios.includes(scenario)),
  );
  return document(
    "# Requirements Document",
    section("## Introduction", [inline(spec.summary)]),
    section("## Glossary", surfaceTable(spec)),
    "## Requirements",
    ...claims.flatMap(({ claim, scenarios }, at) => [
      `### Requirement ${at + 1}`,
      inline(claim),
      section("#### Acceptance Criteria", scenarios.map(criterion)),
    ]),
    section("## Further Acceptance Criteria", others.map(criterion)),
    section("## Out of Scope", bullets(spec.non_goals)),
    section("## Open Questions", bullets(spec.open_questions)),
  );
}
