import { responses } from "./loopback-responses.js";
import { checkedText, demand, imageAt, piecesOf, readParts, resultOf, THOUGHT } from "./loopback-rules.js";

export const chat = {
  name: "chat",
  path: "/compatible/v1/chat/completions",
  key: "loopback-compatible-key",
  parameters: ["model", "stream", "stream_options", "tools", "messages"],
  failures: {
    ...responses.failures,
    "context-overflow": [400, "invalid_request_error", "This model's maximum context length is 32768 tokens."],
  },
  stops: { "cut-off": "length", refused: "content_filter", unfinished: "abort" },
  errorBody: responses.errorBody,
  streamError: { error: { code: 502, message: "The provider failed." } },
  partsOf: (body) => ({ head: [body.model, body.tools], history: body.messages }),
  read,
  eventsOf,
};

function read(body, checkSignature) {
  demand(body.stream_options?.include_usage === true, "usage was not asked for");
  demand(body.tools?.length !== 0, "tools must not be an empty list");
  for (const tool of body.tools ?? []) {
    demand(tool.function?.parameters?.type === "object", "a tool needs an object schema");
    demand(!tool.function.strict, "strict tools are not supported");
  }
  const system = body.messages[0].role === "system" ? checkedText(body.messages[0].content) : "";
  const messages = body.messages.flatMap((message, index) => {
    if (system && index === 0) return [];
    if (message.role === "user")
      return [{ role: "user", ...readParts(message.content, "text", "image_url", (p) => imageAt(p.image_url?.url)) }];
    if (message.role === "tool") return [resultOf(message.tool_call_id, message.content)];
    demand(message.role === "assistant", `unexpected role: ${message.role}`);
    return [readReply(message, (signature, ids) => checkSignature(index, signature, ids))];
  });
  demand(messages.at(-1)?.role !== "assistant", "there is nothing to answer");
  return { system, tools: (body.tools ?? []).map((tool) => tool.function.name), messages: alternating(messages) };
}

/** Strict templates let the user speak only after the assistant. A reply that is there for that alone is left out. */
function alternating(messages) {
  for (const [at, { role }] of messages.entries()) {
    const before = messages[at - 1]?.role ?? "assistant";
    demand(role !== "user" || before === "assistant", `unexpected role 'user' after role '${before}'`);
  }
  return messages.filter(({ role, text }) => role !== "assistant" || text !== "Noted.");
}

function readReply(message, checkSignature) {
  demand(message.content || message.tool_calls, "a reply needs content or calls");
  demand(message.tool_calls?.length !== 0, "tool_calls must not be an empty list");
  const [detail] = message.reasoning_details ?? [];
  if (detail) demand(detail.text === THOUGHT && message.reasoning_content === THOUGHT, "the reasoning was changed");
  const calls = (message.tool_calls ?? []).map(({ id, function: call, extra_content: extra }) => {
    demand(extra?.signature === detail?.signature, "a call came back without its signature");
    demand(JSON.parse(call.arguments)?.constructor === Object, "a call's arguments must be an object");
    return { id, name: call.name, arguments: call.arguments };
  });
  checkSignature(
    detail?.signature,
    calls.map((call) => call.id),
  );
  return { role: "assistant", text: message.content ?? "", calls };
}

function eventsOf({ id, text, calls, signature, stop, usage }) {
  const chunk = (delta, finish = null) => ({ id, choices: [{ index: 0, delta, finish_reason: finish }] });
  const detail = (fields) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const deltas = [
    { role: "assistant", content: null },
    ...piecesOf(THOUGHT).map((piece) => ({ reasoning_content: piece, ...detail({ text: piece }) })),
    detail({ signature }),
    ...piecesOf(text).map((content) => ({ content, reasoning_content: null })),
    ...calls.flatMap((call, index) =>
      [
        { id: call.id, type: "function", function: { name: call.name }, extra_content: { signature } },
        ...piecesOf(call.arguments).map((piece) => ({ function: { arguments: piece } })),
      ].map((piece) => ({ tool_calls: [{ index, ...piece }] })),
    ),
  ];
  const counts = usage && {
    prompt_tokens: usage.prompt,
    prompt_tokens_details: { cached_tokens: usage.cacheRead },
    completion_tokens: usage.output,
  };
  return {
    content: [{ id, choices: [] }, ...deltas.map((delta) => chunk(delta))],
    ending: [chunk({}, stop ?? (calls.length > 0 ? "tool_calls" : "stop")), { id, usage: counts }, "[DONE]"],
  };
}
