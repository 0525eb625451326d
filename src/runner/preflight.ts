import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { refuseArchived } from "../engine/archive.js";
import type { Snapshot } from "../engine/snapshot.js";
import type { Halt } from "../engine/stops.js";
import { sourceChanges } from "../source/files.js";
import { someOf } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { rootProblems } from "../task/roots.js";
import { rootsOf, type Task } from "../task/task.js";

const PLACEHOLDER = /^\W*(tbd|todo|unknown|unclear|none|no|n\/a)?\W*$/i;

/** Whether the task on disk is still the one that was published. It reports drift, and applies none. */
export function checkTask(task: Task): Halt | undefined {
  refuseArchived(task);
  const { store } = task;
  const edited = editedArtifacts(task);
  if (edited.includes(REFS.goal)) {
    return {
      id: "preflight-invalid",
      message: `${store.pathOf(REFS.goal)} is missing, or differs from its recorded hash. \`amend\` takes an edit in; \`refocus\` takes it back.`,
    };
  }
  if (edited.includes(REFS.config)) {
    return {
      id: "config-drift",
      message: `${store.pathOf(REFS.config)} differs from the manifest's snapshot. \`amend\` takes an edit in; \`refocus\` takes it back.`,
    };
  }
  const problems = rootProblems(task.id, rootsOf(task, store.read(REFS.config)));
  if (problems.length > 0) return { id: "roots-overlap", message: problems.join("\n") };
  if (edited.length > 0) {
    return { id: "schema-validation-failed", message: `Changed or removed outside cleanroom: ${someOf(edited)}.` };
  }
  const strays = strayFiles(task);
  if (strays.length > 0) {
    return { id: "schema-validation-failed", message: `The clean root holds unlisted files: ${someOf(strays)}.` };
  }
  const changes = store.has(REFS.index) ? sourceChanges(store.read(REFS.index)) : [];
  if (changes.length === 0) return undefined;
  return { id: "scope-change", message: `The source changed since it was indexed: ${someOf(changes)}.` };
}

export function isAuthorized({ state }: Snapshot): boolean {
  return !PLACEHOLDER.test(state.manifest.authorization.scope_statement);
}

/** Whether the authorization and the goal allow this run. */
export function checkPolicy(view: Snapshot): Halt | undefined {
  const { goal } = view;
  const { manifest } = view.state;
  const invalid = (message: string, ...flags: string[]): Halt => ({
    id: "preflight-invalid",
    message,
    command: ["amend", ...flags],
  });
  if (!isAuthorized(view)) {
    return { id: "authorization-missing", message: "The task does not say who authorized the study of this source." };
  }
  if ([goal.end_goal.success_definition, goal.target_stack.language].some((text) => PLACEHOLDER.test(text))) {
    return invalid("The goal's success definition or language is a placeholder.", "--success", "<what done means>");
  }
  const unattended = manifest.controller_policy.mode === "unattended";
  if (unattended && !goal.controller_policy.unattended_allowed_after_preflight) {
    return invalid(
      "The goal does not allow an unattended run. Run with --attended, or allow it.",
      "--allow-unattended",
    );
  }
  const open = goal.open_questions.filter(({ blocking }) => blocking || unattended).map(({ question }) => question);
  if (open.length === 0) return undefined;
  return invalid(`The goal has open questions: ${someOf(open)}\nAnswer them in the goal, and take them off its list.`);
}

/** The status and the result are written anew at each stop, so what became of them does not matter. */
export function editedArtifacts({ store }: Task): string[] {
  return store.edited().filter((ref) => ref !== REFS.status && ref !== REFS.result && !ref.startsWith("quarantine/"));
}

/** The refs of whatever lies in the clean root and was never published. */
export function strayFiles({ store, roots }: Task): string[] {
  return readdirSync(roots.clean, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory() && entry.name !== ".DS_Store")
    .map((entry) => `clean/${relative(roots.clean, join(entry.parentPath, entry.name))}`)
    .filter((ref) => !store.inventory.has(ref));
}
