import type { CaseDraft, CaseInput, InputDraft, Outcome } from "../artifacts/cases.js";
import { namesInScript } from "./script-text.js";
import { describeRequest, namesInRequests, responsesProblem, sequenceProblem } from "./service/requests.js";
import { valueProblem } from "./values.js";

/** What keeps a flat draft from being one input. */
export function inputProblem(draft: InputDraft): string | undefined {
  if (draft.requests) return sequenceProblem(draft);
  const { before, call, args, options, argv, script, stdin, files, env } = draft;
  if ([call, argv, script].filter((kind) => kind !== undefined).length !== 1) {
    return script === undefined
      ? "Give either `call`, for a library, or `argv`, for a program."
      : "A `script` stands alone, without `call` or `argv`.";
  }
  if (call === undefined && (before || args || options))
    return `\`before\`, \`args\` and \`options\` go with \`call\`, not with \`${argv ? "argv" : "script"}\`.`;
  if (call !== undefined && (stdin !== undefined || files))
    return "`stdin` and `files` go with `argv` or `script`, not with `call`.";
  if (call !== undefined && env) return "`env` goes with `argv` or `script`, not with `call`.";
  return valueProblem(
    [...(before ?? []), { args, options }].map((made) => [made.args, Object.values(made.options ?? {})]),
  );
}

export function caseProblem(draft: CaseDraft): string | undefined {
  if (draft.requests || draft.responses) return responsesProblem(draft) ?? inputProblem(draft);
  const results = [draft.returns, draft.raises, draft.stdout].filter((result) => result !== undefined);
  const isRun = draft.argv || draft.script;
  if (isRun && (draft.stdout === undefined || results.length > 1))
    return `A ${draft.argv ? "program" : "script"}'s case expects \`stdout\`.`;
  if (!isRun && (results.length !== 1 || draft.stdout !== undefined)) return "Expect either `returns` or `raises`.";
  if (draft.died_of && !draft.script) return "`died_of` goes with `script`.";
  return inputProblem(draft) ?? valueProblem(draft.returns ?? null);
}

export function inputOf(draft: InputDraft): CaseInput {
  if (draft.requests) return { requests: draft.requests };
  const { before = [], call = "", args, options, on, read, argv, script, stdin, files, env } = draft;
  if (script !== undefined) return withoutUnset({ script, stdin, files, env });
  if (argv) return withoutUnset({ argv, stdin, files, env });
  return { calls: [...before, withoutUnset({ call, args, options, on, read })] };
}

export function expectationOf(draft: CaseDraft): Outcome {
  if (draft.responses) return { responses: draft.responses };
  const { script, returns, raises, stdout, died_of = null, exit_code = died_of ? 1 : 0, files_after } = draft;
  if (stdout !== undefined) return withoutUnset({ exit_code, stdout, files: files_after, ...(script && { died_of }) });
  return raises ? { raises } : { returns };
}

/** The names that an input spells: what it calls, its options and its flags. */
export function namesIn(input: CaseInput): string[] {
  if ("requests" in input) return namesInRequests(input);
  if ("script" in input) return namesInScript(input.script);
  if ("argv" in input) return input.argv.map((word) => word.replace(/=.*/s, ""));
  return input.calls.flatMap(({ call, options = {} }) => [call, ...call.split("."), ...Object.keys(options)]);
}

/**
 * Tests whether an input's options follow as many arguments as they do in some example. Node passes options as one more
 * argument and Python by name, so after fewer or more the two would be given different calls.
 */
export function placesOptionsLike(examples: CaseInput[]): (input: CaseInput) => boolean {
  const placesIn = (input: CaseInput) =>
    "calls" in input
      ? input.calls.filter(({ options }) => options).map(({ call, args = [] }) => `${args.length} ${call}`)
      : [];
  const known = new Set(examples.flatMap(placesIn));
  return (input) => placesIn(input).every((place) => known.has(place));
}

/** Tells inputs apart. The order of keys counts, since code can see it. */
export function keyOf(input: CaseInput): string {
  if ("requests" in input) return input.requests.map(describeRequest).join("\n");
  if (!("calls" in input)) {
    const { stdin = "", files = {}, env } = input;
    return JSON.stringify(["argv" in input ? input.argv : input.script, stdin, files, ...(env ? [env] : [])]);
  }
  return JSON.stringify(input.calls.map(({ call, args = [], options, on, read }) => [call, args, options, on, read]));
}

function withoutUnset<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;
}
