import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { Writable } from "node:stream";
import { promisify } from "node:util";
import type { Launch } from "./launch.js";
import { BoundedOutput } from "./output.js";
import { descendants, holdMounts, inheritedDescriptors, kill } from "./processes.js";
import type { SandboxCommand, SandboxLimits } from "./sandbox.js";
import { SYSTEM_PATH } from "./system.js";

export type Limit = keyof SandboxLimits;

export interface Outcome {
  exitCode: number | null;
  /** The limit that ended the command. */
  exceeded?: Limit;
  output: BoundedOutput;
  /** What the back end itself wrote. */
  diagnostics: string;
}

const WATCH_MS = 100;
/** How long to wait for the output's end. Only a process that left an unconfined command can hold it open. */
const DRAIN_MS = 2000;
/** How long a container engine gets to end a container before its client is killed. */
const ENGINE_MS = 30_000;

/** Runs a launch until its whole process tree has ended, by itself, at a limit or on abort. */
export async function supervise(launch: Launch, { limits, signal }: SandboxCommand, stage: string): Promise<Outcome> {
  const outcome: Outcome = { exitCode: null, output: new BoundedOutput(), diagnostics: "" };
  const { child, reader } = await start(launch, stage);
  reader.on("data", (chunk: Buffer) => outcome.output.add(chunk));
  child.stderr?.on("data", (chunk: Buffer) => {
    if (outcome.diagnostics.length < 4096) outcome.diagnostics += chunk.toString();
  });
  const drained = Promise.allSettled([once(reader, "close"), once(child, "close")]);
  const { pid } = child;
  const deadline = performance.now() + limits.timeoutSeconds * 1000;
  let endingSince: number | undefined;
  const held: number[] = [];
  const watch = setInterval(() => {
    if (pid === undefined) return;
    const now = performance.now();
    outcome.exceeded ??= now > deadline ? "timeoutSeconds" : overuse(launch.firstProcess?.() ?? pid, limits);
    if (!outcome.exceeded && !signal?.aborted) return;
    endingSince ??= now;
    if (launch.firstProcess && now - endingSince < ENGINE_MS) untether(child);
    else held.push(...end(pid, launch));
  }, WATCH_MS);
  try {
    [outcome.exitCode] = await once(child, "exit");
  } finally {
    clearInterval(watch);
    for (const descriptor of held) closeSync(descriptor);
    if (pid !== undefined && !launch.ownsTree) kill(-pid);
    untether(child);
    const giveUp = setTimeout(() => {
      reader.destroy();
      child.stderr?.destroy();
    }, DRAIN_MS);
    await drained;
    clearTimeout(giveUp);
  }
  return outcome;
}

/** Output goes through a named pipe: Node's own pipes are sockets, on which opening `/dev/stdout` fails. */
async function start({ program, args, cwd, env = {}, input, tether }: Launch, stage: string) {
  const pipe = join(stage, "output");
  await promisify(execFile)("mkfifo", [pipe], { env: { PATH: SYSTEM_PATH.join(":") } });
  const reader = new Socket({ fd: openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
  const writer = openSync(pipe, constants.O_WRONLY);
  // Not the host's /dev/null, whose mode a command run by root could change through the descriptor.
  const nothing = openSync(join(stage, "nothing"), constants.O_RDONLY | constants.O_CREAT);
  try {
    // An inherited descriptor would reach past every mount. Node cannot close one for a child, so it is replaced.
    const slots: ("ignore" | "pipe" | number)[] = [nothing, writer, "pipe"];
    for (const fd of inheritedDescriptors()) slots[fd] = nothing;
    if (input !== undefined || tether) slots[3] = "pipe";
    const stdio = Array.from(slots, (slot) => slot ?? "ignore");
    const child = spawn(program, args, { cwd, env, detached: true, stdio });
    const channel = child.stdio[3];
    // A back end that ends before it has read this gives its reason on standard error.
    if (input !== undefined && channel instanceof Writable) channel.on("error", () => channel.destroy()).end(input);
    return { child, reader };
  } catch (error) {
    reader.destroy();
    throw error;
  } finally {
    closeSync(writer);
    closeSync(nothing);
  }
}

function untether(child: ChildProcess): void {
  child.stdio[3]?.destroy();
}

/** Measured, since a limit on address space would stop Node and the JVM, which reserve far more than they use. */
function overuse(pid: number, limits: SandboxLimits): Limit | undefined {
  const tree = descendants(pid);
  if (tree.length > limits.processes) return "processes";
  return tree.reduce((total, { memoryKb }) => total + memoryKb, 0) > limits.memoryMb * 1024 ? "memoryMb" : undefined;
}

/**
 * With a PID namespace only its first process is killed, so that the launch lives until the kernel has ended the rest.
 * Returns the descriptors that keep their mounts in place until then.
 */
function end(pid: number, { ownsTree }: Launch): number[] {
  const targets = descendants(pid).filter(({ parent }) => !ownsTree || parent === pid);
  const held = ownsTree ? targets.flatMap((target) => holdMounts(target.pid) ?? []) : [];
  for (const target of targets) kill(target.pid);
  if (!ownsTree || targets.length === 0) kill(-pid);
  return held;
}
