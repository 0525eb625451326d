import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, systemCode, UserError } from "../support/errors.js";
import { removeTree } from "../support/remove-tree.js";
import { readRegularFile } from "../wall/safe-files.js";
import { descendants, kill } from "../wall/sandbox/processes.js";
import { type Entry, readEntries } from "./case-entries.js";
import { bytesOf, writeCaseFolder } from "./case-folder.js";
import type { CompareCase } from "./compare-cases.js";
import { type CommandLine, checkStarted, shellArgv } from "./compare-command.js";
import { caseScript, envScript } from "./program-script.js";

export type Run =
  { exitCode: number; stdout: Buffer; stderr: Buffer; entries: Map<string, Entry> } | { noAnswer: string };

export interface RunSettings {
  /** A folder to make for the run, and to remove after it. */
  place: string;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

const MAX_BYTES = 16_000_000;

/** Runs a command on the host: in a fresh folder if the case has `files`, else where the user stands. */
export async function runOnHost(command: CommandLine, testCase: CompareCase, settings: RunSettings): Promise<Run> {
  const { place, timeoutSeconds } = settings;
  const { argv, stdin = "", files, env } = testCase.input;
  const folder = files ? join(place, "case") : process.cwd();
  try {
    mkdirSync(place);
    writeFileSync(join(place, "stdin"), bytesOf(stdin));
    writeFileSync(join(place, "env"), envScript(env));
    if (files) writeCaseFolder(folder, files);
    const line = shellArgv(command, argv, files && { folder: process.cwd(), except: Object.keys(files) });
    const ended = await runToEnd(["-c", caseScript(MAX_BYTES), "sh", place, folder, ...line], settings);
    if (!ended) return { noAnswer: `did not end within ${timeoutSeconds} s` };

    const [stdout, stderr, status] = ["stdout", "stderr", "status"].map((name) => readRegularFile(join(place, name)));
    if (!stdout || !stderr || !status?.length) return { noAnswer: "ended without a result" };
    if (Math.max(stdout.length, stderr.length) > MAX_BYTES) return { noAnswer: `wrote over ${MAX_BYTES / 1e6} MB` };
    const exitCode = Number(status.toString());
    checkStarted(command, exitCode, stderr.toString());
    const left = files ? readEntries(folder, MAX_BYTES) : new Map();
    if (!left) return { noAnswer: "left files that are too many, too large or unreadable" };
    return { exitCode, stdout, stderr, entries: left };
  } catch (error) {
    if (!["E2BIG", "EEXIST", "ENOTDIR", "ENAMETOOLONG"].includes(systemCode(error) ?? "")) throw error;
    throw new UserError("BAD_CASES", `The case on line ${testCase.line} cannot be set up (${messageOf(error)}).`, {
      remedy: "Shorten its arguments and paths, and use no path for both a file and a folder.",
    });
  } finally {
    removeTree(place);
  }
}

/** Whether the shell ended in time. Either way its process tree is gone. Rejects with the signal's reason on abort. */
async function runToEnd(args: string[], { timeoutSeconds, signal }: RunSettings): Promise<boolean> {
  signal?.throwIfAborted();
  const child = spawn("/bin/sh", args, { detached: true, stdio: "ignore" });
  const { pid } = child;
  let stopped = false;
  const stop = () => {
    stopped = true;
    if (pid === undefined) return;
    for (const below of descendants(pid)) kill(below.pid);
    kill(-pid);
  };
  const timer = setTimeout(stop, timeoutSeconds * 1000);
  signal?.addEventListener("abort", stop);
  try {
    await once(child, "exit");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    if (pid !== undefined) kill(-pid);
  }
  signal?.throwIfAborted();
  return !stopped;
}
