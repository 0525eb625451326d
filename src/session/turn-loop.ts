import { Backoff } from "../models/backoff.js";
import {
  type Ending,
  type Message,
  type Model,
  ModelError,
  type ModelReply,
  type ModelRequest,
  type Usage,
} from "../models/model.js";
import { totalUsage } from "../models/usage.js";
import { headAndTail } from "../support/text.js";
import { isFull, isNearlyFull, makesNoProgress } from "./context.js";
import { holdsTooManyImages, messagesWithImages } from "./images.js";
import { answerCalls, pathOf, type Session } from "./session.js";
import { CALL_AS_TEXT, callsAsTextError, holdsCallAsText } from "./text-calls.js";
import type { Billing, Entry, SessionEnd, Transcript } from "./transcript.js";
import { type Bounds, type OverBudget, withinBudget } from "./within-budget.js";

export interface Seated extends Bounds {
  model: Model;
  /** Null when the price is unknown. */
  costOf(usage: Usage): number | null;
  /** Left out, the session has one of its own. */
  backoff?: Backoff;
}

/** The session can go on from here. */
export type Halt = OverBudget | { kind: "out-of-turns" };

type Content = Pick<ModelRequest, "messages" | "tools">;

const CALLS_AS_TEXT_BEFORE_STOP = 3;
const MAX_STUMBLES = 3;

const SMALLER =
  "Your last reply was cut off by the output limit, and nothing in it was done. " +
  "Work in smaller pieces: write a short file first, then extend it with edit_file.";
const WRITE_NOTES =
  "Call no tool now. Write the notes that you need to go on in a fresh conversation: " +
  "what is done, what you learned, what is left, and which files you need not read again.";
const TOO_BIG: Entry = { type: "end", end: { kind: "too-big" } };
const NO_NOTES = "No notes could be written. Look at your files to see where you stand. Your last steps were:";

/** Lets a model work until the session ends or must halt. It goes on from wherever the transcript stands. */
export async function runSession(session: Session, seat: Seated): Promise<SessionEnd | Halt> {
  const { transcript } = session;
  const seated = { ...seat, backoff: seat.backoff ?? new Backoff() };
  for (;;) {
    await answerCalls(session);
    const response = respondToStumble(transcript);
    if (response) transcript.append(response);
    if (transcript.end) return transcript.end;
    if (response && keepsCallingAsText(transcript)) throw callsAsTextError(seated.model.name);

    seated.signal?.throwIfAborted();
    if (transcript.turns >= session.maxTurns) return { kind: "out-of-turns" };
    const message = seated.overBudget();
    if (message) return { kind: "over-budget", message };

    const messages = messagesWithImages(transcript, session.mounts, seated.model.name);
    const halt = await advance(session, seated, messages);
    if (halt) return halt;
  }
}

function advance(session: Session, seated: Seated, messages: Message[]): Promise<OverBudget | undefined> {
  const { transcript } = session;
  const { name } = seated.model;
  if (isFull(transcript) || holdsTooManyImages(messages, name)) return restart(session, seated, fromLog(transcript));
  // A session that goes in circles is left to overflow, which ends it.
  if (!isNearlyFull(transcript, name) || makesNoProgress(transcript)) return takeTurn(session, seated, messages);
  return restart(session, seated, {
    messages: [...messages, { role: "user", text: `Your context is nearly full. ${WRITE_NOTES}` }],
    tools: transcript.toolsFor(name).tools,
  });
}

async function takeTurn(session: Session, seated: Seated, messages: Message[]): Promise<OverBudget | undefined> {
  const { transcript } = session;
  const { tools, plainTools } = transcript.toolsFor(seated.model.name);
  const halt = await ask(session, seated, { messages, tools }, ({ message, ending }, billing) =>
    ending === "complete" || ending === "paused"
      ? { type: "reply", message, ending, billing, plainTools }
      : { type: "discarded", ending, billing },
  );
  if (halt) return halt;
  const last = transcript.entries.at(-1);
  if (last?.type === "discarded" && last.ending === "refused") {
    throw new ModelError(
      "request",
      `${seated.model.name} refused to go on.`,
      "Try again, or give this role another model.",
    );
  }
  return undefined;
}

/** The old conversation no longer fits, so the model writes its notes from a log of what it did. */
function fromLog({ messages: [brief, ...work] }: Transcript): Content {
  const text =
    `${brief?.text}\n\n# Your context is full\nThis is a log of your work so far.\n\n` +
    `${headAndTail(logOf(work), 20_000)}\n\n${WRITE_NOTES}`;
  return { messages: [{ role: "user", text }], tools: [] };
}

/** Asks for the model's notes, with which a fresh conversation begins. */
async function restart(session: Session, seated: Seated, request: Content): Promise<OverBudget | undefined> {
  const { transcript } = session;
  const log = logOf(transcript.messages.slice(1));
  const earlier = transcript.all("restart").at(-1)?.summary ?? "";
  const fallback = headAndTail(`${earlier}\n${NO_NOTES}\n${log}`.trim(), 4000);
  try {
    return await ask(session, seated, request, ({ message, ending }, billing) => ({
      type: "restart",
      summary: (ending !== "refused" && message.calls.length === 0 && message.text.trim()) || fallback,
      billing,
    }));
  } catch (error) {
    // A resume would send this request again, and have it refused again. Other faults can be mended from outside.
    if (!(error instanceof ModelError && error.fault === "request")) throw error;
    session.emit({ type: "context.restarted" });
    transcript.append({
      type: "restart",
      summary: fallback,
      billing: { ...billingOf(seated, totalUsage([])), costUsd: 0 },
    });
    return undefined;
  }
}

function logOf(messages: Message[]): string {
  const lines = messages.flatMap((message) => {
    if (message.role === "tool") return `  -> ${headAndTail(message.text, 300)}`;
    if (message.role === "user") return [];
    return [message.text, ...message.calls.map((call) => `${call.name} ${pathOf(call) ?? ""}`)];
  });
  return lines.filter(Boolean).join("\n");
}

/** One turn. Each attempt is booked as it ends, so that the budget binds between them and a crash loses none. */
function ask(
  session: Session,
  seated: Seated,
  content: Content,
  entryOf: (reply: ModelReply, billing: Billing) => Entry,
): Promise<OverBudget | undefined> {
  const { transcript } = session;
  const book = (entry: Entry, ending: Ending, { model, usage, costUsd }: Billing) => {
    const turn = transcript.billings.length + 1;
    // Journaled first: a crash can then repeat a line of the journal, but never omit one.
    session.emit({ type: "model.replied", model, turn, ending, usage, cost_usd: costUsd });
    if (entry.type === "restart") session.emit({ type: "context.restarted" });
    transcript.append(entry);
  };
  return withinBudget(seated, async (signal, checkBudget) => {
    const reply = await seated.model.complete({
      ...content,
      conversationId: session.id,
      system: transcript.start.system,
      signal,
      backoff: seated.backoff,
      onWait: (wait) => {
        checkBudget();
        if (!signal.aborted) session.emit({ type: "model.waiting", ...wait });
      },
      onLost: (usage) => {
        const billing = billingOf(seated, usage);
        book({ type: "discarded", ending: "broken", billing }, "broken", billing);
      },
    });
    const billing = billingOf(seated, reply.usage);
    book(entryOf(reply, billing), reply.ending, billing);
    return undefined;
  });
}

function billingOf({ model, costOf }: Seated, usage: Usage): Billing {
  return { model: model.name, usage, costUsd: costOf(usage) };
}

/** What follows a turn that got nothing done: a note, or after too many in a row the end. */
function respondToStumble(transcript: Transcript): Entry | undefined {
  const last = transcript.entries.at(-1);
  const stumbles = transcript.since("result").filter(isStumble).length - callsAsText(transcript).length;
  const end = (why: string): Entry => ({ type: "end", end: { kind: "gave-out", why } });
  if (isFull(transcript)) return makesNoProgress(transcript) ? TOO_BIG : undefined;
  if (!last || !isStumble(last)) return undefined;
  if (last === callsAsText(transcript).at(-1)) return { type: "note", text: CALL_AS_TEXT };
  if (last.type === "reply")
    return stumbles > MAX_STUMBLES ? end("never submitted") : { type: "note", text: reminder(transcript) };
  if (stumbles > MAX_STUMBLES) return end("kept leaving its replies unfinished");
  return last.type === "discarded" && last.ending === "cut-off" ? { type: "note", text: SMALLER } : undefined;
}

function isStumble(entry: Entry): boolean {
  if (entry.type === "reply") return entry.ending === "complete" && entry.message.calls.length === 0;
  return entry.type === "discarded" && (entry.ending === "cut-off" || entry.ending === "unfinished");
}

/** Since the last real call. They are no fault of the session's, and a fresh one would fare no better. */
function callsAsText(transcript: Transcript): Entry[] {
  const { tools } = transcript.start;
  const stumbles = transcript.since("result").filter(isStumble);
  return stumbles.filter((entry) => entry.type === "reply" && holdsCallAsText(entry.message, tools));
}

/** Asked once the model has been told, so that a resume gives it as many tries again. */
function keepsCallingAsText(transcript: Transcript): boolean {
  const written = callsAsText(transcript);
  return transcript.entries.at(-2) === written.at(-1) && written.length % CALLS_AS_TEXT_BEFORE_STOP === 0;
}

function reminder({ start }: Transcript): string {
  const ending = start.tools.some(({ name }) => name === "finish")
    ? "finish when it is done"
    : "submit when it is done, or call block";
  return `Only tool calls have any effect. Go on with the work and call ${ending}.`;
}
