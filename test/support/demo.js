import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createTask } from "../../src/admin/init/create-task.js";
import { packagePath } from "../../src/support/paths.js";

export const DEMO = packagePath("fixtures", "recordings", "demo");
export const ORIGINAL = dirname(createRequire(import.meta.url).resolve("bytes/package.json"));

const readJson = (...path) => JSON.parse(readFileSync(join(DEMO, ...path), "utf8"));

export const recording = () => readJson("recording.json");

export function sessionIdOf({ messages }) {
  return /Session (\S+)\. You are/.exec(messages[0].text)[1];
}

/** The demo's task, with another model in its seats. */
export function demoTask(base, request) {
  const { goal, seed } = recording();
  const consent = { requester: "A test", authorization: "The original is under the MIT licence." };
  return createTask({ base, goal, seed, sources: [ORIGINAL], ...consent, ...request });
}

/** Answers for a loopback server: the recorded calls, one a turn, after those that `opening` gives for the session. */
export function recordedAnswers(opening = () => []) {
  return (conversation) => {
    const id = sessionIdOf(conversation);
    const recorded = readJson("sessions", `${id}.json`).calls.map((call) => ({
      name: call.tool,
      arguments: call.arguments,
    }));
    const turns = [opening(id, conversation), ...recorded.map((call) => [call])].filter((calls) => calls.length > 0);
    return { calls: turns[conversation.messages.filter(({ role }) => role === "assistant").length] };
  };
}
