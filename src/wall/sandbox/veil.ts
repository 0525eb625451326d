import { existsSync } from "node:fs";
import { isInside, realPath } from "../../support/paths.js";
import { requireProgram } from "./system.js";

/** `$1` and `$2` are the programs. The second namespace locks the covers in place, and gives the user's ids back. */
const COVER = `mount=$1 unshare=$2 user=$3 group=$4; shift 4
while [ "$1" != -- ]; do "$mount" --no-mtab -t tmpfs -o ro tmpfs "$1"; shift; done
exec "$unshare" --map-user="$user" --map-group="$group" --mount "$@"`;

/**
 * Words to put before a command, so that it has the whole host, but `folders` look empty. This is no sandbox: the
 * command can ask any service of the user's to read them. Undefined for a back end that cannot do it.
 */
export function veil(backend: string, folders: string[]): string[] | undefined {
  const real = [...new Set(folders.filter(existsSync).map(realPath))];
  const outermost = real.filter((path) => !real.some((other) => other !== path && isInside(other, path)));
  if (backend === "bubblewrap") {
    const covers = outermost.flatMap((path) => ["--tmpfs", path, "--remount-ro", path]);
    return [requireProgram("bwrap"), "--unshare-user", "--cap-drop", "ALL", "--dev-bind", "/", "/", ...covers, "--"];
  }
  if (backend !== "unshare") return undefined;
  const unshare = requireProgram("unshare");
  const given = [requireProgram("mount"), unshare, `${process.getuid?.()}`, `${process.getgid?.()}`, ...outermost];
  return [unshare, "--map-root-user", "--mount", "/bin/sh", "-ec", COVER, "sh", ...given, "--"];
}
