import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Engine } from "./engine.js";
import { hostMounts, withSubmounts } from "./host-mounts.js";
import { entry, type Launcher, tethered, threadLimit } from "./launch.js";
import { type Bind, INSIDE } from "./layout.js";
import { planMounts } from "./plan.js";
import { findProcess } from "./processes.js";
import type { SandboxCommand } from "./sandbox.js";
import { stageRoot } from "./stage.js";

const ISOLATION = [
  ["--rm", "--pull=never", "--log-driver=none"],
  ["--network=none", "--ipc=private", "--hostname=sandbox", "--read-only"],
  ["--cap-drop=ALL", "--security-opt=no-new-privileges"],
  // With SELinux labels on, the host's own folders would have to be relabelled.
  ["--security-opt=label=disable"],
].flat();

const PODMAN_ONLY = ["--read-only-tmpfs=false", "--no-hosts", "--systemd=false", "--security-opt=mask=/sys"];

/** Tried again while the client lives, since the container may be yet to start. `$1` is the engine's program. */
const stop = (name: string) =>
  `for _ in $(seq 100); do "$1" kill ${name}; kill -0 $$ || break; sleep 0.2; done; "$1" rm --force ${name}`;

/** Podman or Docker, showing the same mounts as the other back ends over an empty image. */
export function container(engine: Engine): Launcher {
  return (command, stage) => {
    const name = `cleanroom-${randomBytes(8).toString("hex")}`;
    const first = ["/bin/sh", "-c", '"$@"; exit $?', name];
    const argv = [
      ...[engine.program, ...engine.options, "run", `--name=${name}`, ...runOptions(engine, command, stage)],
      ...["--entrypoint=/usr/bin/env", engine.image, "-i", ...first, ...entry(command.argv, command.toolchain.env)],
    ];
    let pid: number | undefined;
    function firstProcess() {
      pid ??= findProcess(first);
      return pid;
    }
    return { ...tethered(stop(name), argv), cwd: stage, env: engine.env, firstProcess };
  };
}

function runOptions(engine: Engine, command: SandboxCommand, stage: string): string[] {
  const plan = planMounts(command);
  const launchers = command.toolchain.launchers ?? {};
  const { root, binds } = stageRoot(stage, plan, launchers);
  const scripts = { host: join(root, INSIDE.launchers), inside: INSIDE.launchers, writable: false };
  const mounted = hostMounts();
  const all = [...(Object.keys(launchers).length > 0 ? [scripts] : []), ...binds];
  // An engine takes one mount for each place. The last wins, which is the mask.
  const byPlace = new Map(all.flatMap((bind) => withSubmounts(bind, mounted)).map((bind) => [bind.inside, bind]));
  const megabytes = Math.ceil(command.limits.memoryMb);
  return [
    ...ISOLATION,
    ...(engine.name === "podman" ? PODMAN_ONLY : []),
    ...[`--user=${engine.user}`, `--workdir=${INSIDE.code}`],
    // Backstops, set above the measured limits so that those end a command first and name the reason.
    ...[`--memory=${2 * megabytes}m`, `--memory-swap=${2 * megabytes}m`, `--pids-limit=${threadLimit(command.limits)}`],
    ...resourceLimits(),
    ...plan.temporary.map((inside) => `--tmpfs=${inside}:rw,exec,nosuid,nodev,mode=1777,size=${megabytes}m`),
    ...[...byPlace.values()].map(mountOption),
  ];
}

/** An engine's defaults can lie above what it may set, and then no container starts. Podman holds itself to `pid_max`. */
function resourceLimits(): string[] {
  const table = readFileSync("/proc/self/limits", "utf8");
  const hard = (label: string) => Number(new RegExp(`^Max ${label} +\\S+ +(\\d+)`, "m").exec(table)?.[1] ?? Infinity);
  const processes = Math.min(hard("processes"), Number(readFileSync("/proc/sys/kernel/pid_max", "utf8")));
  return ["core=0", `nofile=${hard("open files")}`, `nproc=${processes}`].map((limit) => `--ulimit=${limit}`);
}

/** Both engines read this option as a row of CSV. */
function mountOption({ host, inside, writable }: Bind): string {
  const paths = [`source=${host}`, `target=${inside}`].map((field) => `"${field.replaceAll('"', '""')}"`);
  return `--mount=type=bind,${paths.join(",")}${writable ? "" : ",readonly"}`;
}
