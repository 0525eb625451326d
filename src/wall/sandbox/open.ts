import type { SandboxSettings } from "../../artifacts/config.js";
import { EXIT, messageOf, systemCode, UserError } from "../../support/errors.js";
import { bubblewrap } from "./bubblewrap.js";
import { canaryFaults } from "./canary.js";
import { container } from "./container.js";
import { openEngine } from "./engine.js";
import type { Launcher } from "./launch.js";
import { runCommand } from "./run.js";
import type { Sandbox } from "./sandbox.js";
import { seatbelt } from "./seatbelt.js";
import { unconfined } from "./unconfined.js";
import { unshare } from "./unshare.js";

export type Backend = SandboxSettings["backend"] | "none";

interface Candidate {
  name: Backend;
  platform: NodeJS.Platform;
  /** Never picked by "auto". */
  onRequest?: true;
  /** Throws the reason when the back end's programs are missing. */
  prepare(): Launcher | Promise<Launcher>;
}

/** In the order that "auto" tries them. */
const CANDIDATES: readonly Candidate[] = [
  { name: "bubblewrap", platform: "linux", prepare: bubblewrap },
  { name: "unshare", platform: "linux", prepare: unshare },
  { name: "seatbelt", platform: "darwin", prepare: seatbelt },
  { name: "podman", platform: "linux", onRequest: true, prepare: () => openEngine("podman").then(container) },
  { name: "docker", platform: "linux", onRequest: true, prepare: () => openEngine("docker").then(container) },
];

const LINUX_REMEDY = [
  "On Linux, install bubblewrap (`sudo apt install bubblewrap` or `sudo dnf install bubblewrap`) and allow user namespaces.",
  "Ubuntu 24.04 and later restrict them with AppArmor: give /usr/bin/bwrap a profile with the `userns,` rule, or lift the",
  "restriction for every program with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
  "In a container, its seccomp and AppArmor profiles must allow user namespaces and mounts.",
].join("\n");
const MACOS_REMEDY = "On macOS, start cleanroom outside any other sandbox: Seatbelt profiles do not nest.";
const CHOICE_REMEDY = 'Mend that back end, or choose another: `sandbox.backend` in the config, where "auto" finds one.';
const LAST_RESORT =
  "Or pass --unsafe-no-sandbox: model-written code then runs with your rights, and the evidence is marked for good.";

/** The first back end that passes the canary self-test. "none" confines nothing, and is only ever had by name. */
export async function openSandbox(options: { backend: Backend }): Promise<Sandbox> {
  if (options.backend === "none") return sandboxOf("none", unconfined());
  const failures: string[] = [];
  const auto = options.backend === "auto";
  for (const candidate of CANDIDATES.filter(({ name, onRequest }) => (auto ? !onRequest : name === options.backend))) {
    try {
      return await openTested(candidate);
    } catch (error) {
      // A full disk is no reason to try a weaker back end, or to advise going without one.
      if (["ENOSPC", "EDQUOT"].includes(systemCode(error) ?? "")) throw error;
      failures.push(`  ${candidate.name}: ${messageOf(error)}`);
    }
  }
  const headline = auto ? "No sandbox works on this machine." : "The chosen sandbox does not work on this machine.";
  const advice = process.platform === "darwin" ? MACOS_REMEDY : LINUX_REMEDY;
  throw new UserError("SANDBOX_UNAVAILABLE", [headline, ...failures].join("\n"), {
    remedy: `${auto ? advice : CHOICE_REMEDY}\n${LAST_RESORT}`,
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
