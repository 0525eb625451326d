import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import type { SandboxSettings } from "../../../artifacts/config.js";
import { EXIT, UserError } from "../../../support/errors.js";
import { isInside, realPath } from "../../../support/paths.js";
import { combine, type Runtime } from "./host.js";

type Tool = keyof SandboxSettings["caches"];

interface Cache {
  /** The tool's usual folder, as an example. */
  usual: string;
  /** The folders in it that hold packages. Nothing else is mounted, since a tool keeps its tokens beside them. */
  parts: string[];
  /** For a tool that reads a cache where it is: the setting that names the one part. */
  env?(inside: string): Record<string, string>;
  /** For a tool that writes beside its cache: its folder in the sandbox's home, in which the parts are linked. */
  linkedIn?: string;
}

const CACHES: Readonly<Record<Tool, Cache>> = {
  npm: { usual: "~/.npm", parts: ["_cacache/index-v5", "_cacache/content-v2"], linkedIn: ".npm" },
  cargo: { usual: "~/.cargo", parts: ["registry/index", "registry/cache"], linkedIn: ".cargo" },
  go: { usual: "~/go", parts: ["pkg/mod"], env: (inside) => ({ GOMODCACHE: inside }) },
  maven: { usual: "~/.m2", parts: ["repository"], env: (inside) => ({ MAVEN_OPTS: `-Dmaven.repo.local=${inside}` }) },
  gradle: { usual: "~/.gradle", parts: ["caches"], env: (inside) => ({ GRADLE_RO_DEP_CACHE: inside }) },
};

/** Relative to the home folder. */
const CREDENTIALS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".config/gh", ".config/gcloud"],
  ...[".cargo/credentials.toml", ".m2/settings.xml", ".gradle/gradle.properties"],
];

export function extraMounts(folders: string[]): Runtime["mounts"] {
  return folders.map((host, at) => {
    if (!isFolder(host)) throw missing(`sandbox.mounts names ${host}, which is not a folder.`, "Create it");
    const real = realPath(host);
    const secrets = CREDENTIALS.map((path) => join(realPath(homedir()), path));
    if (secrets.some((secret) => isInside(real, secret) || isInside(secret, real))) {
      throw refused(
        `sandbox.mounts names ${host}, where credentials are kept.`,
        "Name only the folder that is needed.",
      );
    }
    if (folders.slice(0, at).some((other) => basename(other) === basename(host))) {
      throw refused(
        `sandbox.mounts names two folders called ${basename(host)}.`,
        "Name one by a link of another name.",
      );
    }
    return { host, inside: `/opt/extra/${basename(host)}` };
  });
}

export function withCaches(runtime: Runtime, caches: SandboxSettings["caches"]): Runtime {
  const tools = Object.keys(CACHES) as Tool[];
  const added = tools.flatMap((tool) => (caches[tool] ? cacheOf(tool, caches[tool], runtime.launchers[tool]) : []));
  return combine(runtime, ...added);
}

function cacheOf(tool: Tool, folder: string, launcher: string | undefined): Partial<Runtime> {
  const { usual, parts, env, linkedIn } = CACHES[tool];
  const mounts = parts.map((part) => ({ host: partIn(folder, part), inside: `/opt/caches/${tool}/${part}` }));
  if (!mounts.every(({ host }) => isFolder(host))) {
    const fault = isFolder(folder) ? `which lacks ${parts.join(" or ")}` : "which is not a folder";
    throw missing(`sandbox.caches.${tool} names ${folder}, ${fault}.`, `Fill it as ${tool} fills ${usual}`);
  }
  const link = (part: string) => {
    const parent = `"$HOME/${linkedIn}/${dirname(part)}"`;
    return `mkdir -p ${parent} && ln -s '/opt/caches/${tool}/${part}' ${parent} 2>/dev/null\n`;
  };
  return {
    mounts,
    env: env?.(`/opt/caches/${tool}/${parts[0]}`),
    launchers: linkedIn && launcher ? { [tool]: parts.map(link).join("") + launcher } : {},
  };
}

/** `folder` may be the tool's own, or one on the way to `part`: `~/go`, `~/go/pkg` and `~/go/pkg/mod` all serve. */
function partIn(folder: string, part: string): string {
  const steps = part.split("/");
  const whole = join(folder, part);
  return existsSync(whole) ? whole : join(folder, ...steps.slice(steps.indexOf(basename(folder)) + 1));
}

function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function missing(message: string, mend: string): UserError {
  return new UserError("TOOLCHAIN_MISSING", `The config's ${message}`, {
    remedy: `${mend}, or take it out of the config.`,
    exit: EXIT.stopped,
  });
}

function refused(message: string, remedy: string): UserError {
  return new UserError("SANDBOX_BAD_MOUNT", `The config's ${message}`, { remedy });
}
