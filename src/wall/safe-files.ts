import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { RelativePath } from "../artifacts/common.js";
import { sha256 } from "../support/hash.js";

/** Holds a staged write's bytes, in the folder of its target. */
export const STAGING_NAME = ".cleanroom-staged";

/** Puts `bytes` beside `target`, ready for `settleFile`. It keeps the target's mode; a new script is executable. */
export function stageBytes(target: string, bytes: Buffer): void {
  const staged = join(dirname(target), STAGING_NAME);
  const script = bytes.subarray(0, 3).toString() === "#!/";
  const mode = lstatSync(target, { throwIfNoEntry: false })?.mode ?? (script ? 0o777 : 0o666);
  mkdirSync(dirname(target), { recursive: true });
  rmSync(staged, { force: true });
  writeFileSync(staged, bytes, { flag: "wx", mode, flush: true });
}

/**
 * Makes a change take effect, unless the file is no longer as it was before: an edit by hand since a crash is kept.
 * Returns whether the file is now as the change wants it. `unstaged` is its bytes, if they are yet to be staged.
 */
export function settleFile(
  root: string,
  file: string,
  { before, after }: { before: string | null; after: string | null },
  unstaged?: Buffer,
): boolean {
  if (!hasRealFolders(root, file)) return false;
  const target = join(root, file);
  const present = hashOfFile(target) ?? null;
  if (after === null) {
    if (present === null || present !== before) return present === null;
    rmSync(target);
    for (let folder = dirname(file); folder !== "." && isEmpty(join(root, folder)); folder = dirname(folder)) {
      rmdirSync(join(root, folder));
    }
    return true;
  }
  if (unstaged && present !== after) stageBytes(target, unstaged);
  const staged = join(dirname(target), STAGING_NAME);
  if (hashOfFile(staged) !== after) return present === after;
  if (present === before) renameSync(staged, target);
  else rmSync(staged);
  return present === before || present === after;
}

/** Whether each folder on the way to `file` is a real one or absent, and so no link leads out of `root`. */
export function hasRealFolders(root: string, file: string): boolean {
  const names = file.split("/");
  return names.slice(0, -1).every((_, at) => {
    return lstatSync(join(root, ...names.slice(0, at + 1)), { throwIfNoEntry: false })?.isDirectory() ?? true;
  });
}

/** Undefined for anything but a regular file: a link is not followed, and a pipe is not waited for. */
export function readRegularFile(path: string): Buffer | undefined {
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    return fstatSync(fd).isFile() ? readFileSync(fd) : undefined;
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function hashOfFile(path: string): string | undefined {
  const bytes = readRegularFile(path);
  return bytes && sha256(bytes);
}

/** The regular files below `root` with their hashes, passing over links and `.git`. */
export function hashFolder(root: string, folder = ""): Map<string, string> {
  if (!existsSync(root)) return new Map();
  return new Map(
    readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry): [string, string][] => {
      const path = folder + entry.name;
      if (!RelativePath.safeParse(path).success || entry.name === STAGING_NAME) return [];
      if (entry.isDirectory()) return [...hashFolder(root, `${path}/`)];
      const hash = hashOfFile(join(root, path));
      return hash ? [[path, hash]] : [];
    }),
  );
}

function isEmpty(folder: string): boolean {
  return readdirSync(folder).length === 0;
}
