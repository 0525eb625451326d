import type { ToolCall } from "../models/model.js";
import { sha256 } from "../support/hash.js";
import type { SessionEvent } from "../task/events.js";
import type { Mounts } from "../wall/mounts.js";
import { decodeArguments, type Tool, type ToolResult } from "./tool.js";
import { type EntryOf, type Transcript, writesOf } from "./transcript.js";

/** A stored transcript plus a toolbox. Whoever fills the seat works through `answerCalls`. */
export interface Session {
  id: string;
  transcript: Transcript;
  mounts: Mounts;
  tools: Tool[];
  maxTurns: number;
  emit(event: SessionEvent): void;
}

const REPEATS_BEFORE_WARNING = 3;
const REPEATS_BEFORE_END = 6;
const WARNING = "\n\n[You keep making this call and getting this result. Do something else, or call block.]";

/** Gives each call of the last reply its result, in order. A write takes effect only after its result is stored. */
export async function answerCalls(session: Session): Promise<void> {
  const { transcript } = session;
  const last = transcript.entries.at(-1);
  // A crash may have come between a result and its write.
  for (const write of last?.type === "result" ? writesOf(last) : []) session.mounts.settle(write);
  for (let call = transcript.unanswered; call; call = transcript.unanswered) {
    const performed = await perform(session.tools, call);
    const result = checkRepeats(transcript, call, { ...performed, text: performed.text.toWellFormed() });
    const entry = { type: "result", callId: call.id, ...result } as const;
    // Journaled first: a crash can then repeat a line of the journal, but never omit one.
    for (const event of eventsOf(call, entry)) session.emit(event);
    transcript.append(entry);
    for (const write of writesOf(result)) session.mounts.settle(write);
  }
}

/** One call from an outside seat. */
export async function callFromOutside(
  session: Session,
  name: string,
  args: string,
  turn: { sameTurn?: true } = {},
): Promise<EntryOf<"result">> {
  const { transcript } = session;
  await answerCalls(session);
  if (!transcript.end) {
    const call = { id: `call_${transcript.all("result").length + 1}`, name, arguments: args };
    transcript.append({
      type: "reply",
      ending: "complete",
      message: { role: "assistant", text: "", calls: [call] },
      ...turn,
    });
    await answerCalls(session);
  }
  const result = transcript.all("result").at(-1);
  if (!result) throw new Error("An answered call has a result.");
  return result;
}

/** The path that a call names, if it names one. */
export function pathOf(call: Pick<ToolCall, "arguments">): string | undefined {
  try {
    const { path } = decodeArguments(call.arguments) as { path?: unknown };
    return typeof path === "string" ? shortPath(path) : undefined;
  } catch {
    return undefined;
  }
}

function shortPath(path: string): string {
  return path.slice(0, 300).toWellFormed();
}

async function perform(tools: Tool[], call: ToolCall): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.name);
  if (tool) return tool.call(call.arguments);
  return { outcome: "denied", text: `You have no such tool. Yours are ${tools.map(({ name }) => name).join(", ")}.` };
}

function checkRepeats(transcript: Transcript, call: ToolCall, result: ToolResult): ToolResult {
  if (result.end) return result;
  const earlier = transcript.exchanges;
  const lastOther = earlier.findLastIndex(
    (other) =>
      other.call.name !== call.name ||
      other.call.arguments !== call.arguments ||
      other.result.text.replace(WARNING, "") !== result.text,
  );
  const repeats = earlier.length - lastOther;
  if (repeats < REPEATS_BEFORE_WARNING) return result;
  const warned = { ...result, text: result.text + WARNING };
  return repeats < REPEATS_BEFORE_END
    ? warned
    : { ...warned, end: { kind: "gave-out", why: "kept repeating one call" } };
}

/** A call that reads several files gets a line for each, so that every read and every denial stands by itself. */
function eventsOf(call: ToolCall, { text, outcome, parts }: EntryOf<"result">): SessionEvent[] {
  const event: SessionEvent = {
    type: "tool.called",
    call_id: call.id,
    tool: call.name.slice(0, 100),
    path: pathOf(call),
    arguments_sha256: sha256(call.arguments),
    outcome,
    result_sha256: sha256(text),
  };
  return parts?.map((part) => ({ ...event, path: shortPath(part.path), outcome: part.outcome })) ?? [event];
}
