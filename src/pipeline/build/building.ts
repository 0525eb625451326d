import type { Parsed, Problem } from "../../artifacts/problems.js";
import type { CodeTree } from "../../artifacts/progress.js";
import type { Observed } from "../../artifacts/reports.js";
import { manifestProblems } from "../../checks/dependencies/policy.js";
import { allPassed, describeResults, observe } from "../../checks/verification.js";
import type { Run } from "../../engine/snapshot.js";
import { planOf, workOf } from "../../engine/units.js";
import { problemIf, unless } from "../../seats/seat-step.js";
import { iterationRef, REFS } from "../../task/layout.js";
import { dirtyFiles } from "../../workspace/hand-edits.js";
import { changedPaths, hygieneProblems } from "../../workspace/ownership.js";
import { currentTree, treeHash } from "../../workspace/tree.js";

/** Before a builder's session: notes which files hold the user's own uncommitted work, and returns them. */
export async function protectUserWork(run: Run): Promise<string[]> {
  const tree = currentTree(run);
  const dirty = run.config.pipeline.commit ? await dirtyFiles(run, tree) : [];
  if (dirty.join("\n") !== tree.protected.join("\n")) run.put(REFS.codeTree, { ...tree, protected: dirty });
  return dirty;
}

/** A builder's word counts for nothing here: the controller looks at the disk and runs the checks itself. */
export async function reviewBuild<T>(
  run: Run,
  outputs: T,
  claim: { succeeded: boolean; problems: Problem[] },
): Promise<Parsed<T & { observed: Observed }>> {
  const tree = currentTree(run);
  const changed = changedPaths(tree, planOf(run, workOf(run).covered));
  const problems = [
    ...claim.problems,
    ...(await manifestProblems(run)),
    ...(claim.succeeded ? hygieneProblems(run, tree, changed) : []),
  ];
  if (problems.length > 0) return { ok: false, problems };

  const observed = passedBefore(run, tree) ?? (await observe(run));
  const failing = observed.verification_results.filter(({ status }) => status !== "passed");
  const message = `You report success, but the controller's own run on a fresh copy fails.\n${describeResults(failing)}`;
  return unless(problemIf(claim.succeeded && failing.length > 0, "code/", message), { ...outputs, observed });
}

/** The controller's run at the implementer's submit still counts, if it passed and no file has changed since. */
function passedBefore(run: Run, tree: CodeTree): Observed | undefined {
  const report = run.find(iterationRef("clean", workOf(run).iteration.number, "implementation-report"));
  if (!report || report.tree_sha256 !== treeHash(tree) || !allPassed(report.verification_results)) return undefined;
  const { tree_sha256, changed_paths, verification_results } = report;
  return { tree_sha256, changed_paths, verification_results };
}
