import type { Message, Model, ModelReply, ModelRequest } from "./model.js";
import type { Answer, Endpoint, NativeData, Protocol } from "./protocol.js";
import { type Wait, withRetries } from "./retry.js";
import { estimateUsage } from "./usage.js";

/** Sent in place of a blank message, which servers refuse. */
const BLANK = "(empty)";

/** Adds to a protocol what all of them share: retries, and the promises that `ModelReply` makes. */
export function apiModel(endpoint: Endpoint, protocol: Protocol, wait?: Wait): Model {
  const origin = { protocol: protocol.name, model: endpoint.name };
  return {
    name: endpoint.name,
    async complete(original) {
      const request = { ...original, messages: original.messages.map((message) => sendable(message, origin)) };
      const answer = await withRetries((signal) => protocol.send({ ...request, signal }), request, endpoint, wait);
      return answer === "context-full" ? overflowReply() : replyOf(answer, request, origin);
    },
  };
}

interface Origin {
  protocol: string;
  model: string;
}

/** Signed reasoning is good only for the model that wrote it, so any other gets the text and the calls. */
function sendable(message: Message, origin: Origin): Message {
  // The round trip replaces half of a surrogate pair, which clipped text can end in and servers refuse.
  const text = message.text.trim() ? Buffer.from(message.text).toString() : BLANK;
  if (message.role !== "assistant") return { ...message, text };
  const { calls, native } = message;
  if (native?.protocol === origin.protocol && (native.data as NativeData | null)?.model === origin.model) {
    return message;
  }
  return { role: "assistant", text: calls.length > 0 && !message.text.trim() ? "" : text, calls };
}

function replyOf(answer: Answer, request: ModelRequest, origin: Origin): ModelReply {
  const { text, ending, replay } = answer;
  const usage = answer.usage ?? estimateUsage(request, answer);
  const calls = ending === "complete" || ending === "paused" ? answer.calls : [];
  // Reasoning that leads to neither text nor a call is refused when it is sent back.
  const replayable = ending === "paused" || (ending === "complete" && (calls.length > 0 || text.trim() !== ""));
  const data: NativeData = { model: origin.model, replay };
  const native = replayable ? { native: { protocol: origin.protocol, data } } : {};
  return { message: { role: "assistant", text, calls, ...native }, ending, usage };
}

function overflowReply(): ModelReply {
  return {
    message: { role: "assistant", text: "", calls: [] },
    ending: "context-full",
    usage: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, estimated: false },
  };
}
