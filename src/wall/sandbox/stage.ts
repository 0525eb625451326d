import { mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../../support/paths.js";
import { type Bind, INSIDE } from "./layout.js";
import type { MountPlan } from "./plan.js";

/** A command runs under one of these, depending on the back end. */
const IDS = [...new Set([1000, 0, process.getuid?.() ?? 0, process.getgid?.() ?? 0])];
const SETTINGS = {
  "/etc/passwd": IDS.map((id) => `builder:x:${id}:${id}::${INSIDE.home}:/bin/sh\n`).join(""),
  "/etc/group": IDS.map((id) => `builder:x:${id}:\n`).join(""),
  "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
  "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
};
const DEVICE_LINKS = [
  { inside: "/dev/fd", target: "/proc/self/fd" },
  ...["stdin", "stdout", "stderr"].map((name, fd) => ({ inside: `/dev/${name}`, target: `/proc/self/fd/${fd}` })),
];
export const DEVICES = ["null", "zero", "full", "random", "urandom"].map((name) => `/dev/${name}`);

/** Builds a sandbox's root in `stage`, with its links, settings and mount points. Returns it and the binds, masks last. */
export function stageRoot(stage: string, plan: Omit<MountPlan, "hidden">, launchers: Record<string, string> = {}) {
  const root = join(stage, "root");
  const empty = { file: join(stage, "empty-file"), folder: join(stage, "empty-folder") };
  put(empty.file, "");
  mkdirSync(empty.folder);
  for (const folder of ["/proc", ...plan.temporary]) mkdirSync(join(root, folder), { recursive: true });
  for (const device of DEVICES) put(join(root, device), "");
  for (const [path, text] of Object.entries(SETTINGS)) put(join(root, path), text);
  for (const { host, inside } of plan.binds) {
    if (plan.binds.some((outer) => outer.inside !== inside && isInside(outer.inside, inside))) continue;
    if (statSync(host).isDirectory()) mkdirSync(join(root, inside), { recursive: true });
    else put(join(root, inside), "");
  }
  for (const { inside, target } of [...plan.links, ...DEVICE_LINKS]) {
    mkdirSync(dirname(join(root, inside)), { recursive: true });
    symlinkSync(target, join(root, inside));
  }
  writeLaunchers(join(root, INSIDE.launchers), launchers);
  const masks = plan.masks.map(
    ({ inside, folder }): Bind => ({ host: folder ? empty.folder : empty.file, inside, writable: false }),
  );
  return { root, binds: [...plan.binds, ...masks] };
}

export function writeLaunchers(folder: string, launchers: Record<string, string>): void {
  for (const [name, script] of Object.entries(launchers)) put(join(folder, name), `#!/bin/sh\n${script}\n`, 0o755);
}

function put(path: string, text: string, mode = 0o644): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}
