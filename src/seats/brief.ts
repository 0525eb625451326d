import { ROLE_NAMES } from "../artifacts/common.js";
import type { OpenSession } from "../artifacts/progress.js";
import { jsonSchemaOf } from "../artifacts/registry.js";
import type { Brief } from "../artifacts/status.js";
import { sectionsOf } from "../engine/question.js";
import { type Snapshot, stationOf } from "../engine/snapshot.js";
import { pageOffsets } from "../session/reading-tools.js";
import { shapeOf } from "../session/shape.js";
import { EXIT, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import type { Mounts } from "../wall/mounts.js";
import { judgeSection } from "./judge-brief.js";
import { forbiddenMounts, type Role } from "./roles.js";
import type { Assignment } from "./seat-step.js";

/** The stored brief and the text that the role gets. Reading each artifact through `mounts` proves it allowed. */
export function composeBrief(view: Snapshot, open: OpenSession, role: Role, assignment: Assignment, mounts: Mounts) {
  const { nextAction, readFirst, outputs, inputs = {}, seeds = {} } = assignment;

  const status = [
    `Session ${open.session_id}.`,
    `You are the ${ROLE_NAMES[role.id]}.`,
    ...(open.unit_id ? [`Your unit is ${open.unit_id}.`] : []),
  ].join(" ");
  const brief: Brief = {
    brief_id: `brief-${open.session_id}`,
    role: role.id,
    phase: open.step,
    unit_id: open.unit_id,
    compact_status: status,
    next_action: nextAction,
    context_budget: view.config.context_budget,
    max_turns: view.goal.controller_policy.max_turns_per_session ?? role.max_turns,
    forbidden_inputs: forbiddenMounts(role.id).map((name) => `${name}/`),
    allowed_artifacts: [...new Set([...readFirst, ...Object.keys(inputs)])].map((path) => {
      const bytes = mounts.read(path);
      return { path, sha256: sha256(bytes), bytes: bytes.length };
    }),
    outputs,
  };

  const folders = mounts.names.map((name) => (mounts.isEmpty(name) ? `${name}/ (empty)` : `${name}/`));
  const sections = [
    ...assignment.sections,
    ...sectionsOf({
      "Judged results": judgeSection(view, open.step),
      "From the last attempt": stationOf(view).feedback[open.step] ?? [],
      "Read first": readFirst.map((path) => withPages(path, mounts)),
      "Your folders": [folders.join(", "), `You have ${brief.max_turns} turns. Make independent calls in one turn.`],
    }),
  ];
  const shapes = outputs.map((name) => {
    const seeded = seeds[name] === undefined ? "" : "It is there already, filled in. Edit it where it must change.\n";
    return `## out/${name}.json\n${seeded}${shapeOf(jsonSchemaOf(name))}`;
  });
  const text = [
    `# Brief\n${status}\n${nextAction}`,
    ...sections.map(({ heading, lines }) => `## ${heading}\n${lines.map((line) => `- ${line}`).join("\n")}`),
    "# What to write\nThese JSON files, then call submit. A key with ? may be left out.",
    ...shapes,
  ].join("\n\n");

  checkBudget(brief, role.prompt, text);
  return { brief, text };
}

/** So that a long file is read in one turn, and none of it is missed. */
function withPages(path: string, mounts: Mounts): string {
  const offsets = pageOffsets(mounts.readText(path) ?? "");
  return offsets.length > 1 ? `${path} (${offsets.length} reads, at the offsets ${offsets.join(", ")})` : path;
}

function checkBudget({ brief_id, allowed_artifacts, context_budget }: Brief, prompt: string, text: string): void {
  const used: Brief["context_budget"] = {
    max_prompt_chars: prompt.length + text.length,
    max_brief_chars: text.length,
    max_artifact_refs: allowed_artifacts.length,
    max_referenced_artifact_bytes: allowed_artifacts.reduce((sum, { bytes }) => sum + bytes, 0),
  };
  for (const name of Object.keys(used) as (keyof typeof used)[]) {
    if (used[name] <= context_budget[name]) continue;
    throw new UserError(
      "BRIEF_OVER_BUDGET",
      `${brief_id} needs ${used[name]}, and ${name} is ${context_budget[name]}.`,
      {
        remedy: "Raise it under context_budget in the task's init-config.json, then run `cleanroom amend`.",
        exit: EXIT.stopped,
      },
    );
  }
}
