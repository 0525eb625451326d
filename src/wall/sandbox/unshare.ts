import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../../support/paths.js";
import { hostMounts, withSubmounts } from "./host-mounts.js";
import { confinedEntry, HIDE_MOUNTS, type Launcher } from "./launch.js";
import { type Bind, INSIDE } from "./layout.js";
import { planMounts } from "./plan.js";
import { DEVICES, stageRoot } from "./stage.js";
import { ADMIN_PATH, findProgram } from "./system.js";

const NEEDED = ["unshare", "setpriv", "setsid", "mount", "umount", "pivot_root"];
const NAMESPACES = ["--map-root-user", "--mount", "--net", "--pid", "--ipc", "--uts", "--fork", "--kill-child"];

/**
 * Process 1 of the sandbox, started in the stage. One `mount` call serves any number of masks. Some versions of it
 * say nothing when a bind stays writable, so each is checked. Loopback stays down where nothing can bring it up.
 */
const SETUP = `set -e
export PATH=${ADMIN_PATH.join(":")}
{ hostname sandbox || echo sandbox >/proc/sys/kernel/hostname || true; } 2>/dev/null
{ ip link set lo up || ifconfig lo up ||
  perl -e 'socket S, 2, 2, 0; $up = pack "Z16 s x22", "lo", 1; ioctl S, 0x8914, $up' || true; } 2>/dev/null
mount --no-mtab --no-canonicalize --all --fstab fstab
while IFS= read -r path; do
  if [ -w "$path" ] && [ ! -c "$path" ]; then printf "%s stayed writable" "\${path#root}" >&2; exit 1; fi
done <read-only
cd root
pivot_root . tmp
cd ${INSIDE.code}
umount --no-mtab --no-canonicalize --lazy /tmp
${HIDE_MOUNTS} setpriv --no-new-privs --securebits +noroot,+noroot_locked -- "$@"`;

export function unshare(): Launcher {
  const missing = NEEDED.filter((name) => !findProgram(name, ADMIN_PATH));
  if (missing.length > 0) throw new Error(`util-linux is missing or lacks ${missing.join(", ")}`);
  return (command, stage) => {
    const plan = planMounts(command);
    const { root, binds } = stageRoot(stage, plan, command.toolchain.launchers);
    const mounted = hostMounts();
    const all = binds.flatMap((bind) => withSubmounts(bind, mounted));
    const row = (source: string, inside: string, type: string, options: string) =>
      `${escapeField(source)} ${escapeField(join(root, inside))} ${type} ${options} 0 0\n`;
    const bindRow = ({ host, inside, writable }: Bind, extra = ",nodev") =>
      row(host, inside, "none", `rbind,${writable ? "rw" : "ro"},nosuid${extra}${lockedOptions(host, mounted)}`);
    const size = `size=${Math.ceil(command.limits.memoryMb)}m`;
    const table = [
      bindRow({ host: root, inside: "/", writable: false }),
      // Read-only, because the host's root may write the kernel's settings there even without capabilities.
      row("proc", "/proc", "proc", "ro,nosuid,nodev,noexec"),
      ...DEVICES.map((device) => bindRow({ host: device, inside: device, writable: false }, "")),
      ...plan.temporary.map((inside) => row("tmpfs", inside, "tmpfs", `nosuid,nodev,${size}`)),
      ...all.map((bind) => bindRow(bind)),
    ];
    const readOnly = ["/", ...all.filter((bind) => !bind.writable).map((bind) => bind.inside)];
    writeFileSync(join(stage, "fstab"), table.join(""));
    writeFileSync(join(stage, "read-only"), readOnly.map((path) => `root${path.replaceAll("\n", "?")}\n`).join(""));
    const chain = ["setpriv", "--pdeathsig", "KILL", "unshare", ...NAMESPACES, "setsid", "/bin/sh", "-c", SETUP, "sh"];
    const args = [`PATH=${ADMIN_PATH.join(":")}`, ...chain, ...confinedEntry(command)];
    return { program: "/usr/bin/env", args, cwd: stage, ownsTree: true };
  };
}

/** In a user namespace the kernel refuses a remount that would drop one of the host's restrictions. */
function lockedOptions(host: string, mounted: Map<string, string>): string {
  const [, options = ""] = [...mounted].findLast(([point]) => isInside(point, host)) ?? [];
  return options.split(",").includes("noexec") ? ",noexec" : "";
}

function escapeField(path: string): string {
  return path.replace(/[ \t\n\v\f\r\\#]/g, (letter) => `\\${letter.charCodeAt(0).toString(8).padStart(3, "0")}`);
}
