import { chmodSync, lstatSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Outcome, Surroundings } from "../artifacts/cases.js";
import { systemCode } from "../support/errors.js";
import { removeTree } from "../support/remove-tree.js";
import { hasRealFolders, readRegularFile } from "../wall/safe-files.js";
import { INSIDE } from "../wall/sandbox/layout.js";
import { bytesOf, exactTextOf, replaceBytes, textOf, writeCaseFolder } from "./case-folder.js";
import { everythingIn, filesIn } from "./program-outcome.js";
import { caseScript, envScript, MAX_OUTPUT_BYTES, type Patience } from "./program-script.js";
import type { Subject } from "./subject.js";

/** A shell reports a signal as 128 plus its number. These numbers are the same on Linux and macOS. */
const CRASHES: Record<string, string> = {
  132: "SIGILL",
  134: "SIGABRT",
  136: "SIGFPE",
  137: "SIGKILL",
  139: "SIGSEGV",
};
/** What the folder of a case's results reads as, so that equal programs agree wherever they ran. */
const NEUTRAL_PLACE = "/work";
const NEUTRAL_LIBRARY = "/work/library";
export const ALL_TIME_RAN_OUT = "the time for all cases ran out";
const LAYOUT_FAULTS = ["EEXIST", "ENOTDIR", "EISDIR", "ENAMETOOLONG"];

/**
 * Shell code that runs cases from the scratch. `folder` has a folder for each, named by its number, with `stdin`, `env`
 * and the working folder `case`. The code adds `stdout`, `stderr`, `status` and `ended`, or `late`, or a `refusal`.
 * A dying script adds `died_of`, and one whose leaks count `leaks`. In `folder` itself, `root` is the scratch's path, `library` is the library's, and a
 * `refusal` holds for all.
 */
export type Driver<T> = (folder: string, cases: [number, T][]) => string;

/** One outcome per input, in order, from one start of the sandbox. Each case has a fresh working folder. */
export async function runBatch<T extends Surroundings>(
  subject: Subject,
  inputs: T[],
  patience: Patience,
  driver: Driver<T>,
): Promise<Outcome[]> {
  if (inputs.length === 0) return [];
  const { scratch, thorough } = subject;
  const top = mkdtempSync(join(scratch, ".cases-"));
  const folder = basename(top);
  try {
    const ready = new Map([...inputs.entries()].filter(([at, input]) => layOut(join(top, `${at}`), input, subject)));
    writeFileSync(join(top, "case.sh"), caseScript(MAX_OUTPUT_BYTES));
    writeFileSync(join(top, "run.sh"), `${thorough ? "umask 022\n" : ""}${driver(folder, [...ready])}`);
    const { timedOut } = await subject.execute(["/bin/sh", `${folder}/run.sh`]);
    const refusal = refusalIn(scratch, folder);
    return inputs.map((_, at) => {
      if (refusal) return refusal;
      if (!ready.has(at)) return { no_answer: "the case's files cannot be made: a path collides or is too long" };
      const outcome = refusalIn(scratch, `${folder}/${at}`) ?? outcomeOf(subject, folder, at, patience);
      return outcome ?? { no_answer: timedOut ? ALL_TIME_RAN_OUT : "the run ended without a result" };
    });
  } finally {
    removeTree(top);
  }
}

function layOut(place: string, { files, stdin = "", env }: Surroundings, { thorough }: Subject): boolean {
  const folder = join(place, "case");
  try {
    writeCaseFolder(folder, files);
  } catch (error) {
    if (LAYOUT_FAULTS.includes(systemCode(error) ?? "")) return false;
    throw error;
  }
  if (thorough) fixModes(folder);
  writeFileSync(join(place, "stdin"), bytesOf(stdin));
  writeFileSync(join(place, "env"), envScript(env));
  return true;
}

/** Modes are part of the outcome, so they must not follow the user's umask. */
function fixModes(folder: string): void {
  chmodSync(folder, 0o755);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) fixModes(join(folder, entry.name));
    else chmodSync(join(folder, entry.name), 0o644);
  }
}

function refusalIn(scratch: string, folder: string): Outcome | undefined {
  const reason = readResult(scratch, `${folder}/refusal`);
  return reason && { no_answer: reason.toString().slice(0, 1000) };
}

function outcomeOf(
  { scratch, thorough }: Subject,
  folder: string,
  at: number,
  patience: Patience,
): Outcome | undefined {
  const place = `${folder}/${at}`;
  const [stdout, stderr, status, ended, late, diedOf] = ["stdout", "stderr", "status", "ended", "late", "died_of"].map(
    (name) => readResult(scratch, `${place}/${name}`),
  );
  if ([stdout, stderr].some((bytes) => bytes && bytes.length > MAX_OUTPUT_BYTES)) {
    return { no_answer: `the program wrote more than ${MAX_OUTPUT_BYTES / 1e6} MB` };
  }
  if (late && !ended) {
    const cpu = patience.cpuSeconds ? `, or ${patience.cpuSeconds} s of processor time` : "";
    return { no_answer: `the program did not end within ${patience.seconds} s${cpu}` };
  }
  const code = /^(\d{1,3})\n$/.exec(status?.toString() ?? "")?.[1];
  const [root, library] = ["root", "library"].map((name) => readResult(scratch, `${folder}/${name}`)?.toString());
  if (!ended || !stdout || !stderr || !code || !root) return undefined;
  if (CRASHES[code] && !patience.keepsCrashes) return { no_answer: `the program was ended by ${CRASHES[code]}` };
  if (code === "127" && /not found|No such file/.test(`${stderr}`)) return { no_answer: "the program was not found" };

  const neutral = (bytes: Buffer) => {
    const placed = replaceBytes(bytes, `${root}/${place}/`, `${NEUTRAL_PLACE}/`);
    return replaceBytes(library ? replaceBytes(placed, library, NEUTRAL_LIBRARY) : placed, root, INSIDE.code);
  };
  const leaks = readResult(scratch, `${place}/leaks`);
  const left = (thorough ? everythingIn : filesIn)(join(scratch, place, "case"), neutral);
  if (!left) return { no_answer: "the program left files that are too many, too large or unreadable" };
  const text = (bytes: Buffer) => (thorough ? exactTextOf : textOf)(neutral(bytes));
  return {
    exit_code: Number(code),
    stdout: text(stdout),
    stderr: text(stderr),
    ...left,
    ...(diedOf && { died_of: diedOf.toString().slice(0, 200) }),
    ...(leaks && { leaks: `${leaks}` !== "0" }),
  };
}

/** The program could have put anything in a result's place: a link, a pipe, a huge file. */
export function readResult(scratch: string, path: string): Buffer | undefined {
  try {
    const size = lstatSync(join(scratch, path), { throwIfNoEntry: false })?.size;
    const isSound = size !== undefined && size <= MAX_OUTPUT_BYTES + 1 && hasRealFolders(scratch, path);
    return isSound ? readRegularFile(join(scratch, path)) : undefined;
  } catch {
    return undefined;
  }
}
