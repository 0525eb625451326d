import { z } from "zod";
import { InputDraft, type Outcome } from "../artifacts/cases.js";
import type { Observations } from "../artifacts/parity.js";
import { ServiceInput } from "../artifacts/service.js";
import { kindProblem, scriptObstacle } from "../checks/case-kinds.js";
import { compiledInputs } from "../checks/compiled-briefs.js";
import { draftDrivers, usesDrivers } from "../checks/drivers.js";
import { requestLines } from "../checks/service.js";
import { gateOf } from "../engine/sight.js";
import { type Snapshot, stationOf, type Transaction, takesAnyOriginal } from "../engine/snapshot.js";
import { transcriptOf } from "../engine/spending.js";
import { inputOf, inputProblem } from "../parity/drafts.js";
import { decodeArguments, defineTool, failed, ok, type Tool } from "../session/tool.js";
import { headAndTail } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { observedIn, withheldBodies } from "./service-probes.js";
import { textsIn, withheldFields } from "./shut-box.js";

const MAX_INPUTS = 80;
const MAX_ANSWER_CHARS = 6000;
const VALUES =
  'Values are JSON, or tagged: {"$undefined": true}, {"$number": "NaN"}, {"$float": 2}, {"$integer": "9007199254740993"}, ' +
  '{"$decimal": "1.50"}, {"$bytes": base64}, {"$tuple": []}, {"$date": iso}, {"$regex": source}, ' +
  '{"$object": fields}. A callback is {"$function": name}, with the name "first", "second", "upper", "ascending" or "descending", ' +
  'or a constant one: {"$function": {"returns": value}}.';

const SCRIPTS =
  'For callbacks, streams, subclasses, state, a command, or a tree of objects, give {"script": "…"} instead of `call`: a whole ' +
  "small program in the library's language that imports it by name and prints what you want to see. It runs in a fresh " +
  "process and folder, and may have `stdin`, `files` and `env`. `died_of` is the class of an error that it did not catch. " +
  "What a script prints earns no public name.";

const DRIVEN =
  'Each input has `argv`, for a run of a driver that the brief speaks of, or is {"script": "…"}: a whole small program in the ' +
  "library's language that uses it and prints what you want to see. Both may have `stdin` and `files`. What they print earns no public name.";

/** None where the original cannot be run. */
export function probingTools(view: Snapshot): Tool[] {
  const { setup } = view.original;
  if (!setup) return [];
  const isDriven = usesDrivers(view);
  const { service } = view.config.original;
  const compiled = compiledInputs(view);
  const how = service
    ? requestLines(service).join(" ")
    : isDriven
      ? DRIVEN
      : setup.command
        ? "Each input has `argv`, and may have `stdin` and `files`."
        : compiled
          ? `${compiled.join(" ")} A script may have \`stdin\` and \`files\`. What it prints earns no public name.`
          : `Each input has \`call\`. ${VALUES}${scriptObstacle(view) ? "" : ` ${SCRIPTS}`}`;
  const input: z.ZodType<InputDraft> = service ? ServiceInput : InputDraft.omit({ requests: true });
  const shape = { inputs: z.array(input).min(1).max(MAX_INPUTS) };
  return [
    defineTool(
      "probe",
      "Run the original on several inputs, and see what each gives. " +
        `Each result is cut at ${MAX_ANSWER_CHARS} characters, so spread a long one over several inputs. ${how}`,
      shape,
      async ({ inputs }) => {
        const faults = inputs.flatMap(
          (draft, at) =>
            (
              inputProblem(draft) ?? (isDriven && draft.script ? undefined : kindProblem(view, inputOf(draft)))
            )?.replace(/^/, `${at + 1}: `) ?? [],
        );
        if (faults.length > 0) return failed(faults.join("\n"));
        const outcomes = await view.original.answer(inputs.map(inputOf), draftDrivers(view));
        return ok(outcomes.map((outcome, at) => `${at + 1}: ${shown(view, outcome)}`).join("\n"));
      },
    ),
  ];
}

function shown(view: Snapshot, outcome: Outcome): string {
  return headAndTail(JSON.stringify(openPart(view, outcome)), MAX_ANSWER_CHARS).replaceAll("\n", " ");
}

/** A black box stays shut, even if the program can be made to print its own code. */
function openPart(view: Snapshot, outcome: Outcome): unknown {
  if (view.config.original.evidence !== "black-box" || !takesAnyOriginal(view.state)) return outcome;
  const gate = gateOf(view);
  if (!("responses" in outcome)) return withheldFields(outcome, gate);
  return withheldBodies(outcome, (value) => gate.text(textsIn(value).join("\n")));
}

/** What roles have seen the original give, in earlier sessions and in the open one. */
export function observationsOf(view: Snapshot): Observations["probes"] {
  const { lane } = view;
  const isInSight = (id: string | undefined) =>
    !id || !lane?.sight || id === lane.unit_id || Object.hasOwn(lane.sight.specs, id);
  return [
    ...(view.find(REFS.observations)?.probes ?? []).filter(({ unit_id }) => isInSight(unit_id)),
    ...openProbes(view),
  ];
}

/** Keeps the open session's probes for the sessions after it. */
export function keepProbes(tx: Transaction): void {
  const probes = openProbes(tx);
  if (probes.length > 0)
    tx.put(REFS.observations, { probes: [...(tx.find(REFS.observations)?.probes ?? []), ...probes] });
}

function openProbes(view: Snapshot): Observations["probes"] {
  const open = stationOf(view).session;
  // A driver can print any name, a private one too.
  if (open?.step !== "analyse" || usesDrivers(view)) return [];
  return transcriptOf(view.task, open.session_id)
    .exchanges.filter(({ call, result }) => call.name === "probe" && result.outcome === "ok")
    .flatMap(({ call, result }) => {
      const { inputs } = decodeArguments(call.arguments) as { inputs: unknown };
      return result.text.split("\n").flatMap((line, at) => {
        const { returns, stdout, message, stderr, died_of, responses } = outcomeIn(line);
        const served = observedIn(responses);
        // Only a script has this field, and a script can print any name, a private one too.
        if (died_of !== undefined) return [];
        return {
          unit_id: open.unit_id ?? undefined,
          asked: JSON.stringify(Array.isArray(inputs) ? inputs[at] : inputs) ?? "",
          answered: textsIn([returns, stdout, served.given]).join("\n"),
          errors: textsIn([message, stderr, served.errors]).map((text) => text.trim()),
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
