import { isSpecOnly } from "../artifacts/goal.js";
import { refuseArchived } from "../engine/archive.js";
import { sliceOf } from "../engine/graph.js";
import { ready } from "../engine/schedule.js";
import { inLane, type Snapshot, type Transaction } from "../engine/snapshot.js";
import { describeTicket } from "../engine/tickets.js";
import { Engine } from "../engine/transaction.js";
import { planOf } from "../engine/units.js";
import { reopenUnit } from "../pipeline/reopen.js";
import { editedArtifacts, strayFiles } from "../runner/preflight.js";
import { recordStatus } from "../runner/status.js";
import { REFS } from "../task/layout.js";
import { type Task, withTaskLock } from "../task/task.js";
import { freshnessOf } from "../views/freshness.js";
import { handEdits } from "../workspace/hand-edits.js";
import { openAlone } from "../workspace/migration.js";
import { isUnder, ownerOf, plannedPaths } from "../workspace/ownership.js";
import { finishWrites } from "../workspace/restore.js";
import { findSkeleton } from "../workspace/skeleton.js";
import { currentTree } from "../workspace/tree.js";
import { quarantineFolder, setAsideAndRestore } from "./set-aside.js";

export interface Refocusing {
  changed_artifacts: string[];
  unlisted_files: string[];
  missed_gates: string[];
  open_tickets: string[];
  outside_scope: string[];
  /** What is wound back, or with a dry run what would be. */
  actions: string[];
  /** Null when a dry run cannot tell, because the task's own state is among the changed artifacts. */
  next_step: string | null;
}

/** What the journal must show for a unit that counts as covered. */
const GATES = {
  "gate.crossed": "a handoff",
  "code.verified": "a passing verification",
  "code.screened": "a leak check of its code",
};

/** Compares the artifacts with the goal and scope, and returns to the earliest step needed. It never widens scope. */
export function refocusTask(task: Task, dryRun: boolean): Promise<Refocusing> {
  return withTaskLock(task, async () => {
    refuseArchived(task);
    const [changed, unlisted] = [editedArtifacts(task), strayFiles(task)];
    const folder = quarantineFolder(task, "refocus");
    const files = {
      changed_artifacts: changed,
      unlisted_files: unlisted,
      actions: [
        ...changed.map((ref) => `Restore ${ref}, keeping the changed file in ${folder}.`),
        ...unlisted.map((ref) => `Move ${ref} to ${folder}.`),
      ],
    };
    if (dryRun && changed.length > 0)
      return { ...files, missed_gates: [], open_tickets: [], outside_scope: [], next_step: null };
    if (!dryRun) setAsideAndRestore(task, [...changed, ...unlisted], folder);

    const engine = dryRun ? new Engine(task) : openAlone(task);
    const edits = engine.snapshot.find(REFS.codeTree) ? [...(await handEdits(engine.snapshot)).keys()] : [];
    const windBack = (tx: Transaction) => {
      const found = windBackWork(tx, edits);
      const actions = [...files.actions, ...found.actions];
      if (actions.length > 0) tx.emit({ type: "task.refocused", actions });
      return { ...files, ...found, actions, next_step: nameOfNext(tx) };
    };
    if (dryRun) return windBack(engine.rehearsal());
    const refocusing = engine.transact(windBack);
    finishWrites(engine);
    if (refocusing.actions.length > 0) recordStatus(task, null);
    return refocusing;
  });
}

function windBackWork(tx: Transaction, edits: string[]) {
  const { manifest, coverage } = tx.state;
  const open = coverage.abstract_delta_tickets.filter(({ status }) => status === "open");
  const unowned = tx.state.progress.lanes.flatMap(({ unit_id }) => {
    const work = inLane(tx, unit_id);
    const skeleton = findSkeleton(work);
    return Object.keys(currentTree(work).uncommitted).filter((path) => skeleton && !ownerOf(skeleton, path));
  });
  const slice = new Set(sliceOf(manifest));
  const passed = gatesPassed(tx);
  const { failed_checks } = freshnessOf(tx.task, tx.state);
  const [missed_gates, actions]: [string[], string[]] = [[], []];

  for (const row of coverage.source_units.filter(({ coverage_state }) => coverage_state === "covered")) {
    const { unit_id } = row;
    const missed = Object.entries(GATES)
      .filter(([type]) => !(isSpecOnly(tx.goal) && type.startsWith("code.")))
      .filter(([type]) => !passed.has(`${type} ${unit_id}`));
    const planned = row.plan_ref ? plannedPaths(planOf(tx, row)) : [];
    const failed = failed_checks.filter((failure) => failure.unit_id === unit_id);
    missed_gates.push(...failed.map(({ message }) => message));
    if (missed.length > 0) {
      missed_gates.push(...missed.map(([, gate]) => `${unit_id} is covered, but the journal does not show ${gate}.`));
      actions.push(`Take ${unit_id} back to its analyst.`);
      reopenUnit(tx, unit_id, "It missed a gate.");
    } else if (failed.some(({ check }) => check === "original")) {
      actions.push(`Take ${unit_id} back to its analyst.`);
      reopenUnit(tx, unit_id, "The original no longer bears out its cases.");
    } else if (failed.length > 0) {
      const summary = "This unit failed its checks when they were run again.";
      actions.push(`Have ${unit_id} mended.`);
      reopenUnit(tx, unit_id, summary, { kind: "test-gap", summary, requested_clean_change: "Make its checks pass." });
    } else if (edits.some((path) => planned.some((prefix) => isUnder(prefix, path)))) {
      const summary = "A person edited this unit's files after they were verified.";
      missed_gates.push(`${unit_id}: ${summary}`);
      actions.push(`Have ${unit_id} verified again.`);
      reopenUnit(tx, unit_id, summary, {
        kind: "test-gap",
        summary,
        requested_clean_change: "Keep the edits, and check that the spec is still met.",
      });
    }
  }
  if (
    manifest.controller_policy.mode === "attended" &&
    tx.state.progress.iterations > 0 &&
    !tx.state.progress.approvals["review-scope"]
  ) {
    missed_gates.push("No person has approved the present scope.");
  }

  const outside_scope = [
    ...edits.map((path) => `${path} was edited by hand.`),
    ...unowned.map((path) => `${path} is changed, and no area owns it.`),
    ...manifest.units
      .filter((unit) => unit.status === "in-progress" && !slice.has(unit))
      .map(({ unit_id }) => `${unit_id} is begun, but is not among the chosen units.`),
    ...manifest.units.filter(({ status }) => status === "blocked").map(({ unit_id }) => `${unit_id} was set aside.`),
  ];
  return {
    missed_gates,
    outside_scope,
    actions,
    open_tickets: open.map((ticket) => `${ticket.unit_id}: ${describeTicket(ticket)}`),
  };
}

function gatesPassed({ task }: Snapshot): Set<string> {
  const passed = new Set<string>();
  for (const entry of task.store.journal.entries()) {
    const counts =
      entry.type === "gate.crossed" ||
      entry.type === "code.screened" ||
      (entry.type === "code.verified" && entry.passed);
    if (counts) passed.add(`${entry.type} ${entry.unit_id}`);
  }
  return passed;
}

function nameOfNext({ state }: Snapshot): string {
  const { actions, stop } = ready(state);
  const [next] = actions;
  if (!next || next.hold) return next?.hold.id ?? stop.id;
  return next.step === "begin" ? `an iteration on ${next.unit_id}` : next.step;
}
