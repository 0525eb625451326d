import Anthropic from "@anthropic-ai/sdk";
import { idIssuer, objectIn, portableId } from "./calls.js";
import type { AssistantMessage, Ending, Message, ModelRequest, ToolCall, ToolMessage, Usage } from "./model.js";
import { type Answer, type Endpoint, type Meter, type Protocol, replayOf, StreamError } from "./protocol.js";
import { clientOptions, keyedHeaders } from "./transport.js";

/** The most that every current model allows. Thinking counts towards it. */
const MAX_OUTPUT_TOKENS = 64_000;
const CACHED = { type: "ephemeral" } as const;

const ENDINGS = new Map<string | null, Ending>([
  ["end_turn", "complete"],
  ["stop_sequence", "complete"],
  ["tool_use", "complete"],
  ["max_tokens", "cut-off"],
  ["pause_turn", "paused"],
  ["compaction", "paused"],
  ["refusal", "refused"],
  ["model_context_window_exceeded", "context-full"],
]);

type Turn = { role: "user" | "assistant"; content: Anthropic.ContentBlockParam[] };

/** What the SDKs for Anthropic, Bedrock and Vertex have in common. */
type Client = { messages: Pick<Anthropic.Messages, "create"> };

/** Where the cache mark that follows the conversation's end goes. The clouds refuse one on the request. */
type CacheMark = "request" | "last-block";

/** Anthropic's Messages API. */
export function anthropicProtocol(endpoint: Endpoint): Protocol {
  // An explicit key turns off the SDK's search for profiles and tokens.
  const client = new Anthropic({ ...anthropicOptions(endpoint), apiKey: endpoint.key || "none", authToken: null });
  return {
    name: "anthropic",
    send: senderFor(client, { ...endpoint, headers: keyedHeaders(endpoint) }, "request"),
    lookUp: (signal) => client.models.retrieve(endpoint.id, {}, { signal }),
  };
}

export function anthropicOptions(endpoint: Endpoint) {
  return { ...clientOptions(endpoint), streamIdleTimeout: null, openTelemetry: false } as const;
}

/** From here on, the client sends these headers in place of those that it found itself. */
export function senderFor(client: Client, { id, headers }: { id: string; headers: object }, mark: CacheMark) {
  // No option stops the SDK from filling these from the process's environment, and its field is not public.
  Reflect.get(client, "_options").defaultHeaders = headers;
  return async (request: ModelRequest, meter: Meter): Promise<Answer> => {
    const events = await client.messages.create(bodyOf(id, request, mark), { signal: request.signal });
    return answerOf(await collect(events, meter), request.messages);
  };
}

function bodyOf(
  model: string,
  { system, tools, messages }: ModelRequest,
  mark: CacheMark,
): Anthropic.MessageCreateParamsStreaming {
  const specs = tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: { ...parameters, type: "object" as const },
  }));
  return {
    model,
    max_tokens: MAX_OUTPUT_TOKENS,
    stream: true,
    cache_control: mark === "request" ? CACHED : undefined,
    // This mark serves a role's other sessions.
    system: system.trim() ? [{ type: "text", text: system, cache_control: CACHED }] : undefined,
    tools: specs.length > 0 ? specs : undefined,
    messages: mark === "request" ? turnsOf(messages) : markedAtEnd(turnsOf(messages)),
  };
}

/** Thinking cannot bear a mark, and ends only a reply that was paused. */
function markedAtEnd(turns: Turn[]): Turn[] {
  const last = turns.at(-1);
  const block = last?.content.at(-1);
  if (!last || (block?.type !== "text" && block?.type !== "tool_result")) return turns;
  return turns.with(-1, { ...last, content: last.content.with(-1, { ...block, cache_control: CACHED }) });
}

/** The results of one reply share a turn. Nothing else is merged, so a turn never changes once it is sent. */
function turnsOf(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const message of messages) {
    if (message.role === "user") turns.push({ role: "user", content: [{ type: "text", text: message.text }] });
    else if (message.role === "assistant") turns.push({ role: "assistant", content: blocksOf(message) });
    else {
      if (turns.at(-1)?.role !== "user") turns.push({ role: "user", content: [] });
      turns.at(-1)?.content.push({
        type: "tool_result",
        tool_use_id: portableId(message.callId),
        content: resultOf(message),
        is_error: message.isError,
      });
    }
  }
  return turns.filter((turn) => turn.content.length > 0);
}

function resultOf({ text, image }: ToolMessage): Anthropic.ToolResultBlockParam["content"] {
  if (!image) return text;
  return [
    { type: "text", text },
    { type: "image", source: { type: "base64", media_type: image.mediaType, data: image.base64 } },
  ];
}

function blocksOf(message: AssistantMessage): Anthropic.ContentBlockParam[] {
  const text = message.text ? [{ type: "text" as const, text: message.text }] : [];
  return replayOf<Anthropic.ContentBlockParam[]>(message) ?? [...text, ...message.calls.map(toolUseOf)];
}

function toolUseOf(call: ToolCall): Anthropic.ToolUseBlockParam {
  return { type: "tool_use", id: portableId(call.id), name: call.name, input: objectIn(call.arguments) ?? {} };
}

interface Collected {
  parts: Map<number, { block: Anthropic.ContentBlock; json: string }>;
  stop: string | null;
  counts: Partial<Anthropic.MessageDeltaUsage>;
}

/** The SDK's own collector would turn cut-off arguments into a plausible object, and throw on malformed ones. */
async function collect(events: AsyncIterable<Anthropic.RawMessageStreamEvent>, meter: Meter): Promise<Collected> {
  const reply: Collected = { parts: new Map(), stop: null, counts: {} };
  for await (const event of events) {
    if (event.type === "message_start") reply.counts = { ...event.message.usage };
    if (event.type === "content_block_start") reply.parts.set(event.index, { block: event.content_block, json: "" });
    if (event.type === "content_block_delta") {
      const part = reply.parts.get(event.index);
      if (!part) throw new StreamError("the reply was garbled");
      const { block } = part;
      const { delta } = event;
      if (delta.type === "input_json_delta") part.json += delta.partial_json;
      if (delta.type === "text_delta" && block.type === "text") block.text += delta.text;
      if (delta.type === "thinking_delta" && block.type === "thinking") block.thinking += delta.thinking;
      if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature;
    }
    if (event.type === "message_delta") {
      reply.stop = event.delta.stop_reason ?? reply.stop;
      // Counts are cumulative, and null where there is no news.
      for (const [name, count] of Object.entries(event.usage ?? {})) {
        if (count !== null) Object.assign(reply.counts, { [name]: count });
      }
    }
    meter(usageOf(reply.counts));
    if (event.type === "message_stop") return reply;
  }
  throw new StreamError();
}

function answerOf({ parts, stop, counts }: Collected, history: Message[]): Answer {
  const issueId = idIssuer(history);
  const texts: string[] = [];
  const calls: ToolCall[] = [];
  const replay: unknown[] = [];
  for (const { block, json } of parts.values()) {
    if (block.type === "tool_use") {
      if (!block.name) continue;
      const call = { id: issueId(block.id), name: block.name, arguments: json || JSON.stringify(block.input ?? {}) };
      calls.push(call);
      replay.push({ ...block, ...toolUseOf(call) });
    } else if (block.type !== "text") replay.push(block);
    else if (block.text.trim()) {
      texts.push(block.text);
      replay.push(block);
    }
  }
  return { text: texts.join("\n"), calls, ending: ENDINGS.get(stop) ?? "unfinished", usage: usageOf(counts), replay };
}

function usageOf(counts: Collected["counts"]): Usage | undefined {
  const input = counts.input_tokens ?? 0;
  const cacheRead = counts.cache_read_input_tokens ?? 0;
  const cacheWrite = counts.cache_creation_input_tokens ?? 0;
  if (input + cacheRead + cacheWrite === 0) return undefined;
  return { input, cacheRead, cacheWrite, output: counts.output_tokens ?? 0, estimated: false };
}
