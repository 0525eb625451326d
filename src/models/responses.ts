import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { sha256 } from "../support/hash.js";
import { idIssuer, portableId, sendableArguments } from "./calls.js";
import type { Ending, Message, ModelRequest, ToolCall, ToolMessage, Usage } from "./model.js";
import { dataUrl, OpenAIClient, resultText, usageOf } from "./openai-shared.js";
import { type Answer, type Endpoint, type Meter, type Protocol, replayOf, StreamError } from "./protocol.js";

/** OpenAI's Responses API, with nothing stored on the server. */
export function responsesProtocol(endpoint: Endpoint): Protocol {
  const client = new OpenAIClient(endpoint);
  return {
    name: "responses",
    async send(request, meter) {
      const events = await client.responses.create(bodyOf(endpoint.id, request), { signal: request.signal });
      return answerOf(await collect(events, meter), request.messages);
    },
    lookUp: (signal) => client.models.retrieve(endpoint.id, { signal }),
  };
}

function bodyOf(model: string, request: ModelRequest): ResponseCreateParamsStreaming {
  return {
    model,
    stream: true,
    store: false,
    // The hash has the greatest length allowed, whatever the id's.
    prompt_cache_key: sha256(request.conversationId),
    instructions: request.system,
    // Left unsaid, `strict` is on, and the model invents values for optional arguments.
    tools: request.tools.map(({ name, description, parameters }) => ({
      type: "function",
      name,
      description,
      parameters,
      strict: false,
    })),
    input: request.messages.flatMap(itemsOf),
  };
}

function itemsOf(message: Message): ResponseInputItem[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") {
    return [{ type: "function_call_output", call_id: portableId(message.callId), output: outputOf(message) }];
  }
  // OpenAI takes a message without its type, but llama.cpp does not.
  const text = message.text ? [{ type: "message" as const, role: "assistant" as const, content: message.text }] : [];
  return replayOf<ResponseInputItem[]>(message) ?? [...text, ...message.calls.map(functionCallOf)];
}

function outputOf(message: ToolMessage): ResponseInputItem.FunctionCallOutput["output"] {
  if (!message.image) return resultText(message);
  return [
    { type: "input_text", text: resultText(message) },
    { type: "input_image", image_url: dataUrl(message.image), detail: "auto" },
  ];
}

function functionCallOf(call: ToolCall) {
  return {
    type: "function_call",
    call_id: portableId(call.id),
    name: call.name,
    arguments: sendableArguments(call),
  } as const;
}

/** Items come from their `done` events, the first to hold the whole of the encrypted reasoning. */
async function collect(events: AsyncIterable<ResponseStreamEvent>, meter: Meter): Promise<Response> {
  const items: ResponseOutputItem[] = [];
  let response: Response | undefined;
  for await (const event of events) {
    if (event.type === "error") throw new StreamError(event.message, event);
    if (event.type === "response.output_item.done") items.push(event.item);
    if ("response" in event) response = event.response;
    if (response) meter(usageIn(response));
  }
  if (response?.status === "failed") throw new StreamError(response.error?.message, response.error);
  if (!response?.status || response.status === "queued" || response.status === "in_progress") throw new StreamError();
  return { ...response, output: items.length > 0 ? items : (response.output ?? []) };
}

function answerOf(response: Response, history: Message[]): Answer {
  const issueId = idIssuer(history);
  const calls: ToolCall[] = [];
  const replay: unknown[] = [];
  for (const output of response.output) {
    // `created_by` is the one field of an output item that is refused as input.
    const { created_by: _, ...item } = { created_by: undefined, ...output };
    if (item.type !== "function_call") replay.push(item);
    else if (item.name) {
      const call = { id: issueId(item.call_id), name: item.name, arguments: item.arguments ?? "" };
      calls.push(call);
      replay.push({ ...item, ...functionCallOf(call) });
    }
  }
  const parts = response.output.flatMap((item) => (item.type === "message" ? item.content : []));
  return {
    text: parts.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join("\n"),
    calls,
    ending: parts.some((part) => part.type === "refusal") ? "refused" : endingOf(response),
    usage: usageIn(response),
    replay: response.output.some(isBareReasoning) ? undefined : replay,
  };
}

/** Some gateways give reasoning only by its id. Nothing is stored, so a reply that names it cannot be sent back. */
function isBareReasoning(item: ResponseOutputItem): boolean {
  return item.type === "reasoning" && !item.encrypted_content && !item.content?.length;
}

function usageIn({ usage }: Response): Usage | undefined {
  return usageOf(usage?.input_tokens, usage?.output_tokens, usage?.input_tokens_details);
}

function endingOf({ status, output, incomplete_details: details }: Response): Ending {
  if (status === "completed") {
    return output.some((item) => item.type === "function_call" && item.status === "incomplete")
      ? "cut-off"
      : "complete";
  }
  if (details?.reason === "max_output_tokens") return "cut-off";
  return details?.reason === "content_filter" ? "refused" : "unfinished";
}
