import { isSpecOnly } from "../artifacts/goal.js";
import { refuseArchived } from "../engine/archive.js";
import { nextStep, sliceOf } from "../engine/schedule.js";
import { Run } from "../engine/snapshot.js";
import { describeTicket, planOf } from "../engine/units.js";
import { reopenUnit } from "../pipeline/reopen.js";
import { editedArtifacts, strayFiles } from "../runner/preflight.js";
import { recordStatus } from "../runner/status.js";
import { REFS } from "../task/layout.js";
import { type Task, withTaskLock } from "../task/task.js";
import { freshnessOf } from "../views/freshness.js";
import { handEdits } from "../workspace/hand-edits.js";
import { isUnder, ownerOf, plannedPaths } from "../workspace/ownership.js";
import { finishWrites } from "../workspace/restore.js";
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

    const run = new Run(task);
    if (!dryRun) finishWrites(run);
    const found = await windBackWork(run);
    const actions = [...files.actions, ...found.actions];
    if (!dryRun && actions.length > 0) {
      run.emit({ type: "task.refocused", actions });
      run.save();
      recordStatus(task, null);
    }
    return { ...files, ...found, actions, next_step: nameOfNext(run) };
  });
}

async function windBackWork(run: Run) {
  const { manifest, coverage } = run.state;
  const open = coverage.abstract_delta_tickets.filter(({ status }) => status === "open");
  const edits = run.find(REFS.codeTree) ? [...(await handEdits(run)).keys()] : [];
  const skeleton = run.find(REFS.skeleton);
  const unowned = Object.keys(currentTree(run).uncommitted).filter((path) => skeleton && !ownerOf(skeleton, path));
  const slice = new Set(sliceOf(manifest));
  const passed = gatesPassed(run);
  const { failed_checks } = freshnessOf(run.task, run.state);
  const [missed_gates, actions]: [string[], string[]] = [[], []];

  for (const row of coverage.source_units.filter(({ coverage_state }) => coverage_state === "covered")) {
    const { unit_id } = row;
    const missed = Object.entries(GATES)
      .filter(([type]) => !(isSpecOnly(run.goal) && type.startsWith("code.")))
      .filter(([type]) => !passed.has(`${type} ${unit_id}`));
    const planned = row.plan_ref ? plannedPaths(planOf(run, row)) : [];
    const failed = failed_checks.filter((failure) => failure.unit_id === unit_id);
    missed_gates.push(...failed.map(({ message }) => message));
    if (missed.length > 0) {
      missed_gates.push(...missed.map(([, gate]) => `${unit_id} is covered, but the journal does not show ${gate}.`));
      actions.push(`Take ${unit_id} back to its analyst.`);
      reopenUnit(run, unit_id, "It missed a gate.");
    } else if (failed.some(({ check }) => check === "original")) {
      actions.push(`Take ${unit_id} back to its analyst.`);
      reopenUnit(run, unit_id, "The original no longer bears out its cases.");
    } else if (failed.length > 0) {
      const summary = "This unit failed its checks when they were run again.";
      actions.push(`Have ${unit_id} mended.`);
      reopenUnit(run, unit_id, summary, { kind: "test-gap", summary, requested_clean_change: "Make its checks pass." });
    } else if (edits.some((path) => planned.some((prefix) => isUnder(prefix, path)))) {
      const summary = "A person edited this unit's files after they were verified.";
      missed_gates.push(`${unit_id}: ${summary}`);
      actions.push(`Have ${unit_id} verified again.`);
      reopenUnit(run, unit_id, summary, {
        kind: "test-gap",
        summary,
        requested_clean_change: "Keep the edits, and check that the spec is still met.",
      });
    }
  }
  if (
    manifest.controller_policy.mode === "attended" &&
    run.state.progress.iterations > 0 &&
    !run.state.progress.approvals["review-scope"]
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

function gatesPassed({ task }: Run): Set<string> {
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

function nameOfNext({ state }: Run): string {
  const next = nextStep(state);
  if (next.kind === "step") return next.step;
  if (next.kind === "iteration") return `an iteration on ${next.unit.unit_id}`;
  return next.kind === "hold" ? next.hold.id : next.id;
}
