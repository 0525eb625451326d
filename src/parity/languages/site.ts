import { mkdirSync } from "node:fs";
import { join, posix } from "node:path";
import type { Subject } from "../subject.js";
import type { Site } from "./language.js";

/** A site in `folder`, a new folder of the place's scratch. `root` is the library's, as a path from that scratch. */
export function siteWithin(
  place: Pick<Subject, "scratch" | "execute">,
  folder: string,
  library: Pick<Site, "folder" | "root" | "fetched" | "command">,
): Site {
  const scratch = join(place.scratch, folder);
  mkdirSync(scratch);
  return {
    scratch,
    execute: (argv) => place.execute(["/bin/sh", "-c", 'cd "$0" && exec "$@"', folder, ...argv]),
    folder: library.folder,
    root: posix.join("..", library.root),
    fetched: library.fetched && posix.join("..", library.fetched),
    command: library.command,
  };
}
