import {
  constraintsOf,
  designSections,
  type Feature,
  type Profile,
  padded,
  requirementsOf,
  surfaceTable,
  taskList,
} from "./feature.js";
import { bullets, document, inline, section } from "./markdown.js";

export const speckit: Profile = {
  project: (context) => ({
    ".specify/memory/constitution.md": document(
      "# Constitution",
      inline(context.goal_contract.success_definition),
      section("## Core Principles", constraintsOf(context)),
    ),
  }),

  feature({ slug, number }) {
    const folder = `specs/${padded(number, 3)}-${slug}`;
    return {
      [`${folder}/spec.md`]: specification,
      [`${folder}/plan.md`]: (feature) =>
        document(`# Implementation Plan: ${slug}`, "## Summary", ...designSections(feature)),
      [`${folder}/tasks.md`]: (feature) =>
        document(
          `# Tasks: ${slug}`,
          "## Phase 1: Implementation",
          taskList(feature, (task) => `T${padded(task, 3)}`),
        ),
    };
  },
};

function specification({ slug, number, spec }: Feature): string {
  const scenarios = spec.test_scenarios.map(
    ({ scenario, expected_result }, at) =>
      `${at + 1}. **When** ${inline(scenario)} **Then** ${inline(expected_result)}`,
  );
  const requirements = requirementsOf(spec).map(({ claim }, at) => `- **FR-${padded(at + 1, 3)}**: ${inline(claim)}`);
  return document(
    `# Feature Specification: ${slug}`,
    `**Feature Branch**: \`${padded(number, 3)}-${slug}\``,
    "**Status**: Approved",
    "## User Scenarios & Testing",
    inline(spec.summary),
    section("### Acceptance Scenarios", scenarios),
    "## Requirements",
    section("### Functional Requirements", requirements),
    section("### Key Entities", surfaceTable(spec)),
    section("## Success Criteria", ["- **SC-001**: Each acceptance scenario holds."]),
    section("## Out of Scope", bullets(spec.non_goals)),
    spec.open_questions.map((question) => `- [NEEDS CLARIFICATION: ${inline(question)}]`),
  );
}
