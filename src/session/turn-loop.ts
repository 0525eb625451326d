import { type Message, type Model, ModelError, type ModelReply, type ToolSpec, type Usage } from "../models/model.js";
import { headAndTail } from "../support/text.js";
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

const REMINDER = "Only tool calls have any effect. Go on with the work and call submit when it is done, or call block.";
const SMALLER =
  "Your last reply was cut off by the output limit, and nothing in it was done. " +
  "Work in smaller pieces: write a short file first, then extend it with edit_file.";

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

    const last = transcript.entries.at(-1);
    if (last?.type === "discarded" && last.ending === "context-full") await restart(session, seated);
    else await takeTurn(session, seated);
  }
}

async function takeTurn(session: Session, seated: Seated): Promise<void> {
  const { transcript } = session;
  await ask(session, seated, transcript.messages, transcript.start.tools, ({ message, ending }, billing) =>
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
  const said = transcript.messages.slice(1).flatMap((message) => {
    if (message.role === "tool") return `  -> ${headAndTail(message.text, 300)}`;
    if (message.role === "user") return [];
    return [message.text, ...message.calls.map((call) => `${call.name} ${pathOf(call) ?? ""}`)];
  });
  const text =
    `${transcript.messages[0]?.text}\n\n# Your context is full\nThis is a log of your work so far.\n\n` +
    `${headAndTail(said.filter(Boolean).join("\n"), 20_000)}\n\n` +
    "Call no tool now. Write the notes that you need to go on in a fresh conversation: " +
    "what is done, what you learned, what is left, and which files you need not read again.";
  await ask(session, seated, [{ role: "user", text }], [], ({ message }, billing) => ({
    type: "restart",
    summary: message.text || "No notes. Look at your files to see where you stand.",
    billing,
  }));
  session.emit({ type: "context.restarted" });
}

async function ask(
  session: Session,
  { model, costOf, signal }: Seated,
  messages: Message[],
  tools: ToolSpec[],
  entryOf: (reply: ModelReply, billing: Billing) => Entry,
): Promise<void> {
  const { transcript } = session;
  const reply = await model.complete({
    conversationId: session.id,
    system: transcript.start.system,
    tools,
    messages,
    signal,
    onWait: (wait) => session.emit({ type: "model.waiting", ...wait }),
  });
  const { usage, ending } = reply;
  const costUsd = costOf(usage);
  transcript.append(entryOf(reply, { model: model.name, usage, costUsd }));
  const turn = transcript.billings.length;
  session.emit({ type: "model.replied", model: model.name, turn, ending, usage, cost_usd: costUsd });
}

/** What follows a turn that got nothing done: a note, or after too many in a row the end. */
function respondToStumble(transcript: Transcript): Entry | undefined {
  const last = transcript.entries.at(-1);
  const stumbles = transcript.since("result").filter(isStumble).length;
  const end = (why: string): Entry => ({ type: "end", end: { kind: "gave-out", why } });
  if (last?.type === "discarded" && last.ending === "context-full") {
    return transcript.all("restart").length >= MAX_RESTARTS ? { type: "end", end: { kind: "too-big" } } : undefined;
  }
  if (!last || !isStumble(last)) return undefined;
  if (last.type === "reply") return stumbles > MAX_STUMBLES ? end("never submitted") : { type: "note", text: REMINDER };
  if (stumbles > MAX_STUMBLES) return end("kept leaving its replies unfinished");
  return last.type === "discarded" && last.ending === "cut-off" ? { type: "note", text: SMALLER } : undefined;
}

function isStumble(entry: Entry): boolean {
  if (entry.type === "reply") return entry.ending === "complete" && entry.message.calls.length === 0;
  return entry.type === "discarded" && (entry.ending === "cut-off" || entry.ending === "unfinished");
}
