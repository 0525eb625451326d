import { existsSync } from "node:fs";
import { isSpecOnly } from "../artifacts/goal.js";
import { unitsWithCases } from "../checks/case-sets.js";
import { NARROWING, refusedPackages } from "../checks/dependencies/refused.js";
import { examinePackage, recordExamination } from "../checks/examination.js";
import { scoreHoldout } from "../checks/holdout.js";
import { heldOutBefore, rescore } from "../checks/rescore.js";
import { OutputLeak, runCommands } from "../checks/verification.js";
import { commandFor } from "../engine/commands.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import type { Halt } from "../engine/stops.js";
import type { Engine } from "../engine/transaction.js";
import { planOf } from "../engine/units.js";
import { screenFiles } from "../pipeline/build/screen.js";
import { readsSource } from "../seats/roles.js";
import { UserError } from "../support/errors.js";
import { shellLine, someOf } from "../support/text.js";
import { currentUser } from "../support/user.js";
import { checkHistory, peekCheckEntries } from "../task/check-history.js";
import type { Failure } from "../task/events.js";
import { caseSetRef, REFS } from "../task/layout.js";
import { freshnessOf, needsNoModel } from "../views/freshness.js";
import { environmentFolder } from "../wall/dependencies/environment.js";
import { gapsIn } from "../wall/screening.js";
import { Git } from "../workspace/git.js";
import { adoptEdits, dirtyFiles, handEdits, toMask } from "../workspace/hand-edits.js";
import { isExecutable } from "../workspace/on-disk.js";
import { removeScratch } from "../workspace/scratch.js";
import { currentTree, hashIn, treeHash } from "../workspace/tree.js";

/** Before `cleanroom recheck` starts its run. To ask for it is to approve the edits by hand. */
export async function prepareRecheck(engine: Engine): Promise<void> {
  const view = engine.snapshot;
  if (!needsNoModel(view.state)) {
    throw new UserError("TASK_UNFINISHED", "Some units are still to be built, and `recheck` calls no model.", {
      remedy: `Run \`${commandFor(view.task, "resume")}\`, which checks everything again before it ends.`,
    });
  }
  if (isSpecOnly(view.goal)) return;
  if (!existsSync(view.roots.implementation)) {
    throw new UserError("CODE_MISSING", `The code's folder, ${view.roots.implementation}, is gone.`, {
      remedy: "Put it back, with its git repository, and run this again.",
    });
  }
  const edits = await handEdits(view);
  engine.transact((tx) => {
    adoptEdits(tx, edits);
    if (tx.state.progress.hold?.question === "code-edits") tx.state.progress.hold = null;
  });
}

/** Makes every check again that needs no model, unless all is as it was when they passed. Halts if one fails. */
export async function recheckIfDue(engine: Engine): Promise<Halt | undefined> {
  const { tree, tried, recheck, lastRun } = checkHistory(peekCheckEntries(engine.snapshot.task));
  const asked = lastRun?.recheck && (recheck?.seq ?? 0) < lastRun.seq;
  // After a polish that was set aside, the last checks on record are not of the code that stayed.
  if (!tree || (!asked && tried === tree && isFresh(engine.snapshot))) return undefined;

  const failures = engine.transact((tx) => [...screenAll(tx), ...checkPackages(tx)]);
  const view = engine.snapshot;
  const now = currentTree(view);
  const folder = view.roots.implementation;
  const executable = Object.keys(now.files).filter((path) => isExecutable(folder, path));
  const commit = ((await dirtyFiles(view, now)).length === 0 && (await new Git(folder).head())) || null;
  failures.push(...(await runTests(view)));
  const scored = await rescore(view);
  const recordHoldout = await holdoutAgain(view, scored.refuted);
  const examined = view.state.progress.examination === "graded" ? await examinePackage(view, "end") : undefined;
  failures.push(...scored.failures);
  engine.transact((tx) => {
    scored.record(tx, commit);
    recordHoldout?.(tx);
    if (examined) recordExamination(tx, examined);
    tx.emit({ type: "task.rechecked", tree_sha256: treeHash(now), commit, executable, failures, user: currentUser() });
  });
  return failures.length > 0 ? haltOn(failures) : undefined;
}

/** Cases that are still held out get their first scoring in a step of its own. */
async function holdoutAgain(view: Snapshot, refuted: Set<string>) {
  const known = view.find(REFS.parity)
    ? unitsWithCases(view).flatMap(({ unit_id }) => view.read(caseSetRef(unit_id)).cases)
    : [];
  const held = known.length === 0 || known.some(({ tier }) => tier === "holdout") ? [] : heldOutBefore(view, known);
  return held.length > 0 ? scoreHoldout(view, held, known, { again: true, refuted }) : undefined;
}

function isFresh({ task, state }: Snapshot): boolean {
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
function screenAll(tx: Transaction): Failure[] {
  const tree = currentTree(tx);
  const theirs = thereFromTheStart(tx);
  // An amendment may have cleared a file that was masked when it was taken in.
  const suspects = tree.masked.filter((path) => !theirs.has(path));
  const masked = toMask(tx, tree, suspects);
  tree.masked = tree.masked.filter((path) => theirs.has(path) || masked.includes(path));
  if (masked.length < suspects.length) tx.put(REFS.codeTree, tree);

  const paths = Object.keys(tree.files).filter((path) => !theirs.has(path));
  const { matches, reach, passed_tables, verdict: found } = screenFiles(tx, tree, paths);
  const blocked = matches.filter(({ path, level }) => level === "block" && tree.accepted[path] !== hashIn(tree, path));
  const matching = [...new Set([...masked, ...blocked.map(({ path }) => path)])];
  const verdict = matching.length > 0 ? "block" : found;
  const tree_sha256 = treeHash(tree);
  const nothingElse = { changed_paths: [], verification_results: [], unexplained_literals: [] };
  tx.put(REFS.recheck, { tree_sha256, matches, reach, passed_tables, ...nothingElse });
  tx.emit({
    type: "code.screened",
    unit_id: null,
    tree_sha256,
    verdict,
    gaps: gapsIn(reach),
    passed_tables: passed_tables?.length,
  });
  if (matching.length === 0) return [];
  const message = `The code matches the original, or cannot be read, in ${someOf(matching)}.`;
  return [{ check: "leak", unit_id: null, message }];
}

function thereFromTheStart(view: Snapshot): Set<string> {
  const paths = new Set<string>();
  let begun = false;
  for (const entry of view.task.store.journal.entries()) {
    begun ||= entry.type === "session.started" && entry.step === "implement";
    if (entry.type === "session.started" && !readsSource(entry.role))
      for (const { path } of transcriptOf(view.task, entry.session_id).writes)
        paths.delete(path.replace(/^code\//, ""));
    if (entry.type === "code.adopted") for (const path of entry.paths) begun ? paths.delete(path) : paths.add(path);
  }
  return paths;
}

function checkPackages(tx: Transaction): Failure[] {
  const environment = tx.find(REFS.environment);
  if (!environment || environment.packages.length === 0) return [];
  const folder = environmentFolder(tx.task.dir);
  if (!existsSync(folder)) {
    tx.put(REFS.environment, { requested: [], packages: [] });
    return [];
  }
  const narrowed = [...peekCheckEntries(tx.task)].some(
    (entry) => entry.type === "task.amended" && entry.changes.some((change) => NARROWING.test(change)),
  );
  const refused = refusedPackages(tx.goal, environment, narrowed);
  if (refused.length === 0) return [];
  const message = `${refused.join(" ")} Amend the policy, or delete ${folder} to go on without its packages.`;
  return [{ check: "packages", unit_id: null, message }];
}

/** The commands of every covered unit's plan, each once, on a fresh copy. */
async function runTests(view: Snapshot): Promise<Failure[]> {
  const passed = new Map<string, boolean>();
  const failures: Failure[] = [];
  removeScratch(view);
  try {
    for (const row of view.state.coverage.source_units.filter(({ coverage_state }) => coverage_state === "covered")) {
      for (const check of planOf(view, row).verification_strategy) {
        const line = shellLine(check.command);
        if (!passed.has(line)) passed.set(line, (await runCommands(view, [check]))[0]?.status === "passed");
        if (!passed.get(line))
          failures.push({ check: "tests", unit_id: row.unit_id, message: `\`${line}\` fails, for ${row.unit_id}.` });
      }
    }
  } catch (error) {
    if (!(error instanceof OutputLeak)) throw error;
    failures.push({ check: "leak", unit_id: null, message: error.message });
  } finally {
    removeScratch(view);
  }
  const { backend } = await view.commands.sandbox();
  const tree_sha256 = treeHash(currentTree(view));
  view.task.store.record({ type: "code.verified", unit_id: null, tree_sha256, passed: failures.length === 0, backend });
  return failures;
}
