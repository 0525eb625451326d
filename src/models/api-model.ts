import { lookUpFault } from "./faults.js";
import type { Message, Model, ModelReply, ModelRequest, Usage } from "./model.js";
import type { Answer, Endpoint, NativeData, Protocol } from "./protocol.js";
import { withRetries } from "./retry.js";
import { estimateUsage, totalUsage } from "./usage.js";

/** Sent in place of a blank message, which servers refuse. */
const BLANK = "(empty)";
const LOOK_UP_SECONDS = 10;

export interface ApiModel extends Model {
  /** One free request. Rejects with a `ModelError` only if the server plainly refuses the key or the model's id. */
  check(signal?: AbortSignal): Promise<void>;
}

/** Adds to a protocol what all of them share: retries, and the promises that `ModelReply` makes. */
export function apiModel(endpoint: Endpoint, protocol: Protocol): ApiModel {
  const origin = { protocol: protocol.name, model: endpoint.name };
  return {
    name: endpoint.name,
    async complete(original) {
      const request = { ...original, messages: original.messages.map((message) => sendable(message, origin)) };
      const answer = await withRetries((signal) => attempt(protocol, { ...request, signal }), request, endpoint);
      return answer === "context-full" ? overflowReply() : replyOf(answer, request, origin);
    },
    async check(signal) {
      const deadline = AbortSignal.timeout(LOOK_UP_SECONDS * 1000);
      try {
        await protocol.lookUp(AbortSignal.any(signal ? [signal, deadline] : [deadline]));
      } catch (error) {
        signal?.throwIfAborted();
        const fault = lookUpFault(error, endpoint);
        if (fault) throw fault;
      }
    },
  };
}

async function attempt(protocol: Protocol, request: ModelRequest): Promise<Answer> {
  let reported: Usage | undefined;
  try {
    return await protocol.send(request, (usage) => {
      reported = usage ?? reported;
    });
  } catch (error) {
    if (reported) request.onLost?.(reported);
    throw error;
  }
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
    usage: totalUsage([]),
  };
}
