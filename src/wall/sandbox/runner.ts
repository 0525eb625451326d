import { PROBES, type Probe } from "./runner-probes.js";
import type { CommandResult, Toolchain } from "./sandbox.js";
import { stackOf, type TargetStack } from "./stacks.js";

/** Runs `argv` in the sandbox, in a fresh scratch folder that holds `files`. Calls overlap. */
type RunInSandbox = (argv: string[], files: Record<string, string>) => Promise<CommandResult>;

export interface RunnerProof {
  /** Shell lines. */
  working: string[];
  broken: { command: string; output: string }[];
  /** Whether the target's test runner starts. A framework that is not installed yet needs only its language. */
  runnerStarts: boolean;
}

const MAX_OUTPUT_CHARS = 2000;
/** The shell's exit codes for a program that it cannot run or find. */
const NOT_STARTED = [126, 127];

/** Tries the stack's usual test commands. Those of a program that is not installed are left out. */
export async function proveRunner(run: RunInSandbox, toolchain: Toolchain, stack: TargetStack): Promise<RunnerProof> {
  const probes = PROBES[stackOf(stack)?.name ?? ""];
  if (!probes) return proveAnyProgram(run, toolchain.programs);
  const offered = probes.filter(({ optional }) => !optional || toolchain.programs.includes(optional));
  const tried = await Promise.all(offered.map((probe) => attempt(run, probe)));
  const named = tried.filter(({ framework }) => framework?.test(stack.test_framework ?? ""));
  return {
    working: tried.filter(({ works }) => works).map(({ command }) => command),
    broken: tried.filter(({ works }) => !works).map(({ command, output }) => ({ command, output })),
    runnerStarts: (named.length > 0 ? named : tried).some(({ works }) => works),
  };
}

async function attempt(run: RunInSandbox, probe: Probe) {
  const { exitCode, output } = await run(["sh", "-c", probe.command], probe.files);
  return { ...probe, works: exitCode === 0, output: tail(output) };
}

/** Not every program knows `--version`, but one that refuses it has started. */
async function proveAnyProgram(run: RunInSandbox, programs: string[]): Promise<RunnerProof> {
  const broken: RunnerProof["broken"] = [];
  for (const command of programs) {
    const { exitCode, output } = await run([command, "--version"], {});
    if (exitCode !== null && !NOT_STARTED.includes(exitCode)) return { working: [], broken, runnerStarts: true };
    broken.push({ command, output: tail(output) });
  }
  return { working: [], broken, runnerStarts: false };
}

function tail(output: string): string {
  return output.trim().slice(-MAX_OUTPUT_CHARS);
}
