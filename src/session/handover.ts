import { headAndTail } from "../support/text.js";
import { shapeOf } from "./shape.js";
import type { Transcript } from "./transcript.js";

const STEP_CHARS = 8000;
const STRETCH_CHARS = 60_000;

/** All that a fresh agent needs in order to take up the session: the brief, what was done, and each later message whole. */
export function handover({ start, messages }: Transcript): string {
  const parts = [start.system, start.brief];
  let steps: string[] = [];
  const flush = () => {
    if (steps.length > 0) parts.push(`# What you have done so far\n${headAndTail(steps.join("\n"), STRETCH_CHARS)}`);
    steps = [];
  };
  for (const message of messages.slice(1)) {
    if (message.role === "assistant")
      steps.push(...message.calls.map((call) => `> ${call.name} ${headAndTail(call.arguments, STEP_CHARS)}`));
    else if (message.role === "tool") steps.push(headAndTail(message.text, STEP_CHARS));
    else {
      flush();
      parts.push(`# A new message\n${message.text}`);
    }
  }
  flush();
  return parts.join("\n\n");
}

/** For a seat that is shown no list of tools. */
export function toolManual({ start }: Transcript): string[] {
  return start.tools.map(({ name, description, parameters }) => `## ${name}\n${description}\n${shapeOf(parameters)}`);
}
