import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withoutHostPath } from "../artifacts/config.js";
import type { EvaluationRecording } from "../artifacts/evaluation.js";
import type { Model } from "../models/model.js";
import { playCalls, readRecorded } from "../models/replay.js";
import { decodeArguments } from "../session/tool.js";
import { UserError } from "../support/errors.js";
import { isMapping } from "../support/json.js";
import { serialize } from "../task/store.js";
import { timelineOf } from "./timeline.js";
import type { Trial } from "./trial.js";

const FILE = "evaluation-recording.json";

export function readRecording(folder: string): EvaluationRecording {
  return readRecorded("evaluation-recording", join(folder, FILE));
}

export function recordedModel(folder: string): Model {
  return playCalls(
    readRecording(folder).calls,
    "the evaluation",
    "Replay it with the same target, messages and tools as were recorded.",
  );
}

/** Saves every call of the model's, in order. */
export function exportTrial(trial: Trial, folder: string): { file: string; calls: number } {
  if (timelineOf(trial).gaps.length > 0)
    throw new UserError("TRANSCRIPT_DAMAGED", "The transcript has a gap, so it cannot be replayed.", {
      remedy: "`cleanroom eval report` names the gap.",
    });
  const { model, target, inherited_instructions } = trial.record;
  const calls = trial.transcript().exchanges.map(({ call, result }) => ({
    tool: call.name,
    arguments: argumentsOf(call.arguments),
    outcome: result.outcome === "ok" ? ("ok" as const) : ("error" as const),
  }));
  const recording: EvaluationRecording = {
    format_version: 1,
    model: withoutHostPath(model),
    target_sha256: target.sha256,
    inherited_instructions,
    calls,
  };
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, FILE), serialize(recording));
  return { file: join(folder, FILE), calls: calls.length };
}

/** Arguments that were no JSON object failed, and so will none at all. */
function argumentsOf(text: string): Record<string, unknown> {
  try {
    const value = decodeArguments(text);
    return isMapping(value) ? value : {};
  } catch {
    return {};
  }
}
