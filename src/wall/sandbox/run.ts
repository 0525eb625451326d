import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { EXIT, systemCode, UserError } from "../../support/errors.js";
import { realPath } from "../../support/paths.js";
import { type Launcher, STARTED } from "./launch.js";
import { requestedBinds } from "./layout.js";
import { pathRewriter } from "./output.js";
import { withOwnNode } from "./own-node.js";
import type { CommandResult, SandboxCommand, SandboxLimits } from "./sandbox.js";
import { type Limit, type Outcome, supervise } from "./supervise.js";

const LIMIT_NAMES: Record<Limit, string> = { timeoutSeconds: "s", memoryMb: "MB of memory", processes: "processes" };

/** What every back end shares: the stage, the limits and the shape of a result. */
export async function runCommand(launcher: Launcher, asked: SandboxCommand): Promise<CommandResult> {
  const command = withOwnNode(asked);
  command.signal?.throwIfAborted();
  if (!command.argv[0]) return notStarted("it names no program");
  if (command.argv.some((argument) => argument.includes("\0"))) return notStarted("an argument holds a NUL character");
  const stage = realPath(mkdtempSync(join(tmpdir(), "cleanroom-sandbox-")));
  try {
    const outcome = await supervise(launcher(withHeapLimit(command), stage), command, stage);
    command.signal?.throwIfAborted();
    return resultOf(outcome, command.limits, mountNames(command, stage));
  } catch (error) {
    if (systemCode(error) === "E2BIG") return notStarted("its arguments are too long");
    throw error;
  } finally {
    await rm(stage, { recursive: true, force: true });
  }
}

/** The JVM sizes its heap by the host's memory, and would reach the limit on garbage alone. */
function withHeapLimit(command: SandboxCommand): SandboxCommand {
  const { toolchain, limits } = command;
  if (!toolchain.programs.includes("java")) return command;
  const env = { JAVA_TOOL_OPTIONS: `-Xmx${Math.ceil(limits.memoryMb / 3)}m`, ...toolchain.env };
  return { ...command, toolchain: { ...toolchain, env } };
}

function notStarted(reason: string): CommandResult {
  return { exitCode: 127, output: `The command cannot start: ${reason}.\n`, timedOut: false };
}

function resultOf(outcome: Outcome, limits: SandboxLimits, rewrite: (text: string) => string): CommandResult {
  const { exitCode, exceeded, diagnostics } = outcome;
  if (!exceeded && !diagnostics.includes(STARTED)) {
    throw new UserError(
      "SANDBOX_FAILED",
      `The sandbox did not start: ${rewrite(diagnostics).trim() || "no reason given"}`,
      {
        remedy: "Run `cleanroom doctor` to check the sandbox.",
        exit: EXIT.stopped,
      },
    );
  }
  const output = outcome.output.text(rewrite).replace(/^Picked up JAVA_TOOL_OPTIONS: -Xmx\d+m\n/gm, "");
  const ending = exceeded ? `at its limit of ${limits[exceeded]} ${LIMIT_NAMES[exceeded]}` : signalEnding(exitCode);
  if (!ending) return { exitCode, output, timedOut: false };
  return {
    exitCode: null,
    output: `${output}${output === "" || output.endsWith("\n") ? "" : "\n"}[The command was ended ${ending}.]\n`,
    timedOut: exceeded === "timeoutSeconds",
  };
}

/** The shell around a command reports a signal as 128 plus its number. */
function signalEnding(exitCode: number | null): string | undefined {
  if (exitCode === null) return "by a signal";
  const name = Object.entries(constants.signals).find(([, number]) => number === exitCode - 128)?.[0];
  return name && `by ${name}`;
}

/** Mount names map to themselves, so that a host path like `/work` leaves them alone. */
function mountNames(command: SandboxCommand, stage: string): (text: string) => string {
  const binds = requestedBinds(command);
  const places = [...binds, { host: join(stage, "root"), inside: "" }, { host: stage, inside: "/sandbox" }];
  return pathRewriter([
    ...places.flatMap(({ host, inside }) => spellings(host).map((path): [string, string] => [path, inside])),
    ...binds.map(({ inside }): [string, string] => [inside, inside]),
  ]);
}

/** As given, with links resolved, in a file URL, and in the kernel's table of mounts. */
function spellings(host: string): string[] {
  const real = realPath(host);
  return [resolve(host), real, pathToFileURL(real).pathname, real.replaceAll(" ", "\\040")];
}
