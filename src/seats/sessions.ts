import { randomBytes } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { modelFor } from "../artifacts/config.js";
import type { OpenSession, SeatStepName } from "../artifacts/progress.js";
import type { OutputName } from "../artifacts/registry.js";
import { type Snapshot, stationOf, type Transaction, type Work } from "../engine/snapshot.js";
import { transcriptFile, transcriptOf, withSession } from "../engine/spending.js";
import type { Session } from "../session/session.js";
import { sha256 } from "../support/hash.js";
import { packagePath } from "../support/paths.js";
import { REFS, refTo, sessionFolder } from "../task/layout.js";
import { serialize } from "../task/store.js";
import type { Task } from "../task/task.js";
import { removeScratch } from "../workspace/scratch.js";
import { foldWrites } from "../workspace/tree.js";
import { composeBrief } from "./brief.js";
import { keepProbes } from "./probing.js";
import { loadRole } from "./roles.js";
import type { AnySeatStep, Assignment } from "./seat-step.js";
import { toolsFor } from "./toolbox.js";
import { mountsFor } from "./world.js";

/** Lays out a fresh session's folder. The session exists once the transaction is published. */
export function openSession(
  tx: Transaction,
  step: SeatStepName,
  seatStep: AnySeatStep,
  assignment: Assignment,
): OpenSession {
  const { task, lane } = tx;
  const role = loadRole(seatStep.role);
  const unit_id = lane && !lane.whole ? lane.unit_id : null;
  const key = unit_id ? `${step}.${unit_id}` : step;
  const attempt = attemptsAt(task, key) + 1;
  const session_id = `${key}.${attempt}`;
  const token = `seat-${randomBytes(16).toString("hex")}`;
  const open: OpenSession = { session_id, step, role: role.id, unit_id, attempt, token, writes_folded: 0 };

  layOut(task.store.pathOf(sessionFolder(session_id)), assignment);
  const mounts = mountsFor(tx, open, role);
  const { brief, text } = composeBrief(tx, open, role, assignment, mounts);
  const transcript = transcriptOf(task, session_id);
  const tools = toolsFor(tx, { seatStep, role, mounts, transcript, outputs: assignment.outputs });
  const specs = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  transcript.append({ type: "start", system: role.prompt, brief: text, tools: specs });

  stationOf(tx).session = open;
  tx.emit({
    type: "session.started",
    ...identityOf(open),
    step,
    attempt,
    model: modelFor(tx.config, role.id),
    brief_sha256: tx.put(briefRef(open), brief),
    wall: wallBlock(tx, open),
  });
  return open;
}

/** `user` is who sits in an outside seat. */
export function loadSession(view: Snapshot, open: OpenSession, seatStep: AnySeatStep, user?: string): Session {
  const brief = view.read(briefRef(open));
  const role = loadRole(open.role);
  const mounts = mountsFor(view, open, role);
  const transcript = transcriptOf(view.task, open.session_id);
  return {
    id: open.session_id,
    transcript,
    mounts,
    tools: toolsFor(view, { seatStep, role, mounts, transcript, outputs: brief.outputs as OutputName[] }),
    maxTurns: brief.max_turns,
    emit: (event) => view.task.store.record({ ...event, ...identityOf(open), ...(user && { user }) }),
  };
}

/** Voids the open session's token and books what it used. What it wrote in `code/` stays, uncommitted. */
export function closeSession(tx: Transaction, outcome: string): void {
  const { task } = tx;
  const open = stationOf(tx).session;
  if (!open) return;
  foldWrites(tx);
  keepProbes(tx);
  removeScratch(tx);
  tx.put(REFS.costs, { rows: withSession(tx.read(REFS.costs).rows, open, transcriptOf(task, open.session_id)) });
  const transcript_sha256 = sha256(readFileSync(transcriptFile(task, open.session_id)));
  tx.emit({ type: "session.ended", ...identityOf(open), outcome, transcript_sha256 });
  stationOf(tx).session = null;
}

/** Keeps a copy of what a session wrote and never got accepted. */
export function quarantineOutputs(tx: Transaction, { session_id }: OpenSession, reason: string): void {
  const folder = `quarantine/drafts/${session_id}`;
  const { store } = tx.task;
  cpSync(join(store.pathOf(sessionFolder(session_id)), "out"), store.pathOf(folder), { recursive: true });
  tx.emit({ type: "work.quarantined", folder, reason });
}

function layOut(folder: string, { inputs = {}, seeds = {}, begun = {} }: Assignment): void {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(join(folder, "out"), { recursive: true });
  const seeded = Object.entries(seeds).flatMap(([name, value]) =>
    value === undefined ? [] : [[`out/${name}.json`, serialize(value)] as const],
  );
  for (const [path, text] of [...Object.entries({ ...inputs, ...begun }), ...seeded]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { flush: true });
  }
}

/** The wall's settings for one session. It is journaled, and no model or command sees it. */
export function wallBlock({ roots, task }: Snapshot, open: OpenSession): Record<string, string> {
  return {
    CLEAN_ROOM_ROLE: open.role,
    CLEAN_ROOM_SOURCE_ROOTS: roots.sources.join(delimiter),
    CLEAN_ROOM_CONTAMINATED_ARTIFACT_ROOTS: roots.contaminated,
    CLEAN_ROOM_CLEAN_ROOTS: roots.clean,
    CLEAN_ROOM_IMPLEMENTATION_ROOTS: roots.implementation,
    CLEAN_ROOM_SCHEMA_DIR: packagePath("schemas"),
    CLEAN_ROOM_ALLOWED_READ_ROOTS: roots.references.join(delimiter),
    CLEAN_ROOM_SESSION_BRIEF_PATH: task.store.pathOf(briefRef(open)),
    CLEAN_ROOM_ROLE_SESSION_ID: open.session_id,
    CLEAN_ROOM_FRESH_CONTEXT_REQUIRED: "1",
  };
}

export function lastSessionOf({ task, unit }: Work, step: SeatStepName): string {
  const key = `${step}.${unit.unit_id}`;
  return `${key}.${attemptsAt(task, key)}`;
}

function attemptsAt({ store }: Task, key: string): number {
  let attempts = 0;
  while (store.has(briefRef({ session_id: `${key}.${attempts + 1}` }))) attempts += 1;
  return attempts;
}

const briefRef = ({ session_id }: Pick<OpenSession, "session_id">) =>
  refTo(sessionFolder(session_id), "role-session-brief");
const identityOf = ({ session_id, role, unit_id }: OpenSession) => ({ session_id, role, unit_id });
