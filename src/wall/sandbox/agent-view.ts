import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join, relative, resolve } from "node:path";
import { EXIT, UserError } from "../../support/errors.js";
import { isInside, realPath } from "../../support/paths.js";
import { shellLine } from "../../support/text.js";
import { INSIDE } from "./layout.js";
import type { Toolchain } from "./sandbox.js";
import { whereIs } from "./stacks/host.js";
import { isSystemPath } from "./system.js";
import { findToolchain } from "./toolchain.js";

/** What an agent sees of the host, beyond the system's folders. */
export interface AgentView {
  toolchain: Toolchain;
  /** Links to make inside, so that each file is found at its own path, and at its place in the home. */
  links: [path: string, target: string][];
}

const TRUSTED_CERTIFICATES = [
  ...["/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem"],
  "/etc/pki/tls/certs/ca-bundle.crt",
];
/** These are fresh in each sandbox, so what the host has there is mounted elsewhere. */
const PRIVATE = ["/tmp", "/dev/shm", INSIDE.home];

/** Node, a preset's `program` and `files`, all read-only. Files that do not exist are left out. */
export async function agentView(
  program: string | undefined,
  files: string[],
  user: { home: string; path: string },
): Promise<AgentView> {
  const executable = program && (await whereIs(program, user.path));
  const wanted = [...TRUSTED_CERTIFICATES, ...files, ...(executable ? [installationOf(executable)] : [])];
  const present = [...new Set(wanted.map((path) => resolve(path)))].filter(
    (path) => existsSync(path) && !isSystemPath(path),
  );
  const shown = present.filter((path) => !present.some((other) => other !== path && isInside(other, path)));
  const whole = shown.find((path) => isInside(realPath(path), realPath(user.home)));
  if (whole) {
    throw new UserError("SANDBOX_BAD_MOUNT", `The agent would see ${whole}, and so all of your home folder.`, {
      remedy: "Name only what it needs under sandbox.agent.files in the config.",
      exit: EXIT.stopped,
    });
  }
  const { mounts, env, launchers } = await findToolchain({ language: "javascript" });
  const own = user.path.split(delimiter).filter((folder) => shown.some((path) => isInside(path, resolve(folder))));
  return {
    toolchain: {
      mounts: [...mounts, ...shown.map((host) => ({ host, inside: placeOf(host) }))],
      env: { ...env, PATH: [env.PATH, ...own].join(":") },
      programs: [],
      launchers: { ...launchers, ...(executable && { [program]: `exec ${shellLine([placeOf(executable)])} "$@"` }) },
    },
    links: shown.flatMap((host): AgentView["links"] => {
      const atHome = isInside(user.home, host) ? [join(INSIDE.home, relative(user.home, host))] : [];
      return [...new Set([host, ...atHome])]
        .filter((path) => path !== placeOf(host))
        .map((path) => [path, placeOf(host)]);
    }),
  };
}

function placeOf(host: string): string {
  return PRIVATE.some((folder) => isInside(folder, host)) ? join("/opt/agent", host) : host;
}

/** An npm package with the platform's package beside it in its scope, or else the one file. */
function installationOf(executable: string): string {
  for (let folder = executable; folder !== dirname(folder); folder = dirname(folder)) {
    if (basename(dirname(folder)) === "node_modules") return folder;
  }
  return executable;
}
