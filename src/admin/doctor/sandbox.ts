import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ExecutionPolicy } from "../../artifacts/goal.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { REFS } from "../../task/layout.js";
import { backendOf } from "../../wall/confinement.js";
import { type Backend, openSandbox } from "../../wall/sandbox/open.js";
import { proveRunner, type RunnerProof } from "../../wall/sandbox/runner.js";
import type { CommandResult, Sandbox } from "../../wall/sandbox/sandbox.js";
import { STACKS, type TargetStack } from "../../wall/sandbox/stacks.js";
import { findToolchain } from "../../wall/sandbox/toolchain.js";
import { type Check, check, type Finding } from "./check.js";

const NATIVE: Backend[] = process.platform === "darwin" ? ["seatbelt"] : ["bubblewrap", "unshare"];
/** Their self-test adds an image to the engine, so it runs only for a task that chose them. */
const ENGINES: Backend[] = process.platform === "darwin" ? [] : ["podman", "docker"];
const MEND_RUNNER = "Reinstall the toolchain, or name the folder that it misses under sandbox.mounts in the config.";

/** Each back end's self-test, and the sandbox that a run would get. */
export async function checkSandboxes(view?: Snapshot): Promise<{ sandbox?: Sandbox; sandboxes: Check[] }> {
  const chosen = view ? backendOf(view.goal, view.config) : "auto";
  let sandbox: Sandbox | undefined;
  const inForce = await check("sandbox", async () => {
    sandbox = await openSandbox({ backend: chosen });
    return { status: "ok", detail: `${sandbox.backend} is in force (sandbox.backend: ${chosen})` };
  });
  const selfTest = async (backend: Backend): Promise<Finding> => {
    if (ENGINES.includes(backend) && backend !== chosen) {
      return { status: "absent", detail: "tested only for a task that chooses it" };
    }
    if (backend !== sandbox?.backend) await openSandbox({ backend });
    return { status: "ok", detail: "passed its self-test" };
  };
  const each = await Promise.all([...NATIVE, ...ENGINES].map((name) => check(name, () => selfTest(name), "absent")));
  // The headline and the remedy of a refusal are for the back end in force alone.
  const brief = each.map(({ name, status, detail }) => ({ name, status, detail: detail.replace(/^.*\n +\w+: /, "") }));
  return { sandbox, sandboxes: [...brief, inForce] };
}

/** The task's stack, or else each one that can be looked for. */
export function checkToolchains(sandbox: Sandbox | undefined, view?: Snapshot): Promise<Check[]> {
  if (view)
    return Promise.all([check(view.goal.target_stack.language, () => tryStack(view.goal.target_stack, sandbox, view))]);
  const languages = STACKS.filter(({ locate }) => locate).map(({ name }) => name);
  return Promise.all(languages.map((language) => check(language, () => tryStack({ language }, sandbox), "absent")));
}

async function tryStack(stack: TargetStack, sandbox: Sandbox | undefined, view?: Snapshot): Promise<Finding> {
  const toolchain = await findToolchain(stack, view?.config.sandbox);
  if (!sandbox) return { status: "warning", detail: "found, but not tried: there is no sandbox" };
  const { timeout_seconds, memory_mb, processes } = ExecutionPolicy.parse({}).resource_limits;
  const limits = { timeoutSeconds: timeout_seconds, memoryMb: memory_mb, processes };
  // Copies of the original can be masked only once it is indexed.
  const masked = view?.task.store.has(REFS.index) ? view.commands : undefined;
  const execute = (argv: string[], scratch: string) =>
    masked?.execute(argv, scratch) ?? sandbox.run({ argv, scratch, readOnly: {}, hidden: [], toolchain, limits });
  const proof = await proveRunner((argv, files) => inFolder(files, (at) => execute(argv, at)), toolchain, stack);
  return findingOf(proof, view ? "failed" : "warning");
}

function findingOf({ working, broken, runnerStarts }: RunnerProof, fault: Finding["status"]): Finding {
  if (runnerStarts && broken.length === 0) return { status: "ok", detail: working.join("; ") || "its programs start" };
  const headline = runnerStarts ? working.join("; ") : "its test runner does not start in the sandbox";
  const failures = broken.map(({ command, output }) => `\`${command}\` fails: ${output.slice(-300)}`);
  return {
    status: runnerStarts ? "warning" : fault,
    detail: [headline, ...failures].join("\n"),
    remedy: runnerStarts ? "A run can go on with the commands that work." : MEND_RUNNER,
  };
}

async function inFolder(files: Record<string, string>, work: (folder: string) => Promise<CommandResult>) {
  const folder = mkdtempSync(join(tmpdir(), "cleanroom-doctor-"));
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
