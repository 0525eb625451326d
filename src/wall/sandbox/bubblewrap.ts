import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { confinedEntry, HIDE_MOUNTS, type Launcher } from "./launch.js";
import { INSIDE } from "./layout.js";
import { planMounts } from "./plan.js";
import { DEVICES, stageRoot } from "./stage.js";
import { ADMIN_PATH, requireProgram, systemPaths } from "./system.js";

const ISOLATION = [
  ["--unshare-all", "--unshare-user"],
  ["--die-with-parent", "--new-session", "--as-pid-1"],
  ["--cap-drop", "ALL"],
  ["--uid", "1000", "--gid", "1000"],
  ["--hostname", "sandbox"],
].flat();

const SET_PATH = `PATH=${ADMIN_PATH.join(":")}`;

/** Two capabilities in the sandbox's own user namespace, dropped again before the command starts. */
const HIDING = {
  options: ["--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SYS_CHROOT"],
  argv: ["/bin/sh", "-c", `export ${SET_PATH}\n${HIDE_MOUNTS} setpriv --inh-caps -sys_admin,-sys_chroot -- "$@"`, "sh"],
};

/** Root owns the host's device nodes and could change their modes. bwrap cannot make a working one read-only. */
const GUARD_DEVICES = [
  ...["/usr/bin/env", SET_PATH, "unshare", "--map-root-user", "--mount", "/bin/sh", "-ec"],
  `for node in ${DEVICES.join(" ")}; do mount -n -o bind,ro,nosuid,noexec $node $node; done; exec "$@"`,
  "sh",
];

export async function bubblewrap(): Promise<Launcher> {
  const bwrap = requireProgram("bwrap");
  const start = [...(process.getuid?.() === 0 ? GUARD_DEVICES : []), bwrap];
  const canSize = (await ask([bwrap, "--help"])).includes("--size");
  const hiding = (await canHideMounts(bwrap)) ? HIDING : { options: [], argv: [] };
  return (command, stage) => {
    const plan = planMounts(command);
    const { root, binds } = stageRoot(stage, plan, command.toolchain.launchers);
    const size = canSize ? ["--size", String(Math.ceil(command.limits.memoryMb) * 2 ** 20)] : [];
    const options = [
      ...ISOLATION,
      ...hiding.options,
      ...["--ro-bind", root, "/"],
      // Read-only, because the host's root may write the kernel's settings there even without capabilities.
      ...["--proc", "/proc", "--remount-ro", "/proc"],
      ...DEVICES.flatMap((device) => ["--dev-bind", device, device]),
      ...plan.temporary.flatMap((inside) => [...size, "--tmpfs", inside]),
      ...binds.flatMap(({ host, inside, writable }) => [writable ? "--bind" : "--ro-bind", host, inside]),
      ...["--chdir", INSIDE.code],
    ];
    const input = options.map((option) => `${option}\0`).join("");
    const [program = "", ...args] = [...start, "--args", "3", ...hiding.argv, ...confinedEntry(command)];
    return { program, args, cwd: stage, input, ownsTree: true };
  };
}

/** Not without util-linux, with a setuid bwrap, or where AppArmor denies capabilities to bwrap's children. */
function canHideMounts(bwrap: string): Promise<boolean> {
  const system = systemPaths().flatMap((path) => ["--ro-bind", path, path]);
  const mounts = [...system, "--proc", "/proc", "--dir", INSIDE.code];
  return ask([bwrap, ...ISOLATION, ...HIDING.options, ...mounts, ...HIDING.argv, "true"]).then(
    () => true,
    () => false,
  );
}

async function ask([program = "", ...args]: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { env: {}, timeout: 10_000 })).stdout;
}
