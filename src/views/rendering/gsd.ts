import { shellLine } from "../../support/text.js";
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
    const box = ({ built }: Heading) => `- [${built ? "x" : " "}]`;
    const open = headings.find(({ built }) => !built);
    return {
      ".planning/config.json": `${JSON.stringify({ mode: "interactive", model_profile: "balanced" }, null, 2)}\n`,
      ".planning/PROJECT.md": document(
        "# Project",
        section("## What This Is", [inline(context.goal_contract.success_definition)]),
        section("## Core Value", ["It behaves as its approved specs say."]),
        section("## Requirements", ["Each phase has one, in [REQUIREMENTS.md](REQUIREMENTS.md)."]),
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
        `Status: ${open ? "Ready to execute" : "Complete"}`,
      ]),
    };
  },

  feature: (heading) => ({
    [`.planning/${stemOf(heading)}-CONTEXT.md`]: ({ spec }) => specMarkdown(spec),
    [`.planning/${stemOf(heading)}-01-PLAN.md`]: plan,
    ...(heading.built && { [`.planning/${stemOf(heading)}-01-SUMMARY.md`]: summary }),
  }),
};

function plan(feature: Feature): string {
  const { spec, plan } = feature;
  const tasks = tasksOf(feature);
  const commands = plan?.verification_strategy.map(({ command }) => shellLine(command));
  return document(
    frontMatter(feature, [
      "type: execute",
      "wave: 1",
      "depends_on: []",
      ...list("files_modified", [...new Set(tasks.flatMap(({ files }) => files))]),
      "autonomous: true",
      `requirements: [${requirementOf(feature)}]`,
      "must_haves:",
      ...list("truths", ["Each scenario of the spec holds."]).map((line) => `  ${line}`),
    ]),
    `<objective>\n\n${untagged(inline(spec.summary))}\n\n</objective>`,
    "<context>",
    `@.planning/${stemOf(feature)}-CONTEXT.md`,
    ...designSections(feature).map(untagged),
    "</context>",
    "<tasks>",
    ...tasks.map(({ files, action, done }, at) => [
      '<task type="auto">',
      element("name", `Task ${at + 1}: ${action}`),
      element("files", files.join(", ")),
      element("action", action),
      element("verify", commands?.join(" ; ") ?? "Run a test for each scenario of the spec."),
      element("done", done.join(" ")),
      "</task>",
    ]),
    "</tasks>",
  );
}

function tasksOf({ plan }: Feature): { files: string[]; action: string; done: string[] }[] {
  return (
    plan?.work_items.map(({ target_paths, test_paths, summary, acceptance_criteria }) => ({
      files: [...target_paths, ...test_paths],
      action: summary,
      done: acceptance_criteria,
    })) ?? [{ files: [], action: "Build what the spec calls for.", done: ["Each scenario of the spec holds."] }]
  );
}

/** GSD counts a plan as done once it has a summary. */
function summary(feature: Feature): string {
  return document(
    frontMatter(feature, ["status: complete", `requirements-completed: [${requirementOf(feature)}]`]),
    `# Phase ${feature.number}: ${feature.slug} Summary`,
    section(
      "## Accomplishments",
      taskList(feature, (task) => `Task ${task}:`),
    ),
  );
}

function frontMatter({ number, slug }: Heading, lines: string[]): string[] {
  return ["---", `phase: ${padded(number, 2)}-${slug}`, "plan: 01", ...lines, "---"];
}

function list(key: string, items: string[]): string[] {
  return items.length > 0 ? [`${key}:`, ...items.map((item) => `  - ${JSON.stringify(item)}`)] : [`${key}: []`];
}

function element(tag: string, text: string): string {
  return `  <${tag}>${untagged(inline(text))}</${tag}>`;
}

/** GSD finds its elements by their tags alone, also within a code span. */
function untagged(markdown: string): string {
  return markdown.replace(/\\?</g, "&lt;");
}

const stemOf = ({ number, slug }: Heading) => `phases/${padded(number, 2)}-${slug}/${padded(number, 2)}`;
const requirementOf = ({ number }: Heading) => `REQ-${padded(number, 2)}`;
