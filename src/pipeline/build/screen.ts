import type { CodeTree } from "../../artifacts/progress.js";
import type { CodeCheck, Match, Observed } from "../../artifacts/reports.js";
import { noneFailed, OutputLeak, observe } from "../../checks/verification.js";
import { gateOf, specRefsOf } from "../../engine/sight.js";
import type { Snapshot, Work } from "../../engine/snapshot.js";
import { allowedTables, generatedIn } from "../../engine/tables.js";
import { categoryOf } from "../../source/files.js";
import { type Original, readOriginal } from "../../source/original.js";
import { someOf, stringsIn } from "../../support/text.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { unexplainedLiterals } from "../../wall/leak/literals.js";
import { gapsIn, type Screening, screenCode } from "../../wall/screening.js";
import { TableScreen } from "../../wall/table-screen.js";
import { currentTree, hashIn, readCode, readCodeText, treeHash } from "../../workspace/tree.js";
import { type Alarm, openIncident } from "../incident.js";
import type { Step } from "../step.js";

/** Compares the lane's own code with the original, before anything is built on it. No builder learns the result. */
export const screen: Step = async (work) => {
  const { unit_id } = work.unit;
  const tree = currentTree(work);
  const original = originalOf(work);
  const { verdict, matches, reach, passed_tables } = screenFiles(work, tree, writtenFiles(tree), original);
  const tree_sha256 = treeHash(tree);
  const blocked = matches.filter(({ path, level }) => level === "block" && tree.accepted[path] !== hashIn(tree, path));
  const seen =
    blocked.length > 0 ? alarmOver(blocked) : (reportedFor(work, tree_sha256) ?? (await observe(work).catch(alarmFor)));
  const unexplained_literals = "cause" in seen ? [] : literalsIn(work, tree, original);

  return (tx) => {
    // A polish that changed nothing leaves nothing to compare, and the units' own checks stand.
    if (!tx.lane.whole || Object.keys(tree.uncommitted).length > 0)
      tx.emit({
        type: "code.screened",
        unit_id,
        tree_sha256,
        verdict,
        gaps: gapsIn(reach),
        passed_tables: passed_tables?.length,
      });
    if ("cause" in seen) return openIncident(tx, seen);
    const { changed_paths, verification_results } = seen;
    const check = {
      tree_sha256,
      changed_paths,
      verification_results,
      matches,
      reach,
      passed_tables,
      unexplained_literals,
    };
    tx.put(iterationRef("contaminated", tx.lane.round, "code-check"), check);
    return noneFailed(verification_results) || tx.lane.unfinished ? "done" : "failed";
  };
};

function alarmOver(matches: Match[]): Alarm {
  return {
    cause: "code-match",
    matches,
    summary: `New code ${faultOf(matches)}, in ${someOf([...new Set(matches.map(({ path }) => path))])}.`,
  };
}

function alarmFor(error: unknown): Alarm {
  if (!(error instanceof OutputLeak)) throw error;
  return { cause: "command-output", summary: error.message, output: error.output };
}

/** Compares these files of the tree with all of the original. */
export function screenFiles(
  view: Snapshot,
  tree: CodeTree,
  paths: string[],
  original = originalOf(view),
): Screening & Pick<CodeCheck, "passed_tables"> {
  function* files() {
    for (const path of paths) yield { path, bytes: readCode(view, tree, path) };
  }
  const [index, generated] = [view.read(REFS.index), generatedIn(view, tree)];
  const tables = index.tables && new TableScreen(index, (path) => allowedTables(view, generated.get(path)));
  const screening = screenCode(gateOf(view), original, files(), tables);
  return tables?.passed.length ? { ...screening, passed_tables: tables.passed } : screening;
}

/** Ends "The code …". */
function faultOf(blocked: Match[]): string {
  const isUnread = blocked.every(({ kind }) => kind === "unreadable");
  return isUnread ? "cannot be read as text" : "matches the original";
}

function originalOf(view: Snapshot): Original {
  return readOriginal(view.read(REFS.index));
}

/** A model can recall a constant of the original that no run of tokens gives away. */
function literalsIn(view: Snapshot, tree: CodeTree, original: Original): CodeCheck["unexplained_literals"] {
  const source = original.files.filter(({ category }) => category === "code");
  function* approved() {
    for (const ref of specRefsOf(view)) yield* stringsIn(view.read(ref));
    yield* view.wall.referenceTexts();
  }
  // Any large table shares some numbers with another.
  const generated = generatedIn(view, tree);
  const code = writtenFiles(tree)
    .filter((path) => categoryOf(path) === "code" && !generated.has(path))
    .map((path) => ({ path, text: readCodeText(view, tree, path) }));
  return unexplainedLiterals({ source, code, explainedBy: approved() });
}

function writtenFiles(tree: CodeTree): string[] {
  return Object.keys(tree.uncommitted).filter((path) => hashIn(tree, path));
}

/** The controller's run at a builder's submit still counts, if the tree is the same. */
function reportedFor(work: Work, treeSha256: string): Observed | undefined {
  const { round, step } = work.lane;
  // More cases count after a merge, even one that changed no file.
  if (step === "screen-merge") return undefined;
  const reports = [
    work.find(iterationRef("clean", round, "polish-report")),
    work.find(iterationRef("clean", round, "implementation-report")),
  ];
  return reports.find((report) => report?.tree_sha256 === treeSha256);
}
