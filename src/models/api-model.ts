import type { Backoff } from "./backoff.js";
import { lookUpFault } from "./faults.js";
import type { Message, Model, ModelReply, ModelRequest, Usage } from "./model.js";
import type { Answer, Endpoint, NativeData, Protocol } from "./protocol.js";
import { withRetries } from "./retry.js";
import { totalUsage, usageOfBroken, usageOfReply } from "./usage.js";

/** Sent in place of a blank message, which servers refuse. */
const BLANK = "(empty)";
const LOOK_UP_SECONDS = 10;

export interface ApiModel extends Model {
  /** One free request. Rejects with a `ModelError` only if the server plainly refuses the key or the model's id. */
  check(signal?: AbortSignal, backoff?: Backoff): Promise<void>;
}

/** Adds to a protocol what all of them share: retries, and the promises that `ModelReply` makes. */
export function apiModel(endpoint: Endpoint, protocol: Protocol): ApiModel {
  const origin = { protocol: protocol.name, model: endpoint.name };
  return {
    name: endpoint.name,
    async complete(original) {
      const request = { ...original, messages: original.messages.map((message) => sendable(message, origin)) };
      const answer = await withRetries((own) => attempt(protocol, { ...request, ...own }), request, endpoint);
      return answer === "context-full" ? overflowReply() : replyOf(answer, request, origin);
    },
    async check(signal, backoff) {
      const deadline = AbortSignal.timeout(LOOK_UP_SECONDS * 1000);
      let answered: boolean;
      try {
        answered = (await protocol.lookUp(AbortSignal.any(signal ? [signal, deadline] : [deadline]))) !== undefined;
      } catch (error) {
        signal?.throwIfAborted();
        const fault = lookUpFault(error, endpoint);
        if (fault) throw fault;
        answered = ((error as { status?: number }).status ?? 500) < 500;
      }
      if (backoff) backoff.reached ||= answered;
    },
  };
}

/** A reply that has begun is billed, though most servers give their counts only at its end. */
async function attempt(protocol: Protocol, request: ModelRequest): Promise<Answer> {
  let reported: Usage | undefined;
  let events = 0;
  try {
    return await protocol.send(request, (usage) => {
      reported = usage ?? reported;
      events += 1;
    });
  } catch (error) {
    if (events > 0) request.onLost?.(usageOfBroken(request, reported, events));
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
  const usage = usageOfReply(request, answer);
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
