import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { ProgramInput } from "../artifacts/cases.js";
import { MAX_ARTIFACT_BYTES, parseWith } from "../artifacts/problems.js";
import { decodeText } from "../support/encoding.js";
import { messageOf, systemCode, UserError } from "../support/errors.js";
import { expandPath } from "../support/paths.js";

export interface CompareCase {
  /** In the cases file. */
  line: number;
  name?: string;
  input: ProgramInput;
}

const Label = z.union([z.string(), z.number()]).optional();
const CaseLine = ProgramInput.partial().extend({ id: Label, name: Label });
const FORMAT = 'Write one JSON object on each line, such as {"argv": ["--upper"], "stdin": "text\\n"}.';
const READ_FAULTS: Record<string, string> = { ENOENT: "does not exist", EISDIR: "is a folder" };

/** Throws a UserError at the first bad line, and for a file without cases. */
export async function readCases(file: string): Promise<CompareCase[]> {
  const lines = (await readText(file)).split(/\r\n?|\n/);
  const cases = lines.flatMap((text, at) => (text.trim() ? [parseCase(file, at + 1, text.trim())] : []));
  if (cases.length === 0) throw badCases(`${file} holds no cases.`);
  return cases;
}

async function readText(file: string): Promise<string> {
  const remedy = "Check that --cases names the file you mean.";
  const bytes = await buffer(createReadStream(expandPath(file), { end: MAX_ARTIFACT_BYTES })).catch((error) => {
    throw badCases(
      `${file} ${READ_FAULTS[systemCode(error) ?? ""] ?? `cannot be read (${messageOf(error)})`}.`,
      remedy,
    );
  });
  if (bytes.length > MAX_ARTIFACT_BYTES) {
    throw badCases(`${file} is over the limit of ${MAX_ARTIFACT_BYTES / 1e6} MB.`, "Split it into smaller files.");
  }
  const decoded = decodeText(bytes);
  if (!decoded) throw badCases(`${file} is not text.`, remedy);
  return decoded.text;
}

function parseCase(file: string, line: number, text: string): CompareCase {
  const bad = (fault: string) => badCases(`${file}, line ${line}: ${fault}.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw bad(`this is not a whole JSON value (${messageOf(error)})`);
  }
  const parsed = parseWith(CaseLine, value);
  if (!parsed.ok) throw bad(`${parsed.problems[0]?.path}: ${parsed.problems[0]?.message}`.replace(/[.?]$/, ""));
  const { id, name = id, argv = [], ...rest } = parsed.value;
  return { line, name: name?.toString(), input: { argv, ...rest } };
}

function badCases(message: string, remedy = FORMAT): UserError {
  return new UserError("BAD_CASES", message, { remedy });
}
