import type { SandboxSettings } from "../../artifacts/config.js";
import { EXIT, messageOf, UserError } from "../../support/errors.js";
import { bubblewrap } from "./bubblewrap.js";
import { canaryFaults } from "./canary.js";
import type { Launcher } from "./launch.js";
import { runCommand } from "./run.js";
import type { Sandbox } from "./sandbox.js";
import { unconfined } from "./unconfined.js";
import { unshare } from "./unshare.js";

export type Backend = SandboxSettings["backend"] | "none";

interface Candidate {
  name: Backend;
  platform: NodeJS.Platform;
  /** Throws the reason when the back end's programs are missing. */
  prepare(): Launcher | Promise<Launcher>;
}

/** In the order that "auto" tries them. */
const CANDIDATES: readonly Candidate[] = [
  { name: "bubblewrap", platform: "linux", prepare: bubblewrap },
  { name: "unshare", platform: "linux", prepare: unshare },
];

const REMEDY = [
  "On Linux, install bubblewrap (`sudo apt install bubblewrap` or `sudo dnf install bubblewrap`) and allow user namespaces.",
  "Ubuntu 24.04 and later restrict them with AppArmor: give /usr/bin/bwrap a profile with the `userns,` rule, or lift the",
  "restriction for every program with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
  "In a container, its seccomp and AppArmor profiles must allow user namespaces and mounts.",
  "Or pass --unsafe-no-sandbox: model-written code then runs with your rights, and the evidence is marked for good.",
].join("\n");

/** The first back end that passes the canary self-test. "none" confines nothing, and is only ever had by name. */
export async function openSandbox(options: { backend: Backend }): Promise<Sandbox> {
  if (options.backend === "none") return sandboxOf("none", unconfined());
  const failures: string[] = [];
  for (const candidate of CANDIDATES.filter(({ name }) => ["auto", name].includes(options.backend))) {
    try {
      return await openTested(candidate);
    } catch (error) {
      failures.push(`  ${candidate.name}: ${messageOf(error)}`);
    }
  }
  throw new UserError("SANDBOX_UNAVAILABLE", ["No sandbox works on this machine.", ...failures].join("\n"), {
    remedy: REMEDY,
    exit: EXIT.stopped,
  });
}

async function openTested({ name, platform, prepare }: Candidate): Promise<Sandbox> {
  if (process.platform !== platform) throw new Error(`it needs ${platform}, and this is ${process.platform}`);
  const sandbox = sandboxOf(name, await prepare());
  const faults = await canaryFaults(sandbox);
  if (faults.length > 0) throw new Error(`it failed its self-test: ${faults.join("; ")}`);
  return sandbox;
}

function sandboxOf(backend: Backend, launcher: Launcher): Sandbox {
  return { backend, run: (command) => runCommand(launcher, command) };
}
