import { basename, delimiter, dirname } from "node:path";
import { readText } from "../source/read.js";
import { UserError } from "../support/errors.js";
import { expandPath, realPath } from "../support/paths.js";

const VARIABLE = "CLEAN_ROOM_PRIVATE_IDENTIFIER_DENYLIST";
const MAX_FILE_BYTES = 1_000_000;
const MAX_TERMS = 20_000;
const MAX_TERM_LENGTH = 512;

const TOO_LARGE = `is over the limit of ${MAX_FILE_BYTES.toLocaleString("en-US")} bytes`;
const FAULTS: Record<string, string> = {
  "file-byte-limit": TOO_LARGE,
  "binary-file": "is not text",
  "special-file": "is not a regular file",
  "read-error:ENOENT": "does not exist",
  "read-error:EACCES": "may not be read by you",
};

/**
 * The user's private terms, each once, and the real paths of the files that hold them. A file that cannot be used
 * throws, since to go on would let its terms through. No error quotes a term.
 */
export function readDenylist(env: NodeJS.ProcessEnv): { terms: string[]; files: string[] } {
  const typed = (env[VARIABLE] ?? "").split(delimiter).map((path) => path.trim());
  const files = [...new Set(typed.filter(Boolean).map((path) => realPath(expandPath(path))))];
  const terms = new Set<string>();
  for (const file of files) {
    for (const [at, line] of linesOf(file).entries()) {
      const term = line.trim();
      if (term === "" || term.startsWith("#")) continue;
      if ([...term].length > MAX_TERM_LENGTH) {
        const fault = `has a term over the limit of ${MAX_TERM_LENGTH} characters on line ${at + 1}`;
        throw unusable(file, fault, "Write one term a line");
      }
      if (terms.add(term).size > MAX_TERMS) {
        const fault = `takes the denylist over the limit of ${MAX_TERMS.toLocaleString("en-US")} terms`;
        throw unusable(file, fault, "Remove some terms");
      }
    }
  }
  return { terms: [...terms], files };
}

function linesOf(file: string): string[] {
  const reading = readText({ root_id: "denylist", path: dirname(file) }, basename(file));
  if ("text" in reading && reading.bytes <= MAX_FILE_BYTES) return reading.text.split(/\r\n?|\n/);
  const fault = "text" in reading ? TOO_LARGE : (FAULTS[reading.reason] ?? `cannot be read (${reading.reason})`);
  throw unusable(
    file,
    fault,
    fault === TOO_LARGE ? "Split it into several files" : "Name a text file that you can read",
  );
}

function unusable(file: string, fault: string, remedy: string): UserError {
  return new UserError("DENYLIST_UNUSABLE", `The denylist file ${JSON.stringify(file)} ${fault}.`, {
    remedy: `${remedy}, or take it out of ${VARIABLE}.`,
  });
}
