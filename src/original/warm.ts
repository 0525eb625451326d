import { constants, cpSync } from "node:fs";
import { join } from "node:path";
import { ExecutionPolicy } from "../artifacts/goal.js";
import type { Language } from "../parity/languages/language.js";
import { packagePath } from "../support/paths.js";
import { type Backend, openSandbox } from "../wall/sandbox/open.js";
import { findToolchain } from "../wall/sandbox/toolchain.js";
import { cached } from "./cache.js";
import { toolchainStamp, treeStamp } from "./stamps.js";

/**
 * Copies into `scratch` what the language's `warmUp` leaves. That runs once on a machine, in a sandbox that is shown no
 * tree, so either side may have it. False: nothing was copied, so the build starts cold.
 */
export async function warm(
  language: Language,
  scratch: string,
  backend: string,
  signal?: AbortSignal,
): Promise<boolean> {
  const { warmUp } = language;
  if (!warmUp) return false;
  const toolchain = await findToolchain({ language: language.name });
  const given = Object.entries(warmUp.adapters).map(([to, from]) => [to, packagePath("adapters", from)] as const);
  const fill = async (folder: string) => {
    const sandbox = await openSandbox({ backend: backend as Backend });
    const { timeout_seconds, memory_mb, processes } = ExecutionPolicy.parse({}).resource_limits;
    const limits = { timeoutSeconds: timeout_seconds, memoryMb: memory_mb, processes };
    for (const [to, from] of given) cpSync(from, join(folder, to), { recursive: true });
    const command = { argv: ["sh", "-ec", warmUp.script], scratch: folder, readOnly: {}, hidden: [] };
    const { exitCode, output } = await sandbox.run({ ...command, toolchain, limits, signal });
    return exitCode === 0 ? { note: null } : { failure: output };
  };
  const key = [warmUp, given.map(([, from]) => treeStamp(from)), toolchainStamp(toolchain)];
  const entry = await cached("warm", key, fill, signal);
  if ("failure" in entry) return false;
  cpSync(entry.folder, scratch, { recursive: true, mode: constants.COPYFILE_FICLONE });
  return true;
}
