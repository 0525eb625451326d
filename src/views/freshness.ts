import { existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { commandFor } from "../engine/commands.js";
import { peekState, unlessDamaged } from "../engine/peek.js";
import { mayNeedRepair } from "../engine/schedule.js";
import type { State } from "../engine/snapshot.js";
import { sourceChanges } from "../source/files.js";
import { systemCode, UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { someOf } from "../support/text.js";
import {
  type CheckHistory,
  checkHistory,
  type Drift,
  OF_CODE,
  OF_ORIGINAL,
  peekCheckEntries,
  type Topic,
} from "../task/check-history.js";
import type { Failure } from "../task/events.js";
import { REFS } from "../task/layout.js";
import { rootsOf, type Task } from "../task/task.js";
import { hashOfFile } from "../wall/safe-files.js";
import { editsIn, isExecutable, peekFiles } from "../workspace/on-disk.js";
import { treeHash, withOpenWrites } from "../workspace/tree.js";

/** How a task's claims stand to the code, the goal and the original as they are now. */
export interface Freshness {
  /** Null while all is as it was checked. */
  not_checked: NotChecked | null;
  /** What the last `recheck` found wrong with the code that is there now. */
  failed_checks: Failure[];
}

export interface NotChecked {
  since: Drift[];
  topics: Topic[];
  /** One sentence. It may name files of the original. */
  message: string;
  command: string;
}

/** Every view of a claim asks this. It takes no lock and changes nothing. */
export function freshnessOf(task: Task, state = unlessDamaged(() => peekState(task))): Freshness {
  const history = checkHistory(peekCheckEntries(task));
  if (!state || !history.claimed) return { not_checked: null, failed_checks: [] };
  const inputs = unlessDamaged(() => inputDrift(task, state, history)) ?? [];
  const code = unlessDamaged(() => codeDrift(task, state, history)) ?? [];
  const since = [...inputs, ...code, ...history.drift];
  const { recheck, tree } = history;
  const failed = recheck?.failures ?? [];
  if (failed.length > 0 && recheck?.tree_sha256 !== tree) since.push(drift("builders mended the code", OF_CODE));
  if (since.length === 0) return { not_checked: null, failed_checks: failed };

  const command = inputs.length > 0 ? "amend" : needsNoModel(state) ? "recheck" : "resume";
  const topics = [...new Set(since.flatMap((one) => one.topics))];
  return {
    not_checked: { since, topics, message: sinceWords(since), command: commandFor(task, command) },
    failed_checks: topics.includes("coverage") ? [] : failed,
  };
}

export function sinceWords(since: { what: string; paths?: string[] }[]): string {
  const each = since.map(({ what, paths = [] }) => (paths.length > 0 ? `${what} (${someOf(paths)})` : what));
  return `The result is not checked since ${someOf([...new Set(each)])}.`;
}

/** Whether all that is left is for the controller to check. */
export function needsNoModel(state: State): boolean {
  const [{ units }, { progress }] = [state.manifest, state];
  return (
    units.length > 0 &&
    units.every(({ status }) => status === "complete") &&
    !progress.rescope &&
    progress.lanes.length === 0 &&
    !mayNeedRepair(state)
  );
}

function codeDrift(task: Task, { progress }: State, history: CheckHistory): Drift[] {
  const stored = history.tree && task.store.peek(REFS.codeTree);
  if (!stored) return [];
  const folder = task.roots.implementation;
  const listed = peekFiles(folder);
  const byHand: Topic[] = [...OF_CODE, "no-hand-edits"];
  if (!listed) return [drift(`the code's ${existsSync(folder) ? "git repository" : "folder"} went missing`, byHand)];

  const tree = withOpenWrites(task, stored, (progress.format_1 && progress.lanes[0]?.session) || null);
  const edits = editsIn(folder, tree, listed);
  const edited = [...edits.keys()].filter((path) => !Object.hasOwn(tree.restoring, path));
  const remoded = Object.keys(tree.files).filter((path) => {
    const checked = history.executable.get(path);
    return checked !== null && !edits.has(path) && isExecutable(folder, path) !== (checked ?? false);
  });
  const built = treeHash(tree) !== history.tree && !history.drift.some(({ paths }) => paths.length > 0);
  return [
    ...(edited.length > 0 ? [drift("the code was changed by hand", byHand, edited)] : []),
    ...(remoded.length > 0 ? [drift("a file's mode was changed", OF_CODE, remoded)] : []),
    ...(built ? [drift("work in progress changed the code", OF_CODE)] : []),
  ];
}

/** What `amend` has yet to take in. */
function inputDrift(task: Task, { manifest }: State, { lastRun }: CheckHistory): Drift[] {
  const { store } = task;
  const config = manifest.initialization_snapshot;
  const { sources, references } = rootsOf(task, config);
  const edited =
    hashOfFile(store.pathOf(REFS.goal)) !== manifest.preflight_goal_sha256 ||
    digestOf(unlessDamaged(() => store.peek(REFS.config)) ?? null) !== digestOf(config);
  const changedReferences = (store.peek(REFS.references)?.roots ?? []).flatMap(({ files }, at) =>
    Object.keys(files).filter((path) => hashOfFile(join(references[at] ?? "", path)) !== files[path]),
  );
  // An original that is wholly gone is no other original: a licence may require its removal.
  const compared = Date.parse(lastRun?.time ?? "") - CLOCK_SLACK_MS;
  const changedSources = sources.some(existsSync) ? changesInSource(task, sources, compared) : [];
  return [
    ...(edited ? [drift("the goal or the config was edited", [...OF_ORIGINAL, "tests", "packages"])] : []),
    ...(changedSources.length > 0 ? [drift("the original changed", OF_ORIGINAL, changedSources)] : []),
    ...(changedReferences.length > 0 ? [drift("the references changed", ["no-copy"], changedReferences)] : []),
  ];
}

/** For coarse file clocks, and for the time that a run takes to compare the source. */
const CLOCK_SLACK_MS = 60_000;

/** The source is read only if some inode of it has changed since `compared`. */
function changesInSource({ store }: Task, sources: string[], compared: number): string[] {
  const isTouched = (path: string, stats = lstatSync(path)): boolean =>
    !(stats.ctimeMs < compared) ||
    (stats.isDirectory() && readdirSync(path).some((name) => name !== ".git" && isTouched(join(path, name))));
  const mayDiffer = (root: string) => {
    try {
      return !(lstatSync(root).ctimeMs < compared) || isTouched(root, statSync(root));
    } catch (error) {
      if (systemCode(error)) return true;
      throw error;
    }
  };
  const index = sources.some(mayDiffer) ? store.peek(REFS.index) : undefined;
  try {
    return index ? sourceChanges(index) : [];
  } catch (error) {
    if (error instanceof UserError) return [error.message];
    throw error;
  }
}

function drift(what: string, topics: Topic[], paths: string[] = []): Drift {
  return { what, paths, topics };
}
