import {
  constraintsOf,
  designSections,
  type Feature,
  type Heading,
  type Profile,
  padded,
  specMarkdown,
  taskList,
} from "./feature.js";
import { document, inline, section } from "./markdown.js";

/** Each unit is a phase with one plan. Its spec is the phase's context, so the project's files stay small. */
export const gsd: Profile = {
  project(context, headings) {
    const box = ({ covered }: Heading) => `- [${covered ? "x" : " "}]`;
    const open = headings.find(({ covered }) => !covered);
    return {
      ".planning/PROJECT.md": document(
        "# Project",
        section("## What This Is", [inline(context.goal_contract.success_definition)]),
        section("## Constraints", constraintsOf(context)),
      ),
      ".planning/REQUIREMENTS.md": document(
        "# Requirements",
        "## v1 Requirements",
        headings.map(
          (phase) =>
            `${box(phase)} **${requirementOf(phase)}**: ${phase.slug} behaves as [its spec](${stemOf(phase)}-CONTEXT.md) says`,
        ),
      ),
      ".planning/ROADMAP.md": document(
        "# Roadmap",
        section(
          "## Phases",
          headings.map((phase) => `${box(phase)} **Phase ${phase.number}: ${phase.slug}**`),
        ),
        "## Phase Details",
        ...headings.map(
          (phase) =>
            `### Phase ${phase.number}: ${phase.slug}\n\n**Goal**: Meet its approved spec\n**Requirements**: ${requirementOf(phase)}\n**Plans**: 1 plan`,
        ),
      ),
      ".planning/STATE.md": document("# Project State", "## Current Position", [
        `Phase: ${open?.number ?? headings.length} of ${headings.length}`,
        `Status: ${open ? "In progress" : "Each phase so far is complete"}`,
      ]),
    };
  },

  feature: (heading) => ({
    [`.planning/${stemOf(heading)}-CONTEXT.md`]: ({ spec }) => specMarkdown(spec),
    [`.planning/${stemOf(heading)}-01-PLAN.md`]: plan,
  }),
};

function plan(feature: Feature): string {
  const { number, slug, spec } = feature;
  return document(
    [
      "---",
      `phase: ${padded(number, 2)}-${slug}`,
      "plan: 01",
      "type: execute",
      `requirements: [${requirementOf(feature)}]`,
      "---",
    ],
    `<objective>\n\n${inline(spec.summary)}\n\n</objective>`,
    "<context>",
    ...designSections(feature),
    "</context>",
    "<tasks>",
    taskList(feature, (task) => `Task ${task}:`),
    "</tasks>",
  );
}

const stemOf = ({ number, slug }: Heading) => `phases/${padded(number, 2)}-${slug}/${padded(number, 2)}`;
const requirementOf = ({ number }: Heading) => `REQ-${padded(number, 2)}`;
