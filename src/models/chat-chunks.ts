import type { ChatCompletionChunk } from "openai/resources/chat/completions";
import { objectIn } from "./calls.js";
import { StreamError } from "./protocol.js";

type Fields = Record<string, unknown>;

interface CallDraft {
  index: number | undefined;
  id: string;
  name: string;
  arguments: string;
  opaque: Fields;
}

export interface ChatReply {
  text: string;
  refusal: string;
  calls: CallDraft[];
  opaque: Fields;
  finish: string;
  usage: ChatCompletionChunk["usage"];
}

/** The fields of a message that servers want back. Others, such as token ids, are refused as input. */
const ECHOED = /^(reasoning|thinking|thought|extra_content)/;

/** No limit is sent, and a local model can repeat itself for ever. This is far more than any hosted one may write. */
const LONGEST_REPLY_CHARS = 2_000_000;

/** The SDK's own collector loses calls that have no index, and all but the last piece of a field it does not know. */
export async function collectChunks(
  chunks: AsyncIterable<ChatCompletionChunk>,
  onCounts: (counts: ChatReply["usage"]) => void,
): Promise<ChatReply> {
  const reply: ChatReply = { text: "", refusal: "", calls: [], opaque: {}, finish: "", usage: undefined };
  for await (const chunk of chunks) {
    const choice = chunk?.choices?.[0];
    reply.usage = chunk?.usage ?? reply.usage;
    onCounts(reply.usage);
    reply.finish = choice?.finish_reason || reply.finish;
    const { content, refusal, tool_calls: calls, ...others } = choice?.delta ?? {};
    if (typeof content === "string") reply.text += content;
    reply.refusal += refusal ?? "";
    for (const call of calls ?? []) addToCalls(reply.calls, call);
    for (const [name, piece] of Object.entries(others)) {
      if (ECHOED.test(name) && piece !== null) reply.opaque[name] = joined(reply.opaque[name], piece);
    }
    if (lengthOf(reply) > LONGEST_REPLY_CHARS) return { ...reply, finish: "length" };
  }
  if (!reply.finish || reply.finish === "error") throw new StreamError();
  return reply;
}

function lengthOf({ text, calls, opaque }: ChatReply): number {
  const parts = [text, ...calls.map((call) => call.arguments), ...Object.values(opaque)];
  return parts.reduce((sum: number, part) => sum + (typeof part === "string" ? part.length : 0), 0);
}

function addToCalls(calls: CallDraft[], delta: ChatCompletionChunk.Choice.Delta.ToolCall): void {
  const { index: given, id, type: _, function: named, ...opaque } = delta;
  const written: unknown = named?.arguments ?? "";
  const piece: CallDraft = {
    index: given ?? undefined,
    id: id ?? "",
    name: named?.name ?? "",
    arguments: typeof written === "string" ? written : JSON.stringify(written),
    opaque: Object.fromEntries(Object.entries(opaque).filter(([, value]) => value !== null)),
  };
  const open = calls.findLast((call) => piece.index === undefined || call.index === piece.index);
  if (!open || startsAnother(piece, open)) {
    calls.push(piece);
    return;
  }
  open.id ||= piece.id;
  open.name ||= piece.name;
  open.arguments += piece.arguments;
  Object.assign(open.opaque, piece.opaque);
}

/** Some servers give no index or the same one to every call, and some repeat the id and name in each piece. */
function startsAnother(piece: CallDraft, open: CallDraft): boolean {
  if (!piece.name || !open.name) return false;
  if (piece.name !== open.name || (piece.id && open.id && piece.id !== open.id)) return true;
  return piece.arguments.startsWith("{") && objectIn(open.arguments) !== undefined;
}

function joined(before: unknown, piece: unknown): unknown {
  if (typeof before === "string" && typeof piece === "string") return before + piece;
  if (Array.isArray(piece)) return piece.reduce(addDetail, Array.isArray(before) ? before : []);
  return piece;
}

/** A signed passage of reasoning arrives in pieces under one index, and its signature holds only for the whole. */
function addDetail(details: Fields[], piece: Fields): Fields[] {
  const last = details.at(-1);
  const field = piece?.type === "reasoning.text" ? "text" : piece?.type === "reasoning.summary" ? "summary" : "";
  if (!field || !last || last.signature || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
  } else Object.assign(last, piece, { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
  return details;
}
