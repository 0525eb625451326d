import { checkedText, demand, imageAt, piecesOf, readParts, resultOf } from "./loopback-rules.js";

export const responses = {
  name: "responses",
  path: "/openai/v1/responses",
  key: "loopback-openai-key",
  parameters: ["model", "stream", "store", "prompt_cache_key", "instructions", "tools", "input", "reasoning"],
  failures: {
    "rate-limit": [429, "rate_limit_exceeded", "Too many requests."],
    overloaded: [503, "server_is_overloaded", "The server is overloaded."],
    billing: [429, "insufficient_quota", "The account has no credit."],
    key: [401, "invalid_api_key", "The key is not valid."],
    "bad-request": [400, "invalid_request_error", "The request is not valid."],
    "context-overflow": [400, "context_length_exceeded", "The input exceeds the context window."],
  },
  stops: { "cut-off": "max_output_tokens", refused: "content_filter", unfinished: "max_messages" },
  errorBody: (code, message) => ({ error: { type: code, code, message } }),
  streamError: {
    type: "response.failed",
    response: { status: "failed", error: { code: "server_error", message: "The server failed." } },
  },
  partsOf: (body) => ({ head: [body.model, body.tools, body.instructions], history: body.input }),
  read,
  eventsOf,
};

function read(body, checkSignature) {
  demand(body.store === false, "store must be false");
  demand(/^.{1,64}$/.test(body.prompt_cache_key ?? ""), "prompt_cache_key is missing or too long");
  for (const tool of body.tools ?? []) {
    demand(tool.type === "function" && tool.strict === false, "a tool must say that it is not strict");
    demand(tool.parameters?.type === "object", "a tool needs an object schema");
  }
  const messages = [];
  for (const [index, item] of body.input.entries()) {
    demand(!("created_by" in item), "unknown parameter: created_by");
    if (item.role === "user") messages.push({ role: "user", text: checkedText(item.content) });
    else if (item.type === "function_call_output") messages.push(readResult(item));
    else {
      if (messages.at(-1)?.role !== "assistant" || item.type === "reasoning") {
        messages.push({ role: "assistant", text: "", calls: [] });
        const signature = item.type === "reasoning" ? (item.encrypted_content ?? "") : undefined;
        checkSignature(index, signature, [item.id, item.call_id]);
        demand(signature !== undefined || !item.id, `${item.id} came back without its reasoning`);
      }
      readOutput(item, body.input[index + 1], messages.at(-1));
    }
  }
  demand(messages.at(-1).role !== "assistant", "there is nothing to answer");
  return { system: body.instructions ?? "", tools: (body.tools ?? []).map((tool) => tool.name), messages };
}

function readResult({ call_id, output }) {
  const { text, ...images } = readParts(output, "input_text", "input_image", (part) => imageAt(part.image_url));
  return { ...resultOf(call_id, text), ...images };
}

function readOutput(item, next, message) {
  if (item.type === "reasoning") {
    demand(next?.type === "function_call" || next?.role === "assistant", "reasoning lacks the item that followed it");
  } else if (item.type === "function_call") {
    demand(item.call_id?.length <= 64 && JSON.parse(item.arguments)?.constructor === Object, "malformed function call");
    message.calls.push({ id: item.call_id, name: item.name, arguments: item.arguments });
  } else {
    demand(item.type === "message" && item.role === "assistant", `unknown item: ${item.type}`);
    demand(!item.id || item.phase, "a message came back without its phase");
    message.text += typeof item.content === "string" ? item.content : item.content.map((part) => part.text).join("");
  }
}

function eventsOf({ id, text, calls, signature, stop, usage }) {
  const message = {
    type: "message",
    id: `msg_${id}`,
    role: "assistant",
    status: "completed",
    phase: calls.length > 0 ? "commentary" : "final_answer",
    content: [{ type: "output_text", text, annotations: [] }],
  };
  const output = [
    { type: "reasoning", id: `rs_${id}`, summary: [], encrypted_content: signature, created_by: "loopback" },
    ...(text ? [message] : []),
    ...calls.map((call, index) => ({
      type: "function_call",
      id: `fc_${id}_${index}`,
      call_id: call.id,
      name: call.name,
      arguments: call.arguments,
      status: stop ? "incomplete" : "completed",
    })),
  ];
  const status = stop ? "incomplete" : "completed";
  const counts = usage && {
    input_tokens: usage.prompt,
    input_tokens_details: {
      cached_tokens: usage.cacheRead,
      cache_write_tokens: Math.max(0, usage.prompt - usage.cacheRead - 3),
    },
    output_tokens: usage.output,
  };
  const response = { id: `resp_${id}`, status, incomplete_details: stop && { reason: stop }, output, usage: counts };
  return {
    content: [
      { type: "response.created", response: { id: response.id, status: "in_progress", output: [] } },
      ...output.flatMap(itemEvents),
    ],
    ending: [{ type: `response.${status}`, response }],
  };
}

function itemEvents(item, index) {
  const type = item.type === "message" ? "response.output_text.delta" : "response.function_call_arguments.delta";
  const pieces = piecesOf(item.arguments ?? item.content?.[0].text ?? "");
  return [
    { type: "response.output_item.added", output_index: index, item: { type: item.type, id: item.id } },
    ...pieces.map((delta) => ({ type, output_index: index, item_id: item.id, delta })),
    { type: "response.output_item.done", output_index: index, item },
  ];
}
