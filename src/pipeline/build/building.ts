import { type Parsed, type Problem, problemIf, unless } from "../../artifacts/problems.js";
import type { CodeTree } from "../../artifacts/progress.js";
import type { Observed } from "../../artifacts/reports.js";
import { manifestProblems } from "../../checks/dependencies/policy.js";
import { describeResults, noneFailed, observe } from "../../checks/verification.js";
import type { Work } from "../../engine/snapshot.js";
import { planOf } from "../../engine/units.js";
import { iterationRef } from "../../task/layout.js";
import { tableProblems } from "../../workspace/generated.js";
import { changedPaths, hygieneProblems } from "../../workspace/ownership.js";
import { currentTree, treeHash } from "../../workspace/tree.js";

/** A builder's word counts for nothing here: the controller looks at the disk and runs the checks itself. */
export async function reviewBuild<T>(
  work: Work,
  outputs: T,
  claim: { succeeded: boolean; problems: Problem[] },
): Promise<Parsed<T & { observed: Observed }>> {
  const tree = currentTree(work);
  const changed = changedPaths(tree, planOf(work, work.covered));
  const problems = [
    ...claim.problems,
    ...(await manifestProblems(work)),
    ...(claim.succeeded ? [...hygieneProblems(work, tree, changed), ...tableProblems(work, tree)] : []),
  ];
  if (problems.length > 0) return { ok: false, problems };

  const observed = passedBefore(work, tree) ?? (await observe(work));
  const failing = observed.verification_results.filter(({ status }) => status === "failed");
  const message = `You report success, but the controller's own run on a fresh copy fails.\n${describeResults(failing)}`;
  return unless(problemIf(claim.succeeded && failing.length > 0, "code/", message), { ...outputs, observed });
}

/** The controller's run at the implementer's submit still counts, if it passed and no file has changed since. */
function passedBefore(work: Work, tree: CodeTree): Observed | undefined {
  const report = work.find(iterationRef("clean", work.lane.round, "implementation-report"));
  if (!report || report.tree_sha256 !== treeHash(tree) || !noneFailed(report.verification_results)) return undefined;
  const { tree_sha256, changed_paths, verification_results } = report;
  return { tree_sha256, changed_paths, verification_results };
}
