import { homedir } from "node:os";
import { join } from "node:path";
import { expandPath, realPath } from "./paths.js";

/** `trees` holds what was made from an original or fetched for one. `warm` holds what was made from toolchains alone. */
export type Shelf = "trees" | "warm";

export function cacheFolder(shelf: Shelf): string {
  const { CLEAN_ROOM_CACHE, XDG_CACHE_HOME } = process.env;
  const top = CLEAN_ROOM_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "cleanroom");
  return realPath(join(expandPath(top), `cleanroom-${shelf}`));
}
