import {
  type Ending,
  type Message,
  type Model,
  ModelError,
  type ModelReply,
  type ToolSpec,
  type Usage,
} from "../models/model.js";
import { totalUsage } from "../models/usage.js";
import { headAndTail } from "../support/text.js";
import { holdsTooManyImages, messagesWithImages } from "./images.js";
import { answerCalls, pathOf, type Session } from "./session.js";
import type { Billing, Entry, SessionEnd, Transcript } from "./transcript.js";

export interface Seated {
  model: Model;
  /** Null when the price is unknown. */
  costOf(usage: Usage): number | null;
  /** Asked before each request. Names the budget that is spent, if one is. */
  overBudget(): string | undefined;
  signal?: AbortSignal;
}

/** The session can go on from here. */
export type Halt = { kind: "over-budget"; message: string } | { kind: "out-of-turns" };

const MAX_STUMBLES = 3;
const MAX_RESTARTS = 3;

const SMALLER =
  "Your last reply was cut off by the output limit, and nothing in it was done. " +
  "Work in smaller pieces: write a short file first, then extend it with edit_file.";
const NO_NOTES = "No notes could be written. Look at your files to see where you stand. Your last steps were:";

/** Lets a model work until the session ends or must halt. It goes on from wherever the transcript stands. */
export async function runSession(session: Session, seated: Seated): Promise<SessionEnd | Halt> {
  const { transcript } = session;
  for (;;) {
    await answerCalls(session);
    const response = respondToStumble(transcript);
    if (response) transcript.append(response);
    if (transcript.end) return transcript.end;

    seated.signal?.throwIfAborted();
    if (transcript.turns >= session.maxTurns) return { kind: "out-of-turns" };
    const message = seated.overBudget();
    if (message) return { kind: "over-budget", message };

    if (isFull(transcript) || holdsTooManyImages(transcript)) await restart(session, seated);
    else await takeTurn(session, seated);
  }
}

async function takeTurn(session: Session, seated: Seated): Promise<void> {
  const { transcript } = session;
  const messages = messagesWithImages(transcript, session.mounts);
  await ask(session, seated, messages, transcript.start.tools, ({ message, ending }, billing) =>
    ending === "complete" || ending === "paused"
      ? { type: "reply", message, ending, billing }
      : { type: "discarded", ending, billing },
  );
  const last = transcript.entries.at(-1);
  if (last?.type === "discarded" && last.ending === "refused") {
    throw new ModelError(
      "request",
      `${seated.model.name} refused to go on.`,
      "Try again, or give this role another model.",
    );
  }
}

/** The old conversation no longer fits, so the model writes its notes from a log of what it did. */
async function restart(session: Session, seated: Seated): Promise<void> {
  const { transcript } = session;
  const log = logOf(transcript.messages.slice(1));
  const text =
    `${transcript.messages[0]?.text}\n\n# Your context is full\nThis is a log of your work so far.\n\n` +
    `${headAndTail(log, 20_000)}\n\n` +
    "Call no tool now. Write the notes that you need to go on in a fresh conversation: " +
    "what is done, what you learned, what is left, and which files you need not read again.";
  const earlier = transcript.all("restart").at(-1)?.summary ?? "";
  const fallback = headAndTail(`${earlier}\n${NO_NOTES}\n${log}`.trim(), 4000);
  try {
    await ask(session, seated, [{ role: "user", text }], [], ({ message, ending }, billing) => ({
      type: "restart",
      summary: (ending !== "refused" && message.text.trim()) || fallback,
      billing,
    }));
  } catch (error) {
    // A resume would send this request again, and have it refused again. Other faults can be mended from outside.
    if (!(error instanceof ModelError && error.fault === "request")) throw error;
    session.emit({ type: "context.restarted" });
    transcript.append({ type: "restart", summary: fallback, billing: billingOf(seated, []) });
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

/** One turn, billed with all of its attempts. */
async function ask(
  session: Session,
  seated: Seated,
  messages: Message[],
  tools: ToolSpec[],
  entryOf: (reply: ModelReply, billing: Billing) => Entry,
): Promise<void> {
  const { transcript } = session;
  const lost: Usage[] = [];
  const book = (entry: Entry, ending: Ending, { model, usage, costUsd }: Billing) => {
    const turn = transcript.billings.length + 1;
    // Journaled first: a crash can then repeat a line of the journal, but never omit one.
    session.emit({ type: "model.replied", model, turn, ending, usage, cost_usd: costUsd });
    if (entry.type === "restart") session.emit({ type: "context.restarted" });
    transcript.append(entry);
  };
  const reply = await seated.model
    .complete({
      conversationId: session.id,
      system: transcript.start.system,
      tools,
      messages,
      signal: seated.signal,
      onWait: (wait) => session.emit({ type: "model.waiting", ...wait }),
      onLost: (usage) => lost.push(usage),
    })
    .catch((error: unknown) => {
      const billing = billingOf(seated, lost);
      if (lost.length > 0) book({ type: "discarded", ending: "broken", billing }, "broken", billing);
      throw error;
    });
  const billing = billingOf(seated, [...lost, reply.usage]);
  book(entryOf(reply, billing), reply.ending, billing);
}

/** Each attempt is priced alone, because rates rise with the size of one prompt. */
function billingOf({ model, costOf }: Seated, attempts: Usage[]): Billing {
  const costs = attempts.map((usage) => costOf(usage));
  const costUsd = costs.includes(null) ? null : costs.reduce((sum: number, cost) => sum + (cost ?? 0), 0);
  return { model: model.name, usage: totalUsage(attempts), costUsd };
}

function isFull(transcript: Transcript): boolean {
  const last = transcript.entries.findLast((entry) => entry.type !== "discarded" || entry.ending !== "broken");
  return last?.type === "discarded" && last.ending === "context-full";
}

/** What follows a turn that got nothing done: a note, or after too many in a row the end. */
function respondToStumble(transcript: Transcript): Entry | undefined {
  const last = transcript.entries.at(-1);
  const stumbles = transcript.since("result").filter(isStumble).length;
  const end = (why: string): Entry => ({ type: "end", end: { kind: "gave-out", why } });
  if (isFull(transcript)) {
    return transcript.all("restart").length >= MAX_RESTARTS ? { type: "end", end: { kind: "too-big" } } : undefined;
  }
  if (!last || !isStumble(last)) return undefined;
  if (last.type === "reply")
    return stumbles > MAX_STUMBLES ? end("never submitted") : { type: "note", text: reminder(transcript) };
  if (stumbles > MAX_STUMBLES) return end("kept leaving its replies unfinished");
  return last.type === "discarded" && last.ending === "cut-off" ? { type: "note", text: SMALLER } : undefined;
}

function isStumble(entry: Entry): boolean {
  if (entry.type === "reply") return entry.ending === "complete" && entry.message.calls.length === 0;
  return entry.type === "discarded" && (entry.ending === "cut-off" || entry.ending === "unfinished");
}

function reminder({ start }: Transcript): string {
  const ending = start.tools.some(({ name }) => name === "finish")
    ? "finish when it is done"
    : "submit when it is done, or call block";
  return `Only tool calls have any effect. Go on with the work and call ${ending}.`;
}
