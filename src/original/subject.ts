import { dirname, join, relative } from "node:path";
import type { Subject } from "../parity/subject.js";
import { isInside } from "../support/paths.js";
import { type Setup, virtualEnvironments } from "./setup.js";

export const WITHOUT_MOUNTS = ["none", "seatbelt"];

export interface OriginalSubject extends Subject {
  /** The source root, as a path from `scratch` in the sandbox. It is read-only. */
  root: string;
}

/** The original as `sandbox` shows it. Its `execute` must mount the setup's folders. */
export function subjectOf(
  { language, mounts, root, command, library }: Setup,
  backend: string,
  sandbox: Pick<Subject, "scratch" | "execute">,
): OriginalSubject {
  const fromScratch = (host: string) => {
    if (WITHOUT_MOUNTS.includes(backend)) return relative(sandbox.scratch, host);
    const mount = Object.entries(mounts).find(([, folder]) => isInside(folder, host));
    // Only the folder above a Python package lies in no mount.
    return mount ? join("..", mount[0], relative(mount[1], host)) : join("..", dirname(Object.keys(mounts)[0] ?? ""));
  };
  const placed = (argv: string[]) => argv.map((part) => (part.startsWith("./") ? fromScratch(join(root, part)) : part));
  const beside = Object.values(mounts).filter((folder) => folder !== root);
  return {
    ...sandbox,
    ...(command &&
      /python/i.test(language) && { packages: [...virtualEnvironments(root), ...beside].map(fromScratch) }),
    root: fromScratch(root),
    command: command && placed(command),
    library: library && {
      adapter: Array.isArray(library.adapter) ? placed(library.adapter) : library.adapter,
      module: library.adapter === "node" ? fromScratch(library.module) : library.module,
      paths: library.paths.map(fromScratch),
      spelling: "same",
    },
  };
}
