import { lstatSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Outcome, ProgramInput } from "../artifacts/cases.js";
import { RelativePath } from "../artifacts/common.js";
import { systemCode } from "../support/errors.js";
import { removeTree } from "../support/remove-tree.js";
import { hasRealFolders, readRegularFile } from "../wall/safe-files.js";
import { INSIDE } from "../wall/sandbox/layout.js";
import { readCaseFolder, replaceBytes, textOf, writeCaseFolder } from "./case-folder.js";
import { CASE_SECONDS, caseScript, driverScript, MAX_OUTPUT_BYTES } from "./program-script.js";
import type { Subject } from "./subject.js";

/** A shell reports a signal as 128 plus its number. These numbers are the same on Linux and macOS. */
const CRASHES: Record<string, string> = {
  132: "SIGILL",
  134: "SIGABRT",
  136: "SIGFPE",
  137: "SIGKILL",
  139: "SIGSEGV",
};
/** What a working folder's absolute path reads as in results, so that equal programs agree wherever they ran. */
const NEUTRAL_FOLDER = "/work/case";
const LAYOUT_FAULTS = ["EEXIST", "ENOTDIR", "EISDIR", "ENAMETOOLONG"];

/** One outcome per input, in order, from one start of the sandbox. Each case has a fresh working folder. */
export async function runProgramCases(subject: Subject, command: string[], inputs: ProgramInput[]): Promise<Outcome[]> {
  if (inputs.length === 0) return [];
  const top = mkdtempSync(join(subject.scratch, ".cases-"));
  const folder = basename(top);
  try {
    const ready = new Map(inputs.flatMap((input, at) => (layOut(join(top, `${at}`), input) ? [[at, input.argv]] : [])));
    writeFileSync(join(top, "case.sh"), caseScript(MAX_OUTPUT_BYTES));
    writeFileSync(join(top, "run.sh"), driverScript(folder, command, [...ready]));
    const { timedOut } = await subject.execute(["/bin/sh", `${folder}/run.sh`]);
    const isMissing = readResult(subject.scratch, `${folder}/missing`) !== undefined;
    return inputs.map((_, at) => {
      if (isMissing) return { no_answer: "the program was not found" };
      if (!ready.has(at)) return { no_answer: "the case's files cannot be made: a path collides or is too long" };
      const outcome = outcomeOf(subject.scratch, folder, at);
      return outcome ?? { no_answer: timedOut ? "the time for all cases ran out" : "the run ended without a result" };
    });
  } finally {
    removeTree(top);
  }
}

function layOut(place: string, { files, stdin = "" }: ProgramInput): boolean {
  try {
    writeCaseFolder(join(place, "case"), files);
  } catch (error) {
    if (LAYOUT_FAULTS.includes(systemCode(error) ?? "")) return false;
    throw error;
  }
  writeFileSync(join(place, "stdin"), stdin);
  return true;
}

function outcomeOf(scratch: string, folder: string, at: number): Outcome | undefined {
  const place = `${folder}/${at}`;
  const [stdout, stderr, status, ended, late] = ["stdout", "stderr", "status", "ended", "late"].map((name) => {
    return readResult(scratch, `${place}/${name}`);
  });
  if ([stdout, stderr].some((bytes) => bytes && bytes.length > MAX_OUTPUT_BYTES)) {
    return { no_answer: `the program wrote more than ${MAX_OUTPUT_BYTES / 1e6} MB` };
  }
  if (late && !ended) return { no_answer: `the program did not end within ${CASE_SECONDS} s` };
  const code = /^(\d{1,3})\n$/.exec(status?.toString() ?? "")?.[1];
  const root = readResult(scratch, `${folder}/root`)?.toString();
  if (!ended || !stdout || !stderr || !code || !root) return undefined;
  if (CRASHES[code]) return { no_answer: `the program was ended by ${CRASHES[code]}` };
  if (code === "127" && /not found|No such file/.test(`${stderr}`)) return { no_answer: "the program was not found" };

  const files = readCaseFolder(join(scratch, place, "case"), MAX_OUTPUT_BYTES);
  if (!files) return { no_answer: "the program left files that are too many, too large or unreadable" };
  const neutral = (bytes: Buffer) => {
    return textOf(replaceBytes(replaceBytes(bytes, `${root}/${place}/case`, NEUTRAL_FOLDER), root, INSIDE.code));
  };
  const named = [...files].filter(([path]) => RelativePath.safeParse(path).success);
  return {
    exit_code: Number(code),
    stdout: neutral(stdout),
    stderr: neutral(stderr),
    files: Object.fromEntries(named.map(([path, bytes]) => [path, neutral(bytes)])),
  };
}

/** The program could have put anything in a result's place: a link, a pipe, a huge file. */
function readResult(scratch: string, path: string): Buffer | undefined {
  try {
    const isSound = hasRealFolders(scratch, path) && lstatSync(join(scratch, path)).size <= MAX_OUTPUT_BYTES + 1;
    return isSound ? readRegularFile(join(scratch, path)) : undefined;
  } catch {
    return undefined;
  }
}
