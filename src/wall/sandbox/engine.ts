import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "../../support/hash.js";
import { systemLinks } from "./plan.js";
import { stageRoot } from "./stage.js";
import { ADMIN_PATH, findProgram, requireProgram } from "./system.js";

type EngineName = "podman" | "docker";

export interface Engine {
  name: EngineName;
  program: string;
  /** These come before the subcommand. */
  options: string[];
  env: NodeJS.ProcessEnv;
  /** The `uid:gid` in a container that is this process's user on the host. */
  user: string;
  image: string;
}

/** What a client needs in order to find its settings and its service. None of it reaches a container. */
const CLIENT_SETTINGS = /^(HOME|USER|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|DOCKER_(HOST|CONTEXT|CONFIG)|CONTAINERS_\w+)$/;

/** Finds an engine and gives it the empty image. Throws the reason when it cannot be used. */
export async function openEngine(name: EngineName): Promise<Engine> {
  const program = requireProgram(name);
  const settings = Object.entries(process.env).filter(([variable]) => CLIENT_SETTINGS.test(variable));
  const env = { ...Object.fromEntries(settings), PATH: ADMIN_PATH.join(":") };
  // crun, Podman's usual runtime, fails on hosts that mix both versions of cgroups.
  const options = name === "podman" && findProgram("runc", ADMIN_PATH) ? ["--runtime=runc"] : [];
  const ask = (...args: string[]) => output(program, [...options, ...args], env);
  const rootIsUser = name === "podman" || (await ask("info", "--format={{.SecurityOptions}}")).includes("rootless");
  const user = rootIsUser ? "0:0" : `${process.getuid?.()}:${process.getgid?.()}`;
  return { name, program, options, env, user, image: await emptyImage(ask) };
}

/** Links and a few settings, no programs. It is made here once and named after its content. */
async function emptyImage(ask: (...args: string[]) => Promise<string>): Promise<string> {
  const links = systemLinks();
  const content = sha256(JSON.stringify([links, process.getuid?.(), process.getgid?.()]));
  const image = `localhost/cleanroom-empty:${content.slice(-12)}`;
  if ((await ask("images", "--quiet", image)).trim()) return image;
  const stage = mkdtempSync(join(tmpdir(), "cleanroom-image-"));
  try {
    const { root } = stageRoot(stage, { links, temporary: [], binds: [], masks: [] });
    const archive = join(stage, "root.tar");
    await output(requireProgram("tar"), ["-cf", archive, "--owner=0", "--group=0", "--mode=a+rX", "-C", root, "."], {});
    await ask("import", archive, image);
    return image;
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

async function output(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<string> {
  return (await promisify(execFile)(program, args, { env, timeout: 60_000 })).stdout;
}
