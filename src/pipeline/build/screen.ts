import type { CodeTree } from "../../artifacts/progress.js";
import type { CodeCheck, Match, Observed } from "../../artifacts/reports.js";
import { allPassed, OutputLeak, observe } from "../../checks/verification.js";
import { advance } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { specOf, workOf } from "../../engine/units.js";
import { categoryOf } from "../../source/files.js";
import { type Original, readOriginal } from "../../source/original.js";
import { someOf, stringsIn } from "../../support/text.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { unexplainedLiterals } from "../../wall/leak/literals.js";
import { gapsIn, type Screening, screenCode } from "../../wall/screening.js";
import { currentTree, hashIn, readCode, readCodeText, treeHash } from "../../workspace/tree.js";
import { openIncident } from "../incident.js";

/** Compares the uncommitted code with the original, before anything is built on it. No builder learns the result. */
export async function screen(run: Run): Promise<void> {
  const { iteration, unit } = workOf(run);
  const tree = currentTree(run);
  const original = originalOf(run);
  const { verdict, matches, reach } = screenFiles(run, tree, writtenFiles(tree), original);
  const tree_sha256 = treeHash(tree);
  run.emit({ type: "code.screened", unit_id: unit.unit_id, tree_sha256, verdict, gaps: gapsIn(reach) });

  const blocked = matches.filter(({ path, level }) => level === "block" && tree.accepted[path] !== hashIn(tree, path));
  if (blocked.length > 0) {
    const summary = `New code ${faultOf(blocked)}, in ${someOf([...new Set(blocked.map(({ path }) => path))])}.`;
    return openIncident(run, { cause: "code-match", summary, matches: blocked });
  }

  try {
    const { changed_paths, verification_results } = reportedFor(run, tree_sha256) ?? (await observe(run));
    const check = {
      tree_sha256,
      changed_paths,
      verification_results,
      matches,
      reach,
      unexplained_literals: literalsIn(run, tree, original),
    };
    run.put(iterationRef("contaminated", iteration.number, "code-check"), check);
    if (allPassed(verification_results) || !iteration.todo.includes("commit")) advance(run);
    else iteration.todo = ["settle"];
  } catch (error) {
    if (!(error instanceof OutputLeak)) throw error;
    openIncident(run, { cause: "command-output", summary: error.message, output: error.output });
  }
}

/** Compares these files of the tree with all of the original. */
export function screenFiles(run: Run, tree: CodeTree, paths: string[], original = originalOf(run)): Screening {
  function* files() {
    for (const path of paths) yield { path, bytes: readCode(run, tree, path) };
  }
  return screenCode(run.wall.gate, original, files());
}

/** Ends "The code …". */
function faultOf(blocked: Match[]): string {
  const isUnread = blocked.every(({ kind }) => kind === "unreadable");
  return isUnread ? "cannot be read as text" : "matches the original";
}

function originalOf(run: Run): Original {
  return readOriginal(run.read(REFS.index));
}

/** A model can recall a constant of the original that no run of tokens gives away. */
function literalsIn(run: Run, tree: CodeTree, original: Original): CodeCheck["unexplained_literals"] {
  const source = original.files.filter(({ category }) => category === "code");
  function* approved() {
    for (const row of run.state.coverage.source_units) if (row.spec_ref) yield* stringsIn(specOf(run, row));
    yield* run.wall.referenceTexts();
  }
  const code = writtenFiles(tree)
    .filter((path) => categoryOf(path) === "code")
    .map((path) => ({ path, text: readCodeText(run, tree, path) }));
  return unexplainedLiterals({ source, code, explainedBy: approved() });
}

function writtenFiles(tree: CodeTree): string[] {
  return Object.keys(tree.uncommitted).filter((path) => hashIn(tree, path));
}

/** The controller's run at a builder's submit still counts, if the tree is the same. */
function reportedFor(run: Run, treeSha256: string): Observed | undefined {
  const { number } = workOf(run).iteration;
  const reports = [
    run.find(iterationRef("clean", number, "polish-report")),
    run.find(iterationRef("clean", number, "implementation-report")),
  ];
  return reports.find((report) => report?.tree_sha256 === treeSha256);
}
