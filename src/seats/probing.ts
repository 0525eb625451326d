import { z } from "zod";
import { InputDraft, type Outcome } from "../artifacts/cases.js";
import type { Observations } from "../artifacts/parity.js";
import type { Run } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { inputOf, inputProblem } from "../parity/drafts.js";
import { decodeArguments, defineTool, failed, ok, type Tool } from "../session/tool.js";
import { headAndTail } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { isBlocking } from "../wall/gate.js";

const MAX_INPUTS = 80;
const MAX_ANSWER_CHARS = 6000;
const VALUES =
  'Values are JSON, or tagged: {"$undefined": true}, {"$number": "NaN"}, {"$float": 2}, {"$integer": "9007199254740993"}, ' +
  '{"$decimal": "1.50"}, {"$bytes": base64}, {"$tuple": []}, {"$date": iso}, {"$regex": source}, ' +
  '{"$object": fields}. A callback is {"$function": name}, with the name "first", "second", "upper", "ascending" or "descending", ' +
  'or a constant one: {"$function": {"returns": value}}.';

/** None where the original cannot be run. */
export function probingTools(run: Run): Tool[] {
  const { setup } = run.original;
  if (!setup) return [];
  const how = setup.command
    ? "Each input has `argv`, and may have `stdin` and `files`."
    : `Each input has \`call\`. ${VALUES}`;
  const shape = { inputs: z.array(InputDraft).min(1).max(MAX_INPUTS) };
  return [
    defineTool(
      "probe",
      `Run the original on several inputs, and see what each gives. ${how}`,
      shape,
      async ({ inputs }) => {
        const faults = inputs.flatMap((draft, at) => inputProblem(draft)?.replace(/^/, `${at + 1}: `) ?? []);
        if (faults.length > 0) return failed(faults.join("\n"));
        const outcomes = await run.original.answer(inputs.map(inputOf));
        return ok(outcomes.map((outcome, at) => `${at + 1}: ${shown(run, outcome)}`).join("\n"));
      },
    ),
  ];
}

/** A black box stays shut, even if the program can be made to print its own code. */
function shown(run: Run, outcome: Outcome): string {
  const findings = run.config.original.evidence === "black-box" ? run.wall.gate.text(textsIn(outcome).join("\n")) : [];
  const kinds = findings.filter(isBlocking).map(({ kind }) => kind);
  if (kinds.includes("exact") && kinds.includes("code-shape")) return "Withheld: it shows the program's own code.";
  return headAndTail(JSON.stringify(outcome), MAX_ANSWER_CHARS).replaceAll("\n", " ");
}

/** What roles have seen the original give, in earlier sessions and in the open one. */
export function observationsOf(run: Run): Observations["probes"] {
  return [...(run.find(REFS.observations)?.probes ?? []), ...openProbes(run)];
}

/** Keeps the open session's probes for the sessions after it. */
export function keepProbes(run: Run): void {
  if (openProbes(run).length > 0) run.put(REFS.observations, { probes: observationsOf(run) });
}

function openProbes(run: Run): Observations["probes"] {
  const open = run.state.progress.session;
  if (open?.step !== "analyse") return [];
  return transcriptOf(run.task, open.session_id)
    .exchanges.filter(({ call, result }) => call.name === "probe" && result.outcome === "ok")
    .flatMap(({ call, result }) => {
      const { inputs } = decodeArguments(call.arguments) as { inputs: unknown };
      return result.text.split("\n").map((line, at) => {
        const { returns, stdout, message, stderr } = outcomeIn(line);
        return {
          asked: JSON.stringify(Array.isArray(inputs) ? inputs[at] : inputs) ?? "",
          answered: textsIn([returns, stdout]).join("\n"),
          errors: textsIn([message, stderr]).map((text) => text.trim()),
        };
      });
    });
}

function outcomeIn(line: string): Record<string, unknown> {
  try {
    return JSON.parse(line.replace(/^\d+: /, ""));
  } catch {
    return {};
  }
}

/** The strings in a value, keys included. */
function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return Object.entries(value ?? {}).flatMap(([key, member]) => [key, ...textsIn(member)]);
}
