import { execFile } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import { promisify } from "node:util";
import { confinedEntry, type Launcher } from "./launch.js";
import { INSIDE } from "./layout.js";
import { planMounts } from "./plan.js";
import { DEVICES, stageRoot } from "./stage.js";
import { ADMIN_PATH, findProgram } from "./system.js";

const ISOLATION = [
  ["--unshare-all", "--unshare-user"],
  ["--die-with-parent", "--new-session", "--as-pid-1"],
  ["--cap-drop", "ALL"],
  ["--uid", "1000", "--gid", "1000"],
  ["--hostname", "sandbox"],
].flat();

export async function bubblewrap(): Promise<Launcher> {
  const program = findProgram("bwrap", [
    ...ADMIN_PATH,
    ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute),
  ]);
  if (!program) throw new Error("bwrap is not installed");
  const canSize = (await promisify(execFile)(program, ["--help"], { timeout: 10_000 })).stdout.includes("--size");
  return (command, stage) => {
    const plan = planMounts(command);
    const { root, binds } = stageRoot(stage, plan, command.toolchain.launchers);
    const size = canSize ? ["--size", String(Math.ceil(command.limits.memoryMb) * 2 ** 20)] : [];
    const options = [
      ...ISOLATION,
      ...["--ro-bind", root, "/"],
      // Read-only, because the host's root may write the kernel's settings there even without capabilities.
      ...["--proc", "/proc", "--remount-ro", "/proc"],
      ...DEVICES.flatMap((device) => ["--dev-bind", device, device]),
      ...plan.temporary.flatMap((inside) => [...size, "--tmpfs", inside]),
      ...binds.flatMap(({ host, inside, writable }) => [writable ? "--bind" : "--ro-bind", host, inside]),
      ...["--chdir", INSIDE.code],
    ];
    const input = options.map((option) => `${option}\0`).join("");
    return { program, args: ["--args", "3", ...confinedEntry(command)], cwd: stage, input, ownsTree: true };
  };
}
