import type {
  ChatCompletionContentPart,
  ChatCompletionCreateParamsStreaming,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { idIssuer, sendableArguments } from "./calls.js";
import { type ChatReply, collectChunks } from "./chat-chunks.js";
import type { Ending, Message, ModelRequest, Usage } from "./model.js";
import { dataUrl, OpenAIClient, resultText, usageOf } from "./openai-shared.js";
import { type Answer, type Endpoint, type Protocol, replayOf } from "./protocol.js";
import { checkPromptWasRead } from "./usage.js";

const ENDINGS = new Map<string, Ending>([
  ["stop", "complete"],
  ["tool_calls", "complete"],
  ["function_call", "complete"],
  ["length", "cut-off"],
  ["content_filter", "refused"],
]);

const BRIDGE = { role: "assistant", content: "Noted." } as const;

/** The fields that the server added to its message and to each call, and the size it gave for the prompt. */
interface Replay {
  opaque: object;
  opaqueByCall: object[];
  promptTokens: number;
}

/** Chat Completions, with only the parameters that compatible servers have in common. */
export function chatProtocol(endpoint: Endpoint): Protocol {
  const client = new OpenAIClient(endpoint);
  return {
    name: "chat",
    async send(request, meter) {
      const chunks = await client.chat.completions.create(bodyOf(endpoint.id, request), { signal: request.signal });
      const reply = await collectChunks(chunks, (counts) => meter(usageIn(counts)));
      const reported = reply.usage?.prompt_tokens;
      if (reported) checkPromptWasRead(endpoint.name, request, reported, comparableRequest(request.messages));
      return answerOf(reply, request.messages);
    },
    lookUp: (signal) => client.models.retrieve(endpoint.id, { signal }),
  };
}

function bodyOf(model: string, { system, tools, messages }: ModelRequest): ChatCompletionCreateParamsStreaming {
  const specs = tools.map(({ name, description, parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));
  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    tools: specs.length > 0 ? specs : undefined,
    messages: [
      ...(system.trim() ? [{ role: "system" as const, content: system }] : []),
      ...alternating(turnsOf(messages)),
    ],
  };
}

/** A tool message holds only text, so the images of one reply's results follow the last of them, as the user's. */
function turnsOf(messages: Message[]): ChatCompletionMessageParam[] {
  const waiting: ChatCompletionContentPart[] = [];
  return messages.flatMap((message, at): ChatCompletionMessageParam[] => {
    if (message.role === "tool" && message.image) {
      const image_url = { url: dataUrl(message.image) };
      waiting.push({ type: "text", text: message.text }, { type: "image_url", image_url });
    }
    if (waiting.length === 0 || messages[at + 1]?.role === "tool") return [turnOf(message)];
    return [turnOf(message), { role: "user", content: waiting.splice(0) }];
  });
}

/** Many chat templates refuse a user's turn that follows a tool's or another of the user's. */
function alternating(turns: ChatCompletionMessageParam[]): ChatCompletionMessageParam[] {
  return turns.flatMap((turn, at) =>
    turn.role === "user" && at > 0 && turns[at - 1]?.role !== "assistant" ? [BRIDGE, turn] : [turn],
  );
}

function turnOf(message: Message): ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: resultText(message) };
  const replay = replayOf<Replay>(message);
  const calls = message.calls.map((call, index) => ({
    ...replay?.opaqueByCall[index],
    id: call.id,
    type: "function" as const,
    function: { name: call.name, arguments: sendableArguments(call) },
  }));
  const content = message.text || null;
  return { ...replay?.opaque, role: "assistant", content, tool_calls: calls.length > 0 ? calls : undefined };
}

/** The last request, unless a user has spoken since: many templates then drop past reasoning, and rightly shrink. */
function comparableRequest(messages: Message[]): { messages: number; tokens: number } | undefined {
  const index = messages.findLastIndex((message) => message.role !== "tool" || message.image);
  const last = messages[index];
  const tokens = last?.role === "assistant" ? replayOf<Replay>(last)?.promptTokens : undefined;
  return tokens ? { messages: index, tokens } : undefined;
}

function answerOf(reply: ChatReply, history: Message[]): Answer {
  const issueId = idIssuer(history);
  const named = reply.calls.filter((call) => call.name);
  const promptTokens = reply.usage?.prompt_tokens ?? 0;
  return {
    text: reply.text || reply.refusal,
    calls: named.map((call) => ({ id: issueId(call.id), name: call.name, arguments: call.arguments })),
    ending: reply.refusal ? "refused" : (ENDINGS.get(reply.finish) ?? "unfinished"),
    usage: usageIn(reply.usage),
    replay: { opaque: reply.opaque, opaqueByCall: named.map((call) => call.opaque), promptTokens } satisfies Replay,
  };
}

function usageIn(counts: ChatReply["usage"]): Usage | undefined {
  const prompt = counts?.prompt_tokens ?? 0;
  // Some servers count reasoning in the total alone.
  const output = Math.max(counts?.completion_tokens ?? 0, (counts?.total_tokens ?? 0) - prompt);
  return usageOf(prompt, output, counts?.prompt_tokens_details);
}
