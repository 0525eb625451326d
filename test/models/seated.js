import { onTestFinished } from "vitest";
import { connect } from "../../src/models/connect.js";
import { startLoopback } from "../support/loopback-server.js";

export const KINDS = ["anthropic", "openai", "compatible"];

export const READ = {
  name: "read",
  description: "Reads a file.",
  parameters: { type: "object", properties: { path: { type: "string" } } },
};

export const user = (text) => ({ role: "user", text });
export const result = (call, text, isError = false) => ({ role: "tool", callId: call.id, text, isError });

/** A model whose server plays the scripts in turn and then repeats the last. Waits are recorded, not waited. */
export async function seated(kind, scripts, options = {}) {
  let turn = 0;
  const server = await startLoopback(() => {
    const script = scripts[Math.min(turn++, scripts.length - 1)];
    return typeof script === "function" ? script() : script;
  }, options);
  onTestFinished(() => server.close());
  const waits = [];
  const settings = { baseUrl: server.url, ...options, env: { ...server.env, ...options.env } };
  const ask = async (messages = [user("Begin.")], { seat = { kind, id: "m" }, ...more } = {}) => {
    const model = await connect(seat, settings);
    // Messages pass through JSON, as they do in a journal.
    const stored = JSON.parse(JSON.stringify(messages));
    const onWait = (wait) => {
      waits.push(wait.seconds);
      more.onWait?.(wait);
    };
    return model.complete({
      conversationId: "c",
      system: "Be brief.",
      tools: [READ],
      messages: stored,
      ...more,
      onWait,
    });
  };
  const check = async (id = "m", signal) => (await connect({ kind, id }, settings)).check(signal);
  return { server, waits, ask, check };
}

/** A script that answers with exactly these events. */
export function events(...list) {
  const body = list.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  return { fault: { status: 200, headers: { "content-type": "text/event-stream" }, body: body.join("") } };
}
