import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const BIN = fileURLToPath(new URL("../../bin/run.js", import.meta.url));

/** Runs the built CLI without a terminal. `json` is stdout parsed, when --json is among the arguments. */
export async function cleanroom(args, { env, input = "", cwd } = {}) {
  const { exitCode, stdout, stderr } = await execa(process.execPath, [BIN, ...args], {
    env,
    input,
    cwd,
    reject: false,
  });
  return { exitCode, stdout, stderr, json: args.includes("--json") ? JSON.parse(stdout) : undefined };
}
