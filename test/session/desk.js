import { readFileSync } from "node:fs";
import { join } from "node:path";
import { blockTool, submitTool } from "../../src/session/ending-tools.js";
import { readingTools } from "../../src/session/reading-tools.js";
import { callFromOutside } from "../../src/session/session.js";
import { Transcript } from "../../src/session/transcript.js";
import { writingTools } from "../../src/session/writing-tools.js";
import { Mounts } from "../../src/wall/mounts.js";
import { hashFolder } from "../../src/wall/safe-files.js";
import { tempFolder, writeTree } from "../support/files.js";

/** A new session whose one mount, `out/`, holds `files`. */
export function newDesk(files = {}, options = {}) {
  const folder = tempFolder();
  writeTree(join(folder, "out"), files);
  return openDesk(folder, options);
}

/** The session in `folder`, as a new process finds it. */
export function openDesk(folder, { maxTurns = 50, review = async () => ({ ok: true, value: "work" }) } = {}) {
  const root = join(folder, "out");
  const mounts = new Mounts([{ name: "out", root, files: hashFolder(root), refuseWrite: () => undefined }]);
  const transcript = new Transcript(join(folder, "transcript.jsonl"));
  const tools = [
    ...readingTools(mounts),
    ...writingTools(mounts),
    submitTool(transcript, review),
    blockTool(["spec-gap"]),
  ];
  if (transcript.entries.length === 0) {
    const specs = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
    transcript.append({ type: "start", system: "System.", brief: "Brief.", tools: specs });
  }
  const events = [];
  const session = { id: "s.1", transcript, mounts, tools, maxTurns, emit: (event) => events.push(event) };
  return {
    folder,
    session,
    transcript,
    events,
    bytes: (file) => readFileSync(join(root, file)),
    async call(name, args = {}) {
      const { outcome, text } = await callFromOutside(
        session,
        name,
        typeof args === "string" ? args : JSON.stringify(args),
      );
      return [outcome, text];
    },
  };
}

export const USAGE = { input: 10, cacheRead: 0, cacheWrite: 0, output: 2, estimated: false };

/** A reply that makes these calls, each a name and its arguments. */
export const calls = (...made) => ({ calls: made });

/** A seat whose model gives the replies in turn, the last one for ever, and keeps each request. */
export function scripted(replies, { from = 0, ...seat } = {}) {
  const requests = [];
  async function complete({ system, tools, messages }) {
    const turn = from + requests.length;
    requests.push(structuredClone({ system, tools, messages }));
    const { text = "", calls: made = [], ending = "complete", ...rest } = replies[turn] ?? replies.at(-1);
    const calls = made.map(([name, args = {}], at) => ({
      id: `c${turn}-${at}`,
      name,
      arguments: JSON.stringify(args),
    }));
    return { message: { role: "assistant", text, calls, ...rest }, ending, usage: USAGE };
  }
  return { requests, model: { name: "scripted", complete }, costOf: () => 0.5, overBudget: () => undefined, ...seat };
}
