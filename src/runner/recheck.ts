import { existsSync } from "node:fs";
import { isSpecOnly } from "../artifacts/goal.js";
import { NARROWING, refusedPackages } from "../checks/dependencies/refused.js";
import { rescore } from "../checks/rescore.js";
import { OutputLeak, runCommands } from "../checks/verification.js";
import { commandFor } from "../engine/commands.js";
import type { Run } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import type { Halt } from "../engine/stops.js";
import { planOf } from "../engine/units.js";
import { screenFiles } from "../pipeline/build/screen.js";
import { readsSource } from "../seats/roles.js";
import { UserError } from "../support/errors.js";
import { shellLine, someOf } from "../support/text.js";
import { currentUser } from "../support/user.js";
import { checkHistory, peekCheckEntries } from "../task/check-history.js";
import type { Failure } from "../task/events.js";
import { REFS } from "../task/layout.js";
import { freshnessOf, needsNoModel } from "../views/freshness.js";
import { environmentFolder } from "../wall/dependencies/environment.js";
import { gapsIn } from "../wall/screening.js";
import { Git } from "../workspace/git.js";
import { adoptEdits, dirtyFiles, toMask } from "../workspace/hand-edits.js";
import { isExecutable } from "../workspace/on-disk.js";
import { removeScratch } from "../workspace/scratch.js";
import { currentTree, hashIn, treeHash } from "../workspace/tree.js";

/** Before `cleanroom recheck` starts its run. To ask for it is to approve the edits by hand. */
export async function prepareRecheck(run: Run): Promise<void> {
  const { progress } = run.state;
  if (!needsNoModel(run.state)) {
    throw new UserError("TASK_UNFINISHED", "Some units are still to be built, and `recheck` calls no model.", {
      remedy: `Run \`${commandFor(run.task, "resume")}\`, which checks everything again before it ends.`,
    });
  }
  if (isSpecOnly(run.goal)) return;
  if (!existsSync(run.roots.implementation)) {
    throw new UserError("CODE_MISSING", `The code's folder, ${run.roots.implementation}, is gone.`, {
      remedy: "Put it back, with its git repository, and run this again.",
    });
  }
  await adoptEdits(run);
  if (progress.hold?.question === "code-edits") progress.hold = null;
}

/** Makes every check again that needs no model, unless all is as it was when they passed. Halts if one fails. */
export async function recheckIfDue(run: Run): Promise<Halt | undefined> {
  const { tree, recheck, lastRun } = checkHistory(peekCheckEntries(run.task));
  const asked = lastRun?.recheck && (recheck?.seq ?? 0) < lastRun.seq;
  if (!tree || (!asked && isFresh(run))) return undefined;

  const leaks = screenAll(run);
  const now = currentTree(run);
  const tree_sha256 = treeHash(now);
  const folder = run.roots.implementation;
  const executable = Object.keys(now.files).filter((path) => isExecutable(folder, path));
  const isCommitted = Object.keys(now.uncommitted).length + (await dirtyFiles(run, now)).length === 0;
  const commit = (isCommitted && (await new Git(folder).head())) || null;
  const failures = [...leaks, ...checkPackages(run), ...(await runTests(run)), ...(await rescore(run, commit))];
  run.emit({ type: "task.rechecked", tree_sha256, commit, executable, failures, user: currentUser() });
  run.save();
  return failures.length > 0 ? haltOn(failures) : undefined;
}

function isFresh({ task, state }: Run): boolean {
  const { not_checked, failed_checks } = freshnessOf(task, state);
  return !not_checked && failed_checks.length === 0;
}

function haltOn(failures: Failure[]): Halt {
  const message = ["The result fails its checks.", ...failures.map((failure) => failure.message)].join("\n");
  const forBuilders = failures.some(({ unit_id }) => unit_id);
  if (failures.some(({ check }) => check === "leak"))
    return { id: "contamination-suspected", message: `${message}\nRemove what matches.`, command: ["recheck"] };
  return forBuilders
    ? { id: "checks-failed", message: `${message}\nMend it yourself and \`recheck\`, or let \`refocus\` send it back.` }
    : { id: "checks-failed", message, command: ["recheck"] };
}

/** Every file, but for those that were in the destination before any builder, and are still as they were. */
function screenAll(run: Run): Failure[] {
  const tree = currentTree(run);
  const theirs = thereFromTheStart(run);
  // An amendment may have cleared a file that was masked when it was taken in.
  const suspects = tree.masked.filter((path) => !theirs.has(path));
  const masked = toMask(run, tree, suspects);
  tree.masked = tree.masked.filter((path) => theirs.has(path) || masked.includes(path));
  if (masked.length < suspects.length) run.put(REFS.codeTree, tree);

  const paths = Object.keys(tree.files).filter((path) => !theirs.has(path));
  const { matches, reach, verdict: found } = screenFiles(run, tree, paths);
  const blocked = matches.filter(({ path, level }) => level === "block" && tree.accepted[path] !== hashIn(tree, path));
  const matching = [...new Set([...masked, ...blocked.map(({ path }) => path)])];
  const verdict = matching.length > 0 ? "block" : found;
  const tree_sha256 = treeHash(tree);
  const nothingElse = { changed_paths: [], verification_results: [], unexplained_literals: [] };
  run.put(REFS.recheck, { tree_sha256, matches, reach, ...nothingElse });
  run.emit({ type: "code.screened", unit_id: null, tree_sha256, verdict, gaps: gapsIn(reach) });
  if (matching.length === 0) return [];
  const message = `The code matches the original, or cannot be read, in ${someOf(matching)}.`;
  return [{ check: "leak", unit_id: null, message }];
}

function thereFromTheStart(run: Run): Set<string> {
  const paths = new Set<string>();
  let begun = false;
  for (const entry of run.task.store.journal.entries()) {
    begun ||= entry.type === "session.started" && entry.step === "implement";
    if (entry.type === "session.started" && !readsSource(entry.role))
      for (const { path } of transcriptOf(run.task, entry.session_id).writes) paths.delete(path.replace(/^code\//, ""));
    if (entry.type === "code.adopted") for (const path of entry.paths) begun ? paths.delete(path) : paths.add(path);
  }
  return paths;
}

function checkPackages(run: Run): Failure[] {
  const environment = run.find(REFS.environment);
  if (!environment || environment.packages.length === 0) return [];
  const folder = environmentFolder(run.task.dir);
  if (!existsSync(folder)) {
    run.put(REFS.environment, { requested: [], packages: [] });
    return [];
  }
  const narrowed = [...peekCheckEntries(run.task)].some(
    (entry) => entry.type === "task.amended" && entry.changes.some((change) => NARROWING.test(change)),
  );
  const refused = refusedPackages(run.goal, environment, narrowed);
  if (refused.length === 0) return [];
  const message = `${refused.join(" ")} Amend the policy, or delete ${folder} to go on without its packages.`;
  return [{ check: "packages", unit_id: null, message }];
}

/** The commands of every covered unit's plan, each once, on a fresh copy. */
async function runTests(run: Run): Promise<Failure[]> {
  const passed = new Map<string, boolean>();
  const failures: Failure[] = [];
  removeScratch(run);
  try {
    for (const row of run.state.coverage.source_units.filter(({ coverage_state }) => coverage_state === "covered")) {
      for (const check of planOf(run, row).verification_strategy) {
        const line = shellLine(check.command);
        if (!passed.has(line)) passed.set(line, (await runCommands(run, [check]))[0]?.status === "passed");
        if (!passed.get(line))
          failures.push({ check: "tests", unit_id: row.unit_id, message: `\`${line}\` fails, for ${row.unit_id}.` });
      }
    }
  } catch (error) {
    if (!(error instanceof OutputLeak)) throw error;
    failures.push({ check: "leak", unit_id: null, message: error.message });
  } finally {
    removeScratch(run);
  }
  const { backend } = await run.commands.sandbox();
  const tree_sha256 = treeHash(currentTree(run));
  run.emit({ type: "code.verified", unit_id: null, tree_sha256, passed: failures.length === 0, backend });
  return failures;
}
