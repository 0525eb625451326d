import { ProgramInput } from "../artifacts/cases.js";
import { LABELS, readCaseLines } from "./case-lines.js";

export interface CompareCase {
  /** In the cases file. */
  line: number;
  name?: string;
  input: ProgramInput;
}

const FORMAT = {
  schema: ProgramInput.partial().extend(LABELS),
  advice: 'Write one JSON object on each line, such as {"argv": ["--upper"], "stdin": "text\\n"}.',
};

/** Throws a UserError at the first bad line, and for a file without cases. */
export async function readCases(file: string): Promise<CompareCase[]> {
  return (await readCaseLines(file, FORMAT)).map(({ line, value: { id, name = id, argv = [], ...rest } }) => ({
    line,
    name: name?.toString(),
    input: { argv, ...rest },
  }));
}
