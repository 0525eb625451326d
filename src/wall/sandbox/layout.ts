import { UserError } from "../../support/errors.js";
import type { SandboxCommand } from "./sandbox.js";

/** Paths inside a sandbox. They are the same on every host. */
export const INSIDE = { code: "/work/code", home: "/home/builder", launchers: "/opt/launchers" } as const;

export interface Bind {
  host: string;
  inside: string;
  writable: boolean;
}

/** What a command asks to see, beyond the system's own folders. */
export function requestedBinds({ scratch, readOnly, toolchain }: SandboxCommand): Bind[] {
  return [
    ...toolchain.mounts.map((mount) => ({ ...mount, writable: false })),
    ...Object.entries(readOnly).map(([name, host]) => ({ host, inside: workPath(name), writable: false })),
    { host: scratch, inside: INSIDE.code, writable: true },
  ];
}

function workPath(name: string): string {
  const steps = name.split("/");
  if (steps[0] === "code" || steps.some((step) => ["", ".", ".."].includes(step))) {
    throw new UserError("SANDBOX_BAD_MOUNT", `${JSON.stringify(name)} cannot name a read-only mount.`, {
      remedy: 'Use a plain folder name other than "code".',
    });
  }
  return `/work/${name}`;
}
