import { writeFileSync } from "node:fs";
import { ROLE_NAMES, type RoleId } from "../artifacts/common.js";
import { modelFor } from "../artifacts/config.js";
import { type OpenSession, openSessions } from "../artifacts/progress.js";
import type { MediaType } from "../artifacts/visual-index.js";
import { refuseArchived } from "../engine/archive.js";
import { unlessDamaged } from "../engine/peek.js";
import { type Snapshot, seenFrom, stationOf } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { snapshotOf } from "../engine/transaction.js";
import { admitSitter, namedSitter, type Sitter } from "../seats/exposure.js";
import { repeatInSeat, withdrawOwnWrites } from "../seats/own-writes.js";
import { loadSession } from "../seats/sessions.js";
import { answerBatch, type BatchResult, type OutsideCall } from "../session/batch.js";
import { toolManual } from "../session/handover.js";
import { loadImage } from "../session/images.js";
import { callFromOutside, type Session } from "../session/session.js";
import type { Outcome } from "../session/transcript.js";
import { EXIT, systemCode, UserError } from "../support/errors.js";
import { isSameSecret } from "../support/hash.js";
import { expandPath, realPath } from "../support/paths.js";
import { REFS } from "../task/layout.js";
import {
  baseFolder,
  belongsToTask,
  besideSeats,
  findTask,
  listTasks,
  lockSeat,
  type Task,
  type TaskSelector,
} from "../task/task.js";
import { openForWork } from "../workspace/migration.js";
import { finishLastWrite } from "../workspace/restore.js";
import { SEAT_STEPS } from "./steps.js";

const MIGRATION_WAIT_SECONDS = 120;
const HARMLESS = ["BAD_TOKEN", "BAD_SAVE", "OUT_OF_TURNS", "LOCKED", "HAS_SEEN_ORIGINAL", "UNKNOWN_ROLE"];

/** Without `--task`, the task under the base whose open session has this token. */
export function findSeat(selector: TaskSelector, token: string): Task {
  const tasks = selector.task ? [findTask(selector)] : listTasks(baseFolder(selector.base));
  const task = tasks.find((one) => sessionWith(one, token));
  if (task) return task;
  throw spentToken();
}

export function seatBrief(task: Task, token: string): Promise<{ session_id: string; role: RoleId; text: string }> {
  return inSeat(task, token, namedSitter(), async ({ session: { id, transcript }, open: { role } }) => {
    const { system, brief, tools } = transcript.start;
    const viewing = tools.some(({ name }) => name === "view_image") ? [HOW_TO_VIEW] : [];
    const text = [system, brief, `# Your tools\n${HOW_TO_CALL}`, ...viewing, ...toolManual(transcript)].join("\n\n");
    return { session_id: id, role, text };
  });
}

/** The brief for a client that lists the tools itself. */
export function seatInstructions(task: Task, token: string, sitter: Sitter): Promise<string> {
  return inSeat(task, token, sitter, async ({ session }) => {
    const { system, brief } = session.transcript.start;
    return `${system}\n\n${brief}`;
  });
}

const HOW_TO_CALL = `You act through one command, run as you ran \`seat brief\`, with the same token and flags. It takes a batch of
calls, makes them in order, and counts as one turn. Use few, large batches: read all that you need in one, then write all
your files and submit in the next.

cleanroom seat call --token <token> --batch <<'END_OF_BATCH'
@@@ read_file {"paths": ["out/a.json", "out/b.json"]}
@@@ write_file out/example.json
{"the file's text": "as it is, with no more escaping"}
@@@ edit_file out/a.json
@@@ old_text:
the text to replace, as it is
@@@ new_text:
what takes its place
@@@ submit
END_OF_BATCH

If your shell cuts long output, read less at a time.
A call is one line of \`@@@\`, the tool, and a path or JSON arguments. If a line of your text begins with \`@@@ \`, use another
mark throughout, such as \`%%%%\`. A submit is held back when a change before it has failed.
One call alone: \`cleanroom seat call list_files --token <token> --args '{"path": "out"}'\`.
Use nothing else: no other command, no file read directly, no web.`;

const HOW_TO_VIEW = `The one exception is a picture. Have view_image save it to a new file of your own, look at that, then delete it:

    cleanroom seat call view_image --token <token> --args '{"path": "source/first.png"}' --save picture.png`;

export interface SeatResult {
  text: string;
  outcome: Outcome;
  ended: boolean;
  /** The picture that the call showed, unless it was saved to a file. */
  image?: { media_type: MediaType; base64: string };
}

export function seatCall(
  task: Task,
  token: string,
  tool: string,
  args: string,
  { saveTo, sitter = namedSitter() }: { saveTo?: string; sitter?: Sitter } = {},
): Promise<SeatResult> {
  return inSeat(task, token, sitter, async (seat) => {
    const { session, undone } = withTurnLeft(seat);
    const { text, outcome, end, image: shown } = await callFromOutside(session, tool, args);

    const result = { text: [...undone, text].join("\n"), outcome, ended: end !== undefined };
    const image = shown && loadImage(session.mounts, shown);
    if (!image) return result;
    if (saveTo === undefined) return { ...result, image: { media_type: image.mediaType, base64: image.base64 } };
    savePicture(task, saveTo, Buffer.from(image.base64, "base64"));
    return result;
  });
}

/** Several calls for one turn. */
export function seatBatch(task: Task, token: string, calls: OutsideCall[]): Promise<BatchResult> {
  return inSeat(task, token, namedSitter(), async (seat) => {
    const { session, undone } = withTurnLeft(seat);
    return answerBatch(session, calls, undone);
  });
}

function withTurnLeft(seat: Seat): Seat {
  const { session, open } = seat;
  if (session.transcript.turns < session.maxTurns) return seat;
  throw new UserError("OUT_OF_TURNS", `The ${ROLE_NAMES[open.role]} has used all ${session.maxTurns} of its turns.`, {
    remedy: "Whoever runs the task can allow more with `cleanroom resume`.",
    exit: EXIT.stopped,
  });
}

/** Never over a file, and never where a role of the task could come upon it. */
function savePicture(task: Task, name: string, bytes: Buffer): void {
  const refusal = (fault: string) =>
    new UserError("BAD_SAVE", `The picture cannot be saved as ${name}: ${fault}.`, {
      remedy: "Give --save a new file in a folder of your own.",
    });
  const file = realPath(expandPath(name));
  if (belongsToTask(task, file)) throw refusal("that folder belongs to the task");
  try {
    writeFileSync(file, bytes, { flag: "wx", mode: 0o600 });
  } catch (error) {
    throw refusal(systemCode(error) === "EEXIST" ? "it exists" : `it cannot be written (${systemCode(error)})`);
  }
}

interface Seat {
  view: Snapshot;
  open: OpenSession;
  session: Session;
  /** What must be said of the agent's own writes that the seat refused. */
  undone: string[];
}

/** Does `work` in the token's session, if its holder may sit there. It changes no state, so it goes on beside a run and beside other seats. */
export function inSeat<T>(
  task: Task,
  token: string,
  sitter: Sitter | undefined,
  work: (seat: Seat) => Promise<T>,
): Promise<T> {
  const seated = async () => {
    refuseArchived(task);
    const id = sessionWith(task, token)?.session_id;
    if (!id) throw spentToken();
    if (task.store.peek(REFS.progress)?.format_1)
      await besideSeats(task, async () => openForWork(task), MIGRATION_WAIT_SECONDS);
    const release = await lockSeat(task, id);
    try {
      return await work(await takeSeat(task, token, sitter));
    } finally {
      await release();
    }
  };
  return seated().catch((error: unknown) => {
    throw withoutDetail(error);
  });
}

async function takeSeat(task: Task, token: string, sitter: Sitter | undefined): Promise<Seat> {
  task.store.recover();
  const snapshot = snapshotOf(task);
  const { lanes, surveyed } = snapshot.state.progress;
  const view = seenFrom(
    snapshot,
    lanes.find(({ session }) => session && isSameSecret(session.token, token))?.unit_id ?? null,
  );
  const open = stationOf(view).session;
  if (!open || !isSameSecret(open.token, token) || modelFor(view.config, open.role) !== "external") throw spentToken();
  if (!surveyed) {
    throw new UserError("AMENDED", "The task was amended, and has not passed the gate since.", {
      remedy: "Resume it.",
    });
  }
  finishLastWrite(view);
  if (transcriptOf(task, open.session_id).end) throw spentToken();
  if (sitter) admitSitter(task, open, sitter);
  const ownWrites = withdrawOwnWrites(token);
  const session = loadSession(view, open, SEAT_STEPS[open.step], sitter?.anonymous ? undefined : sitter?.user);
  return { view, open, session, undone: await repeatInSeat(session, ownWrites) };
}

/** The task's own troubles name host paths and source files, which whoever sits in a seat may not learn. */
export function withoutDetail(error: unknown): unknown {
  if (!(error instanceof UserError) || HARMLESS.includes(error.code)) return error;
  return new UserError("SEAT_UNAVAILABLE", "The task cannot serve this seat now.", {
    remedy: "Whoever runs the task can see why with `cleanroom resume`.",
    exit: error.exit === EXIT.refused ? EXIT.refused : EXIT.stopped,
  });
}

function sessionWith({ store }: Task, token: string): OpenSession | undefined {
  return openSessions(unlessDamaged(() => store.peek(REFS.progress))).find((open) => isSameSecret(open.token, token));
}

export function spentToken(): UserError {
  return new UserError("BAD_TOKEN", "This token opens no seat: its session is over, or it was never given out.", {
    remedy: "Whoever runs the task gets the next seat's token from `cleanroom resume`.",
    exit: EXIT.refused,
  });
}
