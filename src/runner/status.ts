import { holdsIn } from "../artifacts/progress.js";
import { type Asked, CleanRoomResult, type ControllerStatus } from "../artifacts/status.js";
import type { Stop } from "../artifacts/stops.js";
import { commandFor } from "../engine/commands.js";
import { peekState, unlessDamaged } from "../engine/peek.js";
import { ready } from "../engine/schedule.js";
import type { Snapshot } from "../engine/snapshot.js";
import { now } from "../engine/units.js";
import type { TaskEvent } from "../task/events.js";
import { beside, iterationRef, REFS } from "../task/layout.js";
import { serialize } from "../task/store.js";
import type { Task } from "../task/task.js";
import { freshnessOf } from "../views/freshness.js";
import { currentStep } from "../views/lanes.js";
import { staleRenderings } from "../views/rendering/publish.js";
import { treeHash } from "../workspace/tree.js";

/** Writes `controller-status.json`, and `clean-room-result.json` when the stop is one that the inner loop returns. */
export function recordStatus(task: Task, stop: Stop | null, asked: Asked[] = []): void {
  const { store } = task;
  const state = unlessDamaged(() => peekState(task));
  const [next] = state ? ready(state).actions : [];
  const unitId = state?.manifest.loop_context.approved_scope_refs[0] ?? null;
  const row = state?.coverage.source_units.find(({ unit_id }) => unit_id === unitId);
  const report = <K extends "implementation-report" | "qc-report" | "polish-report">(kind: K) => {
    const whole = iterationRef("clean", "polish", kind);
    const ref = store.has(whole) ? whole : beside(row?.report_ref ?? "", kind);
    return store.has(ref) ? { ref, value: unlessDamaged(() => store.read(ref)) } : undefined;
  };
  const [built, qc, polish] = [report("implementation-report"), report("qc-report"), report("polish-report")];
  const coverage_state = state?.coverage.coverage_status ?? "blocked";

  const status: ControllerStatus = {
    updated_at: now(),
    current_gate: state
      ? (currentStep(state)?.step ?? (next ? (next.hold ? "hold" : "iteration") : "stop"))
      : "preflight",
    selected_unit_id: unitId,
    coverage_state,
    implementation_state: built?.value?.final_status ?? "not-started",
    qc_state: qc?.value?.final_status ?? "not-run",
    blockers: [...holdsIn(state?.progress).map(({ message }) => message), ...(row?.gaps ?? [])],
    latest_artifact_refs: [row?.spec_ref, row?.plan_ref, built?.ref, qc?.ref, polish?.ref].flatMap((ref) => ref ?? []),
    next_safe_action: stop ? stop.next_command : commandFor(task, "resume"),
    stop,
    shown: asked[0] ? { pause: asked[0].pause, digest: asked[0].digest } : null,
    asked,
  };
  const files: Record<string, string> = { [REFS.status]: serialize(status) };

  const result = CleanRoomResult.shape.result.safeParse(RESULT_OF[stop?.id ?? ""] ?? stop?.id);
  const earlier = result.success ? undefined : unlessDamaged(() => store.peek(REFS.result));
  if (result.success) {
    const tree = unlessDamaged(() => store.peek(REFS.codeTree));
    const failed = stop?.id === "checks-failed" || stop?.id === "contamination-suspected";
    files[REFS.result] = serialize({
      task_id: task.id,
      result: result.data,
      spec_slice_ref: unitId,
      coverage_state: failed && coverage_state === "complete" ? "partial" : coverage_state,
      terminal_report_ref: built?.ref ?? null,
      qc_report_ref: qc?.ref ?? null,
      polish_report_ref: polish?.ref ?? null,
      abstract_delta_tickets: state?.coverage.abstract_delta_tickets.filter(({ status }) => status === "open") ?? [],
      returned_at: status.updated_at,
      tree_sha256: tree && treeHash(tree),
      goal_sha256: state?.manifest.preflight_goal_sha256,
    } satisfies CleanRoomResult);
  } else if (earlier?.result === "spec-slice-complete") {
    const not_checked_since = freshnessOf(task, state).not_checked?.since.map(({ what }) => what);
    files[REFS.result] = serialize({ ...earlier, coverage_state, not_checked_since } satisfies CleanRoomResult);
  }
  const events: TaskEvent[] = stop ? [{ type: "run.stopped", stop: stop.id, message: stop.message }] : [];
  store.publish(files, events);
}

const RESULT_OF: Record<string, CleanRoomResult["result"]> = {
  "coverage-complete": "spec-slice-complete",
  "checks-failed": "spec-slice-blocked",
  "unit-blocked": "spec-slice-blocked",
  "repeated-unit-selection": "no-progress-detected",
};

/** Renderings follow the artifacts that they show, and are no part of the transactions that change those. */
export function publishRenderings(view: Snapshot, only?: string): void {
  const files = staleRenderings(view, only);
  if (Object.keys(files).length > 0) view.task.store.publish(files, []);
}
