import { checkedImage, checkedText, demand, piecesOf, readParts, THOUGHT } from "./loopback-rules.js";

const errorBody = (type, message) => ({ type: "error", error: { type, message } });

export const anthropic = {
  name: "anthropic",
  path: "/anthropic/v1/messages",
  key: "loopback-anthropic-key",
  parameters: ["model", "max_tokens", "stream", "cache_control", "system", "tools", "messages", "output_config"],
  failures: {
    "rate-limit": [429, "rate_limit_error", "Too many requests."],
    overloaded: [529, "overloaded_error", "Overloaded"],
    billing: [402, "billing_error", "The account has no credit."],
    key: [401, "authentication_error", "The key is not valid."],
    "bad-request": [400, "invalid_request_error", "The request is not valid."],
    "context-overflow": [400, "invalid_request_error", "prompt is too long: 1000001 tokens > 1000000 maximum"],
  },
  stops: {
    "cut-off": "max_tokens",
    refused: "refusal",
    unfinished: "schema_enforcement_failed",
    paused: "pause_turn",
    "context-full": "model_context_window_exceeded",
  },
  errorBody,
  streamError: errorBody("overloaded_error", "Overloaded"),
  partsOf: (body) => ({ head: [body.model, body.tools, body.system], history: body.messages }),
  read,
  eventsOf,
};

function read(body, checkSignature, headers) {
  demand(headers["anthropic-version"], "anthropic-version is required");
  demand(Number.isInteger(body.max_tokens) && body.max_tokens <= 128_000, "max_tokens is missing or too large");
  demand(body.cache_control?.type === "ephemeral", "cache_control is missing");
  for (const tool of body.tools ?? []) {
    demand(tool.input_schema?.type === "object" && !tool.strict, "a tool needs an object schema, and not a strict one");
    for (const word of ["oneOf", "anyOf", "allOf"]) demand(!tool.input_schema[word], `${word} at the top of a schema`);
  }
  const messages = body.messages.flatMap(({ role, content }, index) => {
    const blocks = blocksOf(content);
    demand(blocks.length > 0, "a message must have content");
    if (role === "assistant") return [readReply(blocks, (signature, ids) => checkSignature(index, signature, ids))];
    demand(role === "user", `unknown role: ${role}`);
    const followsReply = body.messages[index - 1]?.role === "assistant";
    return blocks.map((block) => {
      if (block.type !== "tool_result") return { role: "user", text: checkedText(block.text) };
      demand(followsReply, "every result must be in the message after its call");
      const parts = readParts(block.content, "text", "image", readImage);
      return { role: "tool", callId: block.tool_use_id, ...parts, isError: !!block.is_error };
    });
  });
  const system = blocksOf(body.system ?? []).map((block) => checkedText(block.text));
  return { system: system.join("\n"), tools: (body.tools ?? []).map((tool) => tool.name), messages };
}

function readImage({ source }) {
  demand(source?.type === "base64", "an image needs a base64 source");
  return checkedImage(source.media_type, source.data);
}

function blocksOf(content) {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

function readReply(blocks, checkSignature) {
  const only = (type) => blocks.filter((block) => block.type === type);
  const calls = only("tool_use").map(({ id, name, input }) => {
    demand(/^[\w-]+$/.test(id), `bad call id: ${id}`);
    demand(input?.constructor === Object, "a call's input must be an object");
    return { id, name, arguments: JSON.stringify(input) };
  });
  const [thinking] = only("thinking");
  if (thinking) {
    const intact = blocks[0] === thinking && thinking.thinking === THOUGHT && blocks[1]?.data === "redacted";
    demand(intact && thinking.signature, "thinking blocks were changed");
  }
  checkSignature(
    thinking?.signature,
    calls.map((call) => call.id),
  );
  const texts = only("text").map((block) => checkedText(block.text));
  return { role: "assistant", text: texts.join("\n"), calls };
}

function eventsOf({ id, text, calls, signature, stop, usage }) {
  const deltas = (type, field, whole) => piecesOf(whole).map((piece) => ({ type, [field]: piece }));
  const blocks = [
    [
      { type: "thinking", thinking: "", signature: "" },
      [...deltas("thinking_delta", "thinking", THOUGHT), { type: "signature_delta", signature }],
    ],
    [{ type: "redacted_thinking", data: "redacted" }, []],
    [{ type: "text", text: "" }, deltas("text_delta", "text", text)],
    ...calls.map((call) => [
      { type: "tool_use", id: call.id, name: call.name, input: {}, caller: { type: "direct" } },
      deltas("input_json_delta", "partial_json", call.arguments),
    ]),
  ];
  const input = usage && Math.min(3, usage.prompt - usage.cacheRead);
  const opening = usage && {
    input_tokens: input,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.prompt - usage.cacheRead - input,
    output_tokens: 1,
  };
  return {
    content: [
      { type: "message_start", message: { id: `msg_${id}`, role: "assistant", content: [], usage: opening } },
      { type: "ping" },
      ...blocks.flatMap(([block, pieces], index) => [
        { type: "content_block_start", index, content_block: block },
        ...pieces.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ],
    ending: [
      {
        type: "message_delta",
        delta: { stop_reason: stop ?? (calls.length > 0 ? "tool_use" : "end_turn") },
        usage: usage && { input_tokens: null, cache_read_input_tokens: null, output_tokens: usage.output },
      },
      { type: "message_stop" },
    ],
  };
}
