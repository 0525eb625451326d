import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { MAX_ARTIFACT_BYTES, parseWith } from "../artifacts/problems.js";
import { decodeText } from "../support/encoding.js";
import { messageOf, systemCode, UserError } from "../support/errors.js";
import { expandPath } from "../support/paths.js";

const Label = z.union([z.string(), z.number()]).optional();
/** What a case may be called in a report. */
export const LABELS = { id: Label, name: Label };
const READ_FAULTS: Record<string, string> = { ENOENT: "does not exist", EISDIR: "is a folder" };

/** How one command's cases are written. */
export interface CaseFormat<T> {
  schema: z.ZodType<T>;
  /** The remedy for a bad case. */
  advice: string;
}

/** Reads JSON Lines. Throws a UserError at the first bad line, and for a file without cases. */
export async function readCaseLines<T>(file: string, format: CaseFormat<T>): Promise<{ line: number; value: T }[]> {
  const lines = (await readText(file)).split(/\r\n?|\n/).map((text, at) => ({ line: at + 1, text: text.trim() }));
  const cases = lines.filter(({ text }) => text);
  if (cases.length === 0) throw badCases(`${file} holds no cases.`, format.advice);
  return cases.map(({ line, text }) => ({ line, value: parseCase(`${file}, line ${line}`, text, format) }));
}

export function parseCase<T>(place: string, text: string, { schema, advice }: CaseFormat<T>): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw badCases(`${place}: this is not a whole JSON value (${messageOf(error)}).`, advice);
  }
  const parsed = parseWith(schema, value);
  if (parsed.ok) return parsed.value;
  const fault = `${parsed.problems[0]?.path}: ${parsed.problems[0]?.message}`.replace(/[.?]$/, "");
  throw badCases(`${place}: ${fault}.`, advice);
}

export function badCases(message: string, remedy: string): UserError {
  return new UserError("BAD_CASES", message, { remedy });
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
