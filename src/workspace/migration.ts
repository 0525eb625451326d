import { freshLane } from "../artifacts/progress.js";
import { inLane, type RunOptions, seenFrom, type Transaction } from "../engine/snapshot.js";
import { mergeRows, transcriptOf } from "../engine/spending.js";
import { Engine } from "../engine/transaction.js";
import { FORMAT_VERSION, REFS } from "../task/layout.js";
import { raiseFormat, type Task } from "../task/task.js";
import { checkOut } from "./lanes.js";
import { quarantineCode } from "./quarantine.js";
import { finishLastWrite, finishWrites, restoreFiles } from "./restore.js";
import { mergeSkeleton } from "./skeleton.js";
import { withOpenWrites } from "./tree.js";

/** Opens a task in order to change it, in today's format. The caller holds the task's lock. */
export function openForWork(task: Task, options?: RunOptions): Engine {
  const engine = new Engine(task, options);
  finishWrites(engine);
  if (engine.snapshot.state.progress.format_1) {
    engine.transact(migrate);
    finishWrites(engine);
  }
  raiseFormat(task);
  return engine;
}

/** As `openForWork`, for one who holds the seats' locks too, and may close their sessions. */
export function openAlone(task: Task): Engine {
  const engine = openForWork(task);
  const { snapshot } = engine;
  for (const unitId of [null, ...snapshot.state.progress.lanes.map(({ unit_id }) => unit_id)])
    finishLastWrite(seenFrom(snapshot, unitId));
  return engine;
}

/** Format 1 built in the implementation itself. What is uncommitted there moves to its unit's lane. History stays as it is. */
function migrate(tx: Transaction): void {
  const { progress, manifest } = tx.state;
  tx.put(REFS.costs, { rows: mergeRows(tx.read(REFS.costs).rows, progress.format_1?.recent_costs ?? []) });
  delete progress.format_1;
  tx.emit({ type: "task.migrated", from: 1, to: FORMAT_VERSION });
  const stored = tx.find(REFS.codeTree);
  if (!stored) return;

  const isDirty = Object.keys(stored.uncommitted).length > 0;
  const last = manifest.units.find(({ unit_id }) => manifest.loop_context.approved_scope_refs.includes(unit_id));
  if (isDirty && progress.lanes.length === 0 && last?.status === "in-progress")
    progress.lanes.push(freshLane(last.unit_id));
  const [lane] = progress.lanes;
  if (!lane) {
    quarantineCode(tx, "migrated", "No unit is left to take up this code.");
    return;
  }

  const own = inLane(tx, lane.unit_id);
  finishLastWrite(own, tx.roots.implementation);
  const tree = withOpenWrites(tx.task, stored, lane.session);
  checkOut(own, tree);
  mergeSkeleton(own);
  if (lane.session) lane.session.writes_folded = transcriptOf(tx.task, lane.session.session_id).writes.length;
  restoreFiles(tx, tree, { ...tree.uncommitted });
}
