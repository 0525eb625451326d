import { mkdtempSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { ExecutionPolicy } from "../artifacts/goal.js";
import type { Setup } from "../original/setup.js";
import type { Subject } from "../parity/subject.js";
import { EXIT, UserError } from "../support/errors.js";
import { realPath } from "../support/paths.js";
import { removeTree } from "../support/remove-tree.js";
import { limited } from "../support/serial.js";
import { Machine } from "../wall/machine.js";
import type { Toolchain } from "../wall/sandbox/sandbox.js";
import { findToolchain } from "../wall/sandbox/toolchain.js";

/** Where one comparison runs its commands. */
export interface Room {
  /** A temporary folder, which holds every scratch folder. */
  folder: string;
  backend: string;
  signal: AbortSignal;
  toolchainOf(setup: Setup): Toolchain;
  /** The means to run one side from a scratch folder, in a sandbox that shows it nothing of the other. */
  placeFor(
    setup: Setup,
    hidden: string[],
    timeoutSeconds?: number,
  ): (scratch: string) => Pick<Subject, "scratch" | "execute">;
}

export interface RoomOptions {
  unsafeNoSandbox?: boolean;
  signal?: AbortSignal;
  machine?: Machine;
}

/** However `work` ends, no command is left running and no file behind. */
export async function inRoom<T>(setups: Setup[], options: RoomOptions, work: (room: Room) => Promise<T>): Promise<T> {
  const { machine = new Machine(), unsafeNoSandbox } = options;
  const languages = [...new Set(setups.map(({ language }) => language))];
  const [sandbox, ...toolchains] = await Promise.all([
    machine.sandbox(unsafeNoSandbox ? "none" : "auto"),
    ...languages.map((language) => findToolchain({ language }).catch(asBadInput)),
  ]);
  const { timeout_seconds, memory_mb, processes } = ExecutionPolicy.parse({}).resource_limits;
  const closing = new AbortController();
  const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
  const inTurn = limited(availableParallelism());
  const commands: Promise<unknown>[] = [];
  const folder = realPath(mkdtempSync(join(tmpdir(), "cleanroom-parity-")));

  const toolchainOf = ({ language }: Setup) => {
    const toolchain = toolchains[languages.indexOf(language)];
    if (!toolchain) throw new Error(`The room was not opened for ${language}.`);
    return toolchain;
  };
  const placeFor: Room["placeFor"] = (setup, hidden, timeoutSeconds = timeout_seconds) => {
    const limits = { timeoutSeconds, memoryMb: memory_mb, processes };
    const [readOnly, toolchain] = [setup.mounts, toolchainOf(setup)];
    return (scratch) => ({
      scratch,
      execute(argv) {
        const running = inTurn(() => sandbox.run({ argv, scratch, readOnly, hidden, toolchain, limits, signal }));
        commands.push(running);
        return running;
      },
    });
  };
  try {
    return await work({ folder, backend: sandbox.backend, signal, toolchainOf, placeFor });
  } finally {
    closing.abort();
    await Promise.allSettled(commands);
    removeTree(folder);
  }
}

/** There is no task that could go on later. */
function asBadInput(error: unknown): never {
  if (!(error instanceof UserError)) throw error;
  throw new UserError(error.code, error.message, { remedy: error.remedy, exit: EXIT.usage });
}
