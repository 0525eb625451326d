import type { z } from "zod";
import { type CaseInput, InputDraft, LibraryInput } from "../artifacts/cases.js";
import { LABELS, parseCase, readCaseLines } from "../parity/case-lines.js";
import { inputOf, inputProblem } from "../parity/drafts.js";
import type { Origin } from "./report.js";

export interface TreeCase {
  origin: Origin;
  input: CaseInput;
}

const CASE_FORMS =
  'Write one JSON object on each line: {"call": "parse", "args": ["a=1"]}, {"calls": […]}, {"script": "…"} or ' +
  '{"argv": ["-n"]}, or for a service {"requests": [{"path": "/a"}]}. Leave out results: the original supplies them.';
const KINDS = ["call", "script", "argv", "requests"] as const;

const Fields = InputDraft.omit({ before: true }).extend({ calls: LibraryInput.shape.calls.optional(), ...LABELS });
type Fields = z.infer<typeof Fields>;
const CaseLine = Fields.superRefine((fields, context) => {
  const message = problemOf(fields);
  if (message) context.addIssue({ code: "custom", message });
});
const FORMAT = { schema: CaseLine, advice: CASE_FORMS };

/** The cases of a file, and then those that were typed. Throws a UserError at the first bad one. */
export async function readTreeCases(file: string | undefined, typed: string[]): Promise<TreeCase[]> {
  const lines = file === undefined ? [] : await readCaseLines(file, FORMAT);
  return [
    ...lines.map(({ line, value }) => caseOf("cases", line, value)),
    ...typed.map((text, at) => caseOf("case", at + 1, parseCase(`--case ${at + 1}`, text, FORMAT))),
  ];
}

function caseOf(from: Origin["from"], line: number, fields: Fields): TreeCase {
  return { origin: { from, line, name: (fields.name ?? fields.id)?.toString() }, input: inputOf(draftOf(fields)) };
}

/** As for `compare`, a program's case may have input and no arguments. */
function draftOf({ id: _, name: __, calls, ...given }: Fields): InputDraft {
  if (calls) return { before: calls.slice(0, -1), ...calls.at(-1) };
  const isBare = KINDS.every((kind) => !(kind in given)) && (given.stdin !== undefined || given.files);
  return isBare ? { ...given, argv: [] } : given;
}

function problemOf(fields: Fields): string | undefined {
  const draft = draftOf(fields);
  const stray = fields.calls && Object.keys(fields).find((key) => key !== "calls" && !(key in LABELS));
  if (stray) return `\`${stray}\` does not go with \`calls\``;
  if (KINDS.filter((kind) => kind in draft).length !== 1)
    return "give one of `call`, `calls`, `script` and `argv`, or for a service `requests`";
  return inputProblem(draft) ?? positionProblem(inputOf(draft));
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
