// Talks to a real llama.cpp server on each protocol. Needs a build, and `llama-server` on the PATH or as the argument:
//   micromamba create -y -p /tmp/llama -c conda-forge llama.cpp && node bench/llama.js /tmp/llama/bin/llama-server
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createTask } from "../dist/src/admin/init/create-task.js";
import { RoleId } from "../dist/src/artifacts/common.js";
import { transcriptOf } from "../dist/src/engine/spending.js";
import { connect } from "../dist/src/models/connect.js";
import { runTask } from "../dist/src/runner/run.js";
import { packagePath } from "../dist/src/support/paths.js";
import { syntheticModel } from "./llama-model.js";
import { KEY, withServer } from "./llama-server.js";

const KINDS = ["anthropic", "openai", "compatible"];
const DEMO = packagePath("fixtures", "recordings", "demo");
const CALL = 'complete: read_file {"path":"a.txt"}, tokens counted';
const READ = {
  name: "read_file",
  description: "Reads a file.",
  parameters: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
};

const work = mkdtempSync(join(tmpdir(), "cleanroom-llama-"));
const file = join(work, "synthetic.gguf");
writeFileSync(file, syntheticModel());
process.env.CLEAN_ROOM_COMPATIBLE_API_KEY = KEY;
const serve = (flags, use) =>
  withServer(process.argv[2] ?? "llama-server", ["--model", file, "--ctx-size", "32768", ...flags], use);

try {
  await serve(["--jinja"], async (origin) => {
    for (const kind of KINDS) await checkProtocol(origin, kind);
    await showBoundedSchemas(origin);
    await checkRoles(origin);
    await checkRun(origin, "a model that makes one call for ever", "unit-blocked", "kept repeating one call");
  });
  await serve(["--skip-chat-parsing"], (origin) =>
    checkRun(origin, "a server that parses no calls", "provider-unavailable", "tool calls as plain text"),
  );
  await serve(["--no-jinja"], (origin) =>
    checkRun(origin, "a server without templates", "provider-unavailable", "Turn on tool calling"),
  );
} finally {
  rmSync(work, { recursive: true });
}

async function checkProtocol(origin, kind) {
  const model = await modelAt(origin, kind);
  const messages = [{ role: "user", text: "Read a.txt." }];
  const waits = [];
  const request = { conversationId: "bench", system: "Be brief.", tools: [READ], onWait: (wait) => waits.push(wait) };
  const ask = (sent) => model.complete({ ...request, messages: sent });
  const takeTurn = async (...added) => {
    const reply = await ask([...messages, ...added]);
    const { message } = reply;
    const results = message.calls.map(({ id }) => ({ role: "tool", callId: id, text: "Hello.", isError: false }));
    messages.push(...added, message, ...results);
    return described(reply);
  };
  const call = { id: "broken", name: READ.name, arguments: '{"path":' };
  const broken = [
    { role: "assistant", text: "Reading.", calls: [call] },
    { role: "tool", callId: call.id, text: "Not JSON.", isError: true },
  ];
  const lookUp = async (key) =>
    (await (await modelAt(origin, kind, key)).check().catch(({ fault }) => fault)) ?? "passes";
  const note = ["note after a result", CALL, () => takeTurn({ role: "user", text: "Work in smaller pieces." })];

  for (const [what, target, act] of [
    ["look-up", "passes", () => lookUp(KEY)],
    ["look-up with a wrong key", "key", () => lookUp("wrong")],
    ["streamed call", CALL, takeTurn],
    ["turn after its result", CALL, takeTurn],
    ["turn after another model's broken call", CALL, () => takeTurn(...broken)],
    ...(kind === "compatible" ? [note] : []),
    ["long prompt", "context-full", async () => (await ask([{ role: "user", text: "1".repeat(40_000) }])).ending],
    ["retries", 0, async () => waits.length],
  ]) {
    report(`${kind}, ${what}`, await act().catch((error) => error.message), target);
  }
}

/** Has no target: it shows what this build makes of the keywords that are never sent. */
async function showBoundedSchemas(origin) {
  const model = await modelAt(origin, "compatible");
  for (const bounds of [{ pattern: "\\S" }, { maxLength: 2000 }]) {
    const properties = { path: { type: "string", ...bounds } };
    const tools = [{ ...READ, parameters: { ...READ.parameters, properties } }];
    const request = { conversationId: "bench", system: "", tools, messages: [{ role: "user", text: "Read a.txt." }] };
    const got = await model.complete(request).then(described, (error) => error.message);
    console.log(`     a schema with ${JSON.stringify(bounds)}: ${got}`);
  }
}

/** The requests are those of a replay of the demo: each role's real prompt, brief and tools. */
async function checkRoles(origin) {
  const task = demoTask({ model: `replay:${DEMO}` });
  report("the demo's replay", (await runTask(task, { mode: "unattended" })).id, "coverage-complete");
  const sessions = [...task.store.journal.entries()].filter(({ type }) => type === "session.started");
  for (const role of RoleId.options) {
    const { session_id } = sessions.find((session) => session.role === role);
    const { system, brief, tools } = transcriptOf(task, session_id).start;
    const request = { conversationId: session_id, system, tools, messages: [{ role: "user", text: brief }] };
    for (const kind of KINDS) {
      const got = await (await modelAt(origin, kind)).complete(request).then(described, (error) => error.message);
      report(`${kind}, first request of ${role}`, got, CALL);
    }
  }
}

async function checkRun(origin, what, id, words) {
  const task = demoTask({ model: "compatible:synthetic", baseUrl: `${origin}/v1` });
  const stop = await runTask(task, { mode: "unattended" });
  const target = `${id}, "${words}"`;
  report(`a run against ${what}`, `${stop.id}, "${stop.message.includes(words) ? words : stop.message}"`, target);
}

function demoTask(request) {
  const { goal, seed } = JSON.parse(readFileSync(join(DEMO, "recording.json"), "utf8"));
  const sources = [dirname(createRequire(import.meta.url).resolve("bytes/package.json"))];
  const consent = { requester: "A benchmark", authorization: "The original is under the MIT licence." };
  return createTask({ base: mkdtempSync(join(work, "tasks-")), goal, seed, sources, ...consent, ...request });
}

function modelAt(origin, kind, key = KEY) {
  const keys = { ANTHROPIC_API_KEY: key, OPENAI_API_KEY: key, CLEAN_ROOM_COMPATIBLE_API_KEY: key };
  const env = { ...keys, ANTHROPIC_BASE_URL: origin, OPENAI_BASE_URL: `${origin}/v1` };
  return connect({ kind, id: "synthetic" }, { env, baseUrl: `${origin}/v1` });
}

function described({ message, ending, usage }) {
  const said = message.calls.map((call) => `${call.name} ${JSON.stringify(JSON.parse(call.arguments))}`);
  return `${ending}: ${said.join() || message.text}, tokens ${usage.estimated || !usage.output ? "missing" : "counted"}`;
}

function report(what, got, target) {
  console.log(got === target ? `ok   ${what}: ${got}` : `MISS ${what}: ${got} (target: ${target})`);
  if (got !== target) process.exitCode = 1;
}
