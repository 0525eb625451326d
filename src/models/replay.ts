import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listProblems, parseWith } from "../artifacts/problems.js";
import { type Artifact, schemaOf } from "../artifacts/registry.js";
import { messageOf, UserError } from "../support/errors.js";
import { type Model, ModelError, type ModelReply, type ModelRequest } from "./model.js";

const NO_USAGE = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, estimated: false };

export function recordedSessionFile(folder: string, sessionId: string): string {
  return join(folder, "sessions", `${sessionId}.json`);
}

export function readRecorded<K extends "recording" | "recorded-session" | "evaluation-recording">(
  kind: K,
  file: string,
): Artifact<K> {
  const damaged = (how: string) =>
    new UserError("RECORDING_DAMAGED", `The recording's file ${file} ${how}`, {
      remedy: "Name a folder that `cleanroom recording export` wrote.",
    });
  let value: unknown;
  try {
    value = JSON.parse(readFileSync(file, "utf8"));
  } catch (error) {
    throw damaged(`cannot be read: ${messageOf(error)}`);
  }
  const parsed = parseWith(schemaOf(kind), value);
  if (!parsed.ok) throw damaged(`is not valid:\n${listProblems(parsed.problems)}`);
  return parsed.value;
}

export function replayModel(folder: string, sessionId: string, sourceDigest?: string): Model {
  const file = recordedSessionFile(folder, sessionId);
  const calls = existsSync(file) ? readRecorded("recorded-session", file).calls : [];
  const recorded = sourceDigest && readRecorded("recording", join(folder, "recording.json")).source_digest;
  const other =
    recorded === sourceDigest
      ? ""
      : `It was recorded on another original: the digest ${recorded} was expected, and ${sourceDigest} was found. `;
  return playCalls(
    calls,
    sessionId,
    `${other}Give the remaining seats to a model, or to yourself, with \`cleanroom amend --model\`.`,
  );
}

/** Makes one recorded call a turn, as long as each turns out as it did when recorded. */
export function playCalls(calls: Artifact<"recorded-session">["calls"], sessionId: string, remedy: string): Model {
  const diverged = (how: string) => new ModelError("diverged", `The replay of ${sessionId} diverged: ${how}`, remedy);

  async function complete({ messages }: ModelRequest): Promise<ModelReply> {
    const results = messages.filter((message) => message.role === "tool");
    const [last, recorded] = [results.at(-1), calls[results.length - 1]];
    if (last && recorded && last.isError !== (recorded.outcome === "error")) {
      throw diverged(
        `call ${results.length} (${recorded.tool}) was recorded as ${recorded.outcome}, but gave:\n${last.text}`,
      );
    }
    const next = calls[results.length];
    if (!next)
      throw diverged(calls.length ? "the recorded calls did not end it." : "the recording has no such session.");
    const call = { id: `call_${results.length + 1}`, name: next.tool, arguments: JSON.stringify(next.arguments) };
    return { message: { role: "assistant", text: "", calls: [call] }, ending: "complete", usage: NO_USAGE };
  }

  return { name: "replay", complete };
}
