import { ErrorKind } from "../../artifacts/cases.js";
import type { Mapping } from "../../artifacts/mapping.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { REFS } from "../../task/layout.js";
import { README_SECTION } from "./expected.js";
import { lacksErrorKinds } from "./mapping-checks.js";
import { customsOf, isPort, mappingOf, takesCalls } from "./port.js";
import { FORMAT, LINT } from "./style.js";

const FOLLOWED =
  "Cases follow it: merged kinds of error count as equal, though a call must still fail where it is expected to. " +
  "Users are told how loose it is, so choose no more than the language needs.";

const TYPED =
  "Cases spell names as public_surface does, and reach them in any letter case, or as the mapping renames them. " +
  "A call that the parameters' types refuse counts as one that fails, so give parameters their proper types, and write no adapter.";

const ONLY_TYPED =
  "The new code has static types. Give each argument only the types that callers are meant to pass, and a fraction only where " +
  "one is meant. Any other value belongs only in a call that must raise. What the original makes of it otherwise is a non-goal.";

/** How calls reach a port in a language with static types. Undefined: it is none. */
export function typedCalls(view: Snapshot): string | undefined {
  const calls = customsOf(view)?.calls;
  return calls && `${TYPED} ${calls}`;
}

/** For those who write the spec and the inputs of such a port. */
export function typedInputs(view: Snapshot): string[] {
  return typedCalls(view) && takesCalls(view) ? [ONLY_TYPED] : [];
}

/** What every clean role of a port must know. Rust behind a C ABI is no port, and has only its checks. */
export function portSections(view: Snapshot): Record<string, string[]> {
  const { formatter, linter, manifests, tests } = customsOf(view) ?? {};
  const style = [
    ...(linter ? [`The controller adds the check ${LINT} (${linter.name}), which must find nothing.`] : []),
    ...(formatter ? [`It adds ${FORMAT} (${formatter.name}) too. A builder's format_file formats a file for it.`] : []),
  ];
  if (!isPort(view)) return { "Formatter and linter": style };
  const mapping = mappingOf(view);
  const lines = [
    `The specs speak as another language does. Keep their behaviour, behind the API that a native of ${view.goal.target_stack.language} would write.`,
    ...(mapping ? mappingLines(mapping) : []),
    `README.md must have ${README_SECTION}.`,
    ...(manifests && tests ? [`The package needs ${manifests.join(" or ")}, and tests as ${tests.words}.`] : []),
  ];
  return { "A port": [...lines, ...style] };
}

/** What the architect must know besides. */
export function mappingTask(view: Snapshot): string[] {
  if (!isPort(view)) return [];
  if (view.find(REFS.skeleton)?.mapping) return ["Keep it as it is. You may add renames for this unit's names."];
  const { options = ["struct"], absent = ["null"] } = customsOf(view) ?? {};
  const example: Mapping = {
    names: { rule: "...", renames: {} },
    errors: { rule: "...", merged: lacksErrorKinds(view) ? "all" : [] },
    options: { rule: "...", as: options[0] ?? "struct" },
    absent: { rule: "...", as: absent.slice(0, 1) },
  };
  return [
    `State it once, for all units, as the skeleton's \`mapping\`: ${JSON.stringify(example)}`,
    "Each rule is a sentence for users. List a rename, as the spec's name and the code's, only where more than letter case " +
      'and underscores change. "" is a package that is itself a function, and a rename to "" drops a namespace.',
    `options.as is ${options.join(" or ")}. absent.as lists the ways in which the API says that there is no value, of ${absent.join(", ")} (null stands for nil and None too).`,
    `errors.merged is "all", or lists the kinds that the code does not tell apart, of ${ErrorKind.options.join(", ")}.`,
    takesCalls(view) ? FOLLOWED : "It guides the API, and no case depends on it.",
  ];
}

function mappingLines({ names, errors, options, absent }: Mapping): string[] {
  const renames = Object.entries(names.renames).map(([from, to]) => `${JSON.stringify(from)} is ${JSON.stringify(to)}`);
  const merged = errors.merged === "all" ? "all" : errors.merged.map((kinds) => kinds.join(" = ")).join("; ");
  return [
    `Names: ${names.rule}${renames.length > 0 ? ` Renamed: ${renames.join(", ")}.` : ""}`,
    `Errors (kinds merged: ${merged || "none"}): ${errors.rule}`,
    `Options (${options.as}): ${options.rule}`,
    `Absent values (${absent.as.join(", ")}): ${absent.rule}`,
  ];
}

/** So that the examination does not undo what the analysts were told to leave out. */
export function portForDiagnosis(view: Snapshot): string[] {
  const advice =
    "A name that only serves the original's language needs no ticket: an allocator, a buffer's capacity, a user-data pointer, " +
    "the inside of a struct. Such a ticket would bend the port's API. Unless the goal asks for it, say in your summary that it stays out.";
  return isPort(view) ? [advice] : [];
}
