import type { CaseDraft, CaseInput, InputDraft, Outcome } from "../artifacts/cases.js";
import { valueProblem } from "./values.js";

/** What keeps a flat draft from being one input. */
export function inputProblem({ before, call, args, options, argv, stdin, files }: InputDraft): string | undefined {
  if ((call === undefined) === (argv === undefined))
    return "Give either `call`, for a library, or `argv`, for a program.";
  if (argv && (before || args || options)) return "`before`, `args` and `options` go with `call`, not with `argv`.";
  if (!argv && (stdin !== undefined || files)) return "`stdin` and `files` go with `argv`, not with `call`.";
  return valueProblem(
    [...(before ?? []), { args, options }].map((made) => [made.args, Object.values(made.options ?? {})]),
  );
}

export function caseProblem(draft: CaseDraft): string | undefined {
  const results = [draft.returns, draft.raises, draft.stdout].filter((result) => result !== undefined);
  if (draft.argv && (draft.stdout === undefined || results.length > 1)) return "A program's case expects `stdout`.";
  if (!draft.argv && (results.length !== 1 || draft.stdout !== undefined))
    return "Expect either `returns` or `raises`.";
  return inputProblem(draft) ?? valueProblem(draft.returns ?? null);
}

export function inputOf({
  before = [],
  call = "",
  args,
  options,
  on,
  read,
  argv,
  stdin,
  files,
}: InputDraft): CaseInput {
  return withoutUnset(
    argv ? { argv, stdin, files } : { calls: [...before, withoutUnset({ call, args, options, on, read })] },
  );
}

export function expectationOf({ returns, raises, stdout, exit_code = 0, files_after }: CaseDraft): Outcome {
  if (stdout !== undefined) return withoutUnset({ exit_code, stdout, files: files_after });
  return raises ? { raises } : { returns };
}

/** The names that an input spells: what it calls, its options and its flags. */
export function namesIn(input: CaseInput): string[] {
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
  if ("argv" in input) return JSON.stringify([input.argv, input.stdin ?? "", input.files ?? {}]);
  return JSON.stringify(input.calls.map(({ call, args = [], options, on, read }) => [call, args, options, on, read]));
}

function withoutUnset<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== undefined)) as T;
}
