import type { CodeTree } from "../../artifacts/progress.js";
import type { CodeCheck, Match, Observed } from "../../artifacts/reports.js";
import { categoryOf, originalTexts } from "../../source/files.js";
import { someOf, stringsIn } from "../../support/text.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { verdictOf } from "../../wall/leak/finding.js";
import { unexplainedLiterals } from "../../wall/leak/literals.js";
import { currentTree, hashIn, readCodeText, treeHash } from "../code/tree.js";
import { allPassed, OutputLeak, observe } from "../code/verification.js";
import type { Run } from "../context.js";
import { openIncident } from "../incident.js";
import { advance } from "../iteration.js";
import { specOf, workOf } from "../units.js";

/** Compares the uncommitted code with the original, before anything is built on it. No builder learns the result. */
export async function screen(run: Run): Promise<void> {
  const { iteration, unit } = workOf(run);
  const tree = currentTree(run);
  const matches = matchesIn(run, tree);
  const tree_sha256 = treeHash(tree);
  run.emit({ type: "code.screened", unit_id: unit.unit_id, tree_sha256, verdict: verdictOf(matches) });

  const blocked = matches.filter(({ path, level }) => level === "block" && tree.accepted[path] !== hashIn(tree, path));
  if (blocked.length > 0) {
    const summary = `New code matches the original, in ${someOf([...new Set(blocked.map(({ path }) => path))])}.`;
    return openIncident(run, { cause: "code-match", summary, matches: blocked });
  }

  try {
    const { changed_paths, verification_results } = reportedFor(run, tree_sha256) ?? (await observe(run));
    const check = {
      tree_sha256,
      changed_paths,
      verification_results,
      matches,
      unexplained_literals: literalsIn(run, tree),
    };
    run.put(iterationRef("contaminated", iteration.number, "code-check"), check);
    if (allPassed(verification_results) || !iteration.todo.includes("commit")) advance(run);
    else iteration.todo = ["settle"];
  } catch (error) {
    if (!(error instanceof OutputLeak)) throw error;
    openIncident(run, { cause: "command-output", summary: error.message, output: error.output });
  }
}

function matchesIn(run: Run, tree: CodeTree): Match[] {
  const { gate } = run.wall;
  return writtenFiles(tree).flatMap((path) =>
    gate.code(path, readCodeText(run, tree, path)).map(({ level, kind, length, line, endLine, source }) => ({
      path,
      level,
      kind,
      length,
      line,
      end_line: endLine,
      source: source && { path: source.path, line: source.line, end_line: source.endLine },
    })),
  );
}

/** A model can recall a constant of the original that no run of tokens gives away. */
function literalsIn(run: Run, tree: CodeTree): CodeCheck["unexplained_literals"] {
  const index = run.read(REFS.index);
  function* source() {
    for (const file of originalTexts(index)) if (file.category === "code") yield file;
  }
  function* approved() {
    for (const row of run.state.coverage.source_units) if (row.spec_ref) yield* stringsIn(specOf(run, row));
    yield* run.wall.referenceTexts();
  }
  const code = writtenFiles(tree)
    .filter((path) => categoryOf(path) === "code")
    .map((path) => ({ path, text: readCodeText(run, tree, path) }));
  return unexplainedLiterals({ source: source(), code, explainedBy: approved() });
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
