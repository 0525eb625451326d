import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CodeTree } from "../../artifacts/progress.js";
import { testPlanRefOf, unitsWithCases } from "../../checks/case-sets.js";
import { requireIntact } from "../../engine/intact.js";
import type { Work } from "../../engine/snapshot.js";
import { printable } from "../../support/text.js";
import { iterationRef, REFS, ticketRef } from "../../task/layout.js";
import { Git } from "../../workspace/git.js";
import { isBehind, land } from "../../workspace/lanes.js";
import { isExecutable } from "../../workspace/on-disk.js";
import { workspaceOf } from "../../workspace/places.js";
import { skeletonRefOf } from "../../workspace/skeleton.js";
import { currentTree, hashIn, readCode, treeHash } from "../../workspace/tree.js";
import type { Step } from "../step.js";

/** The iteration's one local commit, of exactly the paths that its builders changed, as they were verified and screened. */
export const commit: Step = async (work) => {
  const { lane, unit } = work;
  const tree = currentTree(work);
  const tree_sha256 = treeHash(tree);
  if (work.read(iterationRef("contaminated", lane.round, "code-check")).tree_sha256 !== tree_sha256)
    return () => "changed";
  if (isBehind(work)) return () => "moved";
  checkInputs(work);
  const paths = Object.keys(tree.uncommitted).sort();
  const hash = work.config.pipeline.commit && paths.length > 0 ? await makeCommit(work, tree, paths) : null;

  return (tx) => {
    const { covered } = tx;
    if (paths.length > 0) covered.landings = (covered.landings ?? 0) + 1;
    if (hash) {
      covered.commits.push(hash);
      tx.emit({ type: "code.committed", unit_id: unit.unit_id, commit: hash, tree_sha256, paths });
    }
    const reportRef = iterationRef("clean", lane.round, "polish-report");
    const [report, parity] = [tx.find(reportRef), tx.find(REFS.parity)];
    const commit_status = hash ? "committed" : "not-needed";
    if (report) tx.put(reportRef, { ...report, git: { commit_status, include_paths: paths, commit_hash: hash } });
    if (hash && parity?.tree_sha256 === tree_sha256) tx.put(REFS.parity, { ...parity, commit: hash });
    land(tx);
    tx.emit({ type: "code.landed", unit_id: unit.unit_id, tree_sha256, whole: lane.whole });
    return "done";
  };
};

/** What the code was built from, and the policy that it was built under, must be as published. */
function checkInputs(work: Work): void {
  const { spec_ref, plan_ref } = work.covered;
  const policy = [REFS.goal, REFS.config, REFS.context, skeletonRefOf(work)];
  const testPlans = unitsWithCases(work).map(testPlanRefOf);
  requireIntact(work, [...policy, spec_ref ?? "", plan_ref ?? "", ...testPlans], "Nothing was committed.");
}

async function makeCommit(work: Work, tree: CodeTree, paths: string[]): Promise<string> {
  const { implementation, contaminated } = work.roots;
  const fileAt = (path: string) =>
    hashIn(tree, path)
      ? { bytes: readCode(work, tree, path), executable: isExecutable(workspaceOf(work).root, path) }
      : null;
  const git = new Git(implementation);
  // Left behind only by a crash in the middle of a commit, in which case git's locks are this task's own.
  const marker = join(contaminated, "committing");
  if (existsSync(marker)) await git.clearLocks();
  writeFileSync(marker, "");
  try {
    return await git.commit(
      new Map(paths.map((path) => [path, fileAt(path)])),
      messageOf(work),
      join(contaminated, "git-index"),
    );
  } finally {
    rmSync(marker);
  }
}

/** Made of clean-side text alone. */
function messageOf(work: Work): string {
  const { lane, unit } = work;
  const [polished, built] = (["polish-report", "implementation-report"] as const).map(
    (kind) => work.find(iterationRef("clean", lane.round, kind))?.commit_message,
  );
  const tickets = lane.ticket_ids.flatMap((id) => work.find(ticketRef(id))?.requested_clean_change ?? []);
  const plain = `${tickets.length > 0 ? "Mend" : "Build"} ${unit.unit_id}\n\n${tickets.join("\n") || unit.intent}`;
  const ofUnit = lane.whole ? "" : `Cleanroom-Unit: ${unit.unit_id}\n`;
  return `${printable(polished ?? built ?? plain).trim()}\n\nCleanroom-Task: ${work.task.id}\n${ofUnit}`;
}
