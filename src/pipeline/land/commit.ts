import { existsSync, lstatSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CodeTree } from "../../artifacts/progress.js";
import { testPlanRefOf, unitsWithCases } from "../../checks/case-sets.js";
import { requireIntact } from "../../engine/intact.js";
import { advance, scoringSteps } from "../../engine/rounds.js";
import type { Run } from "../../engine/snapshot.js";
import { workOf } from "../../engine/units.js";
import { printable } from "../../support/text.js";
import { iterationRef, REFS, ticketRef } from "../../task/layout.js";
import { Git } from "../../workspace/git.js";
import { currentTree, hashIn, readCode, treeHash } from "../../workspace/tree.js";

/** The iteration's one local commit, of exactly the paths that builders changed, as they were verified and screened. */
export async function commit(run: Run): Promise<void> {
  const { iteration, unit, covered } = workOf(run);
  const tree = currentTree(run);
  const tree_sha256 = treeHash(tree);
  if (run.read(iterationRef("contaminated", iteration.number, "code-check")).tree_sha256 !== tree_sha256) {
    iteration.todo = ["screen", ...scoringSteps(run), "verify", "commit", "settle"];
    return;
  }
  checkInputs(run);

  const paths = Object.keys(tree.uncommitted).sort();
  const hash = run.config.pipeline.commit && paths.length > 0 ? await makeCommit(run, tree, paths) : null;
  if (hash) {
    covered.commits.push(hash);
    run.emit({ type: "code.committed", unit_id: unit.unit_id, commit: hash, tree_sha256, paths });
  }
  const reportRef = iterationRef("clean", iteration.number, "polish-report");
  const report = run.find(reportRef);
  const commit_status = hash ? "committed" : "not-needed";
  if (report) run.put(reportRef, { ...report, git: { commit_status, include_paths: paths, commit_hash: hash } });
  run.put(REFS.codeTree, { ...tree, uncommitted: {} });
  advance(run);
}

/** What the code was built from, and the policy that it was built under, must be as published. */
function checkInputs(run: Run): void {
  const { spec_ref, plan_ref } = workOf(run).covered;
  const policy = [REFS.goal, REFS.config, REFS.context, REFS.skeleton];
  const testPlans = unitsWithCases(run).map(testPlanRefOf);
  requireIntact(run, [...policy, spec_ref ?? "", plan_ref ?? "", ...testPlans], "Nothing was committed.");
}

async function makeCommit(run: Run, tree: CodeTree, paths: string[]): Promise<string> {
  const { implementation, contaminated } = run.roots;
  const fileAt = (path: string) =>
    hashIn(tree, path)
      ? { bytes: readCode(run, tree, path), executable: (lstatSync(join(implementation, path)).mode & 0o100) !== 0 }
      : null;
  const git = new Git(implementation);
  // Left behind only by a crash in the middle of a commit, in which case git's locks are this task's own.
  const marker = join(contaminated, "committing");
  if (existsSync(marker)) await git.clearLocks();
  writeFileSync(marker, "");
  try {
    return await git.commit(
      new Map(paths.map((path) => [path, fileAt(path)])),
      messageOf(run),
      join(contaminated, "git-index"),
    );
  } finally {
    rmSync(marker);
  }
}

/** Made of clean-side text alone. */
function messageOf(run: Run): string {
  const { iteration, unit } = workOf(run);
  const polished = run.find(iterationRef("clean", iteration.number, "polish-report"))?.commit_message;
  const tickets = iteration.ticket_ids.flatMap((id) => run.find(ticketRef(id))?.requested_clean_change ?? []);
  const plain = `${tickets.length > 0 ? "Mend" : "Build"} ${unit.unit_id}\n\n${tickets.join("\n") || unit.intent}`;
  return `${printable(polished ?? plain).trim()}\n\nCleanroom-Task: ${run.task.id}\nCleanroom-Unit: ${unit.unit_id}\n`;
}
