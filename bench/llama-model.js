// A GGUF model that needs no download. Its one layer does nothing, so each token picks the next: whatever it is asked,
// it calls `read_file` on a.txt and stops.
const SPEECH = ["<tool_call>", '\n{"name": "read_file", ', '"arguments": {"path": ', '"a.txt"}}\n', "</tool_call>"];
const WIDTH = 32;
const ALIGNMENT = 32;
const END = 2;

const TEMPLATE = [
  "{% if tools %}<|im_start|>system\n<tools>{% for tool in tools %}{{ tool | tojson }}{% endfor %}</tools><|im_end|>{{ '\\n' }}{% endif %}",
  "{% for message in messages %}{% if message.role == 'user' and not loop.first and messages[loop.index0 - 1].role == 'tool' %}",
  `{{ raise_exception("Unexpected role 'user' after role 'tool'") }}{% endif %}`,
  "<|im_start|>{{ message.role + '\\n' }}{{ message.content or '' }}",
  "{% for call in message.tool_calls or [] %}",
  '<tool_call>\n{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}\n</tool_call>',
  "{% endfor %}<|im_end|>{{ '\\n' }}{% endfor %}",
  "{% if add_generation_prompt %}<|im_start|>assistant{{ '\\n' }}{% endif %}",
].join("");

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);
const text = (value) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

/** GGUF's number for each type of value, and its encoding. */
const [UINT, INT, FLOAT, STRING] = [
  [4, u32],
  [5, u32],
  [6, f32],
  [8, text],
];

export function syntheticModel() {
  const bytes = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).padStart(2, "0").toUpperCase()}>`);
  // Pairs of letters keep a long prompt short enough to be read quickly.
  const letters = [..."▁abcdefghijklmnopqrstuvwxyz"];
  const pieces = [...letters, ...letters.flatMap((letter) => letters.map((next) => letter + next)), ...SPEECH];
  const tokens = ["<unk>", "<s>", "<|im_end|>", ...bytes, ...pieces];
  const first = tokens.length - SPEECH.length;
  const kinds = [2, 3, 3, ...bytes.map(() => 6), ...pieces.map(() => 1)];
  const metadata = [
    ["general.architecture", STRING, "llama"],
    ["llama.context_length", UINT, 65_536],
    ["llama.embedding_length", UINT, WIDTH],
    ["llama.feed_forward_length", UINT, WIDTH],
    ["llama.block_count", UINT, 1],
    ["llama.attention.head_count", UINT, 1],
    ["llama.attention.layer_norm_rms_epsilon", FLOAT, 1e-5],
    ["tokenizer.ggml.model", STRING, "llama"],
    ["tokenizer.ggml.tokens", STRING, tokens],
    ["tokenizer.ggml.token_type", INT, kinds],
    ["tokenizer.ggml.eos_token_id", UINT, END],
    ["tokenizer.chat_template", STRING, TEMPLATE],
  ];

  // A token's embedding says how much of the speech is spoken. The output row of the next piece answers to that.
  const spokenAfter = (token) => Math.max(0, token - first + 1);
  const spokenBefore = (token) => (token === END ? SPEECH.length : token - first);
  const norms = ["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"];
  const idle = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"];
  return gguf(metadata, [
    tensor("token_embd", [WIDTH, tokens.length], (token, column) => (column === spokenAfter(token) ? 1 : 0)),
    tensor("output", [WIDTH, tokens.length], (token, column) => (column === spokenBefore(token) ? 10 : 0)),
    ...norms.map((name) => tensor(name, [WIDTH], () => 1)),
    ...idle.map((name) => tensor(`blk.0.${name}`, [WIDTH, WIDTH], () => 0)),
  ]);
}

function tensor(name, shape, valueAt) {
  const length = WIDTH * (shape[1] ?? 1);
  const values = Float32Array.from({ length }, (_, at) => valueAt(Math.floor(at / WIDTH), at % WIDTH));
  return { name: `${name}.weight`, shape, data: Buffer.from(values.buffer) };
}

/** Version 3. Every tensor holds 32-bit floats, and its size is a multiple of the alignment. */
function gguf(metadata, tensors) {
  const parts = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(metadata.length)];
  for (const [key, [type, encode], value] of metadata) {
    if (Array.isArray(value)) parts.push(text(key), u32(9), u32(type), u64(value.length), ...value.map(encode));
    else parts.push(text(key), u32(type), encode(value));
  }
  let offset = 0;
  for (const { name, shape, data } of tensors) {
    parts.push(text(name), u32(shape.length), ...shape.map(u64), u32(0), u64(offset));
    offset += data.length;
  }
  const head = Buffer.concat(parts);
  return Buffer.concat([head, Buffer.alloc(-head.length & (ALIGNMENT - 1)), ...tensors.map(({ data }) => data)]);
}
