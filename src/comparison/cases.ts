import { z } from "zod";
import { type CaseInput, InputDraft, LibraryInput } from "../artifacts/cases.js";
import { LABELS, parseCase, readCaseLines } from "../parity/case-lines.js";
import { inputOf, inputProblem } from "../parity/drafts.js";
import type { Origin } from "./report.js";

export interface TreeCase {
  origin: Origin;
  input: CaseInput;
}

export const CASE_FORMS =
  'Write one JSON object on each line: {"call": "parse", "args": ["a=1"]}, {"calls": […]}, {"script": "…"} or ' +
  '{"argv": ["-n"]}. Leave out results: the original supplies them.';
const KINDS = ["call", "calls", "script", "argv"] as const;

const CaseLine = InputDraft.omit({ before: true })
  .extend({ calls: LibraryInput.shape.calls.optional(), ...LABELS })
  .transform(({ id, name = id, ...fields }, context) => {
    const { calls = [], ...given } = fields;
    const kinds = KINDS.filter((kind) => fields[kind] !== undefined);
    // As for `compare`, a program's case may have input and no arguments.
    const isProgram = kinds.length === 0 && (given.stdin !== undefined || given.files);
    const before = calls.length > 0 ? { before: calls.slice(0, -1), ...calls.at(-1) } : {};
    const draft = { ...given, ...before, ...(isProgram && { argv: [] }) };
    const message =
      (kinds.length !== 1 && !isProgram && "give one of `call`, `calls`, `script` and `argv`") ||
      (calls.length > 0 &&
        Object.keys(given).length > 0 &&
        `\`${Object.keys(given)[0]}\` does not go with \`calls\``) ||
      inputProblem(draft) ||
      positionProblem(inputOf(draft));
    if (!message) return { name: name?.toString(), input: inputOf(draft) };
    context.issues.push({ code: "custom", message, input: fields });
    return z.NEVER;
  });
const FORMAT = { schema: CaseLine, advice: CASE_FORMS };

/** The cases of a file, and then those that were typed. Throws a UserError at the first bad one. */
export async function readTreeCases(file: string | undefined, typed: string[]): Promise<TreeCase[]> {
  const lines = file === undefined ? [] : await readCaseLines(file, FORMAT);
  return [
    ...lines.map(({ line, value: { name, input } }): TreeCase => ({ origin: { from: "cases", line, name }, input })),
    ...typed.map((text, at): TreeCase => {
      const { name, input } = parseCase(`--case ${at + 1}`, text, FORMAT);
      return { origin: { from: "case", line: at + 1, name }, input };
    }),
  ];
}

/** The JSON that reads back as `input`, in ASCII, so that no terminal or clipboard changes it. */
export function caseText(input: CaseInput): string {
  const flat = "calls" in input && input.calls.length === 1 ? input.calls[0] : input;
  return JSON.stringify(flat).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function positionProblem(input: CaseInput): string | undefined {
  const ahead = "calls" in input ? input.calls.find(({ on = -1 }, at) => on >= at) : undefined;
  return ahead && `\`on\` is ${ahead.on}, which is the position of no earlier call. The first has 0`;
}
