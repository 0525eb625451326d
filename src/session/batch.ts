import type { Image, ToolCall } from "../models/model.js";
import { loadImage } from "./images.js";
import { callFromOutside, pathOf, type Session } from "./session.js";
import { worstOf } from "./tool.js";
import type { Outcome } from "./transcript.js";

export type OutsideCall = Omit<ToolCall, "id">;

interface Named {
  tool: string;
  path?: string;
}

export interface BatchResult {
  /** The worst of the results. */
  outcome: Outcome;
  ended: boolean;
  /** What the seat must be told besides. */
  notes: string[];
  results: (Named & { outcome: Outcome; text: string; image?: { media_type: Image["mediaType"]; base64: string } })[];
  not_run: (Named & { reason: string })[];
}

const CHANGES = /^(write|edit|delete|format)_file$/;

/** Makes the calls in order, as one turn. Each is stored only when it is reached, so none runs unseen after a crash. */
export async function answerBatch(session: Session, calls: OutsideCall[], notes: string[] = []): Promise<BatchResult> {
  const results: BatchResult["results"] = [];
  let reason = "the session is over";
  for (const call of calls) {
    if (call.name === "submit" && results.some(({ tool, outcome }) => CHANGES.test(tool) && outcome !== "ok")) {
      reason = "a change before the submit failed";
      break;
    }
    const turn = results.length > 0 ? ({ sameTurn: true } as const) : {};
    const { outcome, text, end, image: shown } = await callFromOutside(session, call.name, call.arguments, turn);
    const picture = shown && loadImage(session.mounts, shown);
    const image = picture && { media_type: picture.mediaType, base64: picture.base64 };
    results.push({ ...named(call), outcome, text, image });
    if (end) break;
  }
  const not_run = calls.slice(results.length).map((call) => ({ ...named(call), reason }));
  return { outcome: worstOf(results), ended: session.transcript.end !== undefined, notes, results, not_run };
}

function named(call: OutsideCall): Named {
  return { tool: call.name, path: pathOf(call) };
}
