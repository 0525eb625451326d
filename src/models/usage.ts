import { type Message, ModelError, type ModelRequest, type ToolCall, type Usage } from "./model.js";

// Code takes more tokens than prose, and a budget is better served by an estimate that runs high.
const BYTES_PER_TOKEN = 3.5;

const TOKENS_PER_IMAGE = 1600;

// Gateways move a conversation between hosts whose counts differ a little.
const TOLERATED_SHARE = 0.85;
const TOLERATED_TOKENS = 200;

interface Said {
  text: string;
  calls: ToolCall[];
}

/** The server's counts, and an estimate of those that it left out. */
export function usageOfReply(request: ModelRequest, reply: Said & { usage: Usage | undefined }): Usage {
  const { usage } = reply;
  if (usage && (usage.output > 0 || !textOf(reply))) return usage;
  const estimate = estimateUsage(request, reply);
  return usage ? { ...usage, output: estimate.output, estimated: true } : estimate;
}

/** Likewise for a stream that broke, each of whose events is taken to have held a token. */
export function usageOfBroken(request: ModelRequest, reported: Usage | undefined, events: number): Usage {
  if (reported && reported.output >= events) return reported;
  return { ...(reported ?? estimateUsage(request, { text: "", calls: [] })), output: events, estimated: true };
}

function estimateUsage(request: ModelRequest, reply: Said): Usage {
  const tokens = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
  const prompt = [request.system, JSON.stringify(request.tools), ...request.messages.map(textOf)].join("\n");
  const images = request.messages.filter((message) => message.role === "tool" && message.image);
  const input = tokens(prompt) + images.length * TOKENS_PER_IMAGE;
  return { input, cacheRead: 0, cacheWrite: 0, output: tokens(textOf(reply)), estimated: true };
}

export function totalUsage(usages: Usage[]): Usage {
  const sum = (count: Exclude<keyof Usage, "estimated">) => usages.reduce((total, usage) => total + usage[count], 0);
  return {
    input: sum("input"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite"),
    output: sum("output"),
    estimated: usages.some((usage) => usage.estimated),
  };
}

/**
 * Some local servers drop what does not fit, and answer as if nothing had happened. No tokenizer spends much less
 * than a token on a word, so a count below the number of words gives that away. So does a count that has not grown
 * as it must since `earlier`, a request that held the first `earlier.messages` messages.
 */
export function checkPromptWasRead(
  name: string,
  request: ModelRequest,
  reported: number,
  earlier?: { messages: number; tokens: number },
): void {
  const texts = request.messages.map(textOf);
  const least = Math.max(
    wordsIn([request.system, ...request.tools.map((tool) => tool.description), ...texts]),
    earlier ? earlier.tokens + wordsIn(texts.slice(earlier.messages)) : 0,
  );
  if (reported >= least * TOLERATED_SHARE - TOLERATED_TOKENS) return;
  throw new ModelError(
    "prompt-truncated",
    `${name} read ${reported} tokens of a prompt that has about ${least} or more: its server cut the rest.`,
    "Enlarge the server's context (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: --ctx-size; vLLM: --max-model-len).",
  );
}

function textOf(message: Pick<Message, "text"> & { calls?: ToolCall[] }): string {
  return [message.text, ...(message.calls ?? []).map((call) => `${call.name} ${call.arguments}`)].join("\n");
}

function wordsIn(texts: string[]): number {
  return texts.reduce((sum, text) => sum + (text.match(/[\p{L}\p{M}\p{N}]+/gu)?.length ?? 0), 0);
}
