import { lstatSync } from "node:fs";
import { join } from "node:path";
import { RelativePath } from "../artifacts/common.js";
import { decodeText } from "../support/encoding.js";
import { sha256 } from "../support/hash.js";
import { hasRealFolders, readRegularFile, STAGING_NAME, settleFile, stageBytes } from "./safe-files.js";

/** A host folder as a role sees it. */
export interface Mount {
  /** Such as `code` or `refs/ref-1`. */
  name: string;
  root: string;
  /** The files that exist for the role, each with the hash that it must still have when read. */
  files: Map<string, string>;
  /** Why `path` may not be written, if it may not. A mount without this is read-only. */
  refuseWrite?(path: string): string | undefined;
  /** How a text file is shown, if not as it is. Edits match the stored text. */
  render?(path: string, text: string): string;
  /** Given a file's bytes before they are replaced or removed. */
  preserve?(bytes: Buffer): void;
  /** The bytes of a kept write, by their hash. */
  recall?(hash: string): Buffer | undefined;
}

/** A change to one file, by its hash before and after. Null means no file. */
export interface Write {
  path: string;
  before: string | null;
  after: string | null;
  /** Its bytes are kept elsewhere, and are staged only as it is settled. So one call may make many. */
  kept?: true;
}

/** Its message names only what the role itself asked for, and is the same whether or not a hidden file exists. */
export class AccessError extends Error {
  readonly denied: boolean;

  constructor(message: string, denied: boolean) {
    super(message);
    this.denied = denied;
  }
}

const MAX_NAME_BYTES = 255;
const MAX_PATH_BYTES = 1024;
/** What some file system takes for `.git`, once invisible characters are dropped. Git refuses these everywhere. */
const GIT_ALIAS = /^(\.git|git~1)[. ]*(:|$)/i;

/**
 * The one resolver from a role's paths to real files. Only listed files can be read, and only while they hash as
 * listed, so no link or swap can put other bytes in their place.
 */
export class Mounts {
  private readonly mounts: Mount[];

  constructor(mounts: Mount[]) {
    this.mounts = mounts;
  }

  /** The folders at the top. */
  get names(): string[] {
    return [...new Set(this.mounts.map(({ name }) => name.replace(/\/.*/, "")))];
  }

  /** Whether a folder at the top holds no file. */
  isEmpty(top: string): boolean {
    return this.mounts.every(({ name, files }) => files.size === 0 || name.split("/")[0] !== top);
  }

  /** The sorted paths of the files at or below `path`. The empty path means all. */
  list(path: string): string[] {
    const prefix = normalize(path);
    const folder = prefix && `${prefix}/`;
    const within = (file: string) => file === prefix || file.startsWith(folder);
    if (!this.mounts.some(({ name }) => within(name))) this.resolve(path);
    return this.mounts
      .filter(({ name }) => within(name) || folder.startsWith(`${name}/`))
      .flatMap(({ name, files }) => [...files.keys()].map((file) => `${name}/${file}`))
      .filter(within)
      .sort();
  }

  read(path: string): Buffer {
    const { mount, file } = this.resolve(path);
    const hash = mount.files.get(file);
    if (hash === undefined) throw new AccessError(`There is no file ${path}. list_files shows what there is.`, false);
    const bytes = readRegularFile(join(mount.root, file));
    if (bytes && sha256(bytes) === hash) return bytes;
    throw new AccessError(`${path} was changed outside this session, and cannot be read.`, true);
  }

  /** A file as a role is shown it. Undefined if it is not text. */
  readText(path: string): string | undefined {
    const { mount, file } = this.resolve(path);
    const text = decodeText(this.read(path))?.text;
    return text !== undefined && mount.render ? mount.render(file, text) : text;
  }

  has(path: string): boolean {
    const { mount, file } = this.resolve(path);
    return mount.files.has(file);
  }

  /** Throws unless the role may write `path`. It does not look at the disk, so it tells nothing of hidden files. */
  checkWrite(path: string): void {
    const { mount, file } = this.resolve(path);
    const refusal = mount.refuseWrite ? mount.refuseWrite(file) : `${mount.name}/ is read-only.`;
    if (refusal) throw new AccessError(`You may not write ${path}. ${refusal}`, true);
  }

  /** Throws unless the role may write `path`, and a file can be there. */
  checkPlace(path: string): void {
    this.checkWrite(path);
    const { mount, file } = this.resolve(path);
    if (!isFitPath(file) || !isFree(mount, file)) {
      throw new AccessError(`You may not write ${path}. Choose another path.`, true);
    }
  }

  /** As `stage`, for bytes that the mount can recall. */
  stageKept(path: string, after: string): Write {
    this.checkPlace(path);
    const { mount, file } = this.resolve(path);
    const before = mount.files.get(file) ?? null;
    if (before !== null) mount.preserve?.(this.read(path));
    return { path: `${mount.name}/${file}`, before, after, kept: true };
  }

  /** Does all of a write that can fail, and changes nothing that a reader sees. Null removes the file. */
  stage(path: string, bytes: Buffer | null): Write {
    this.checkWrite(path);
    const { mount, file } = this.resolve(path);
    const before = mount.files.get(file) ?? null;
    const previous = before !== null || bytes === null ? this.read(path) : undefined;
    this.checkPlace(path);
    if (previous) mount.preserve?.(previous);
    if (bytes) stageBytes(join(mount.root, file), bytes);
    return { path: `${mount.name}/${file}`, before, after: bytes && sha256(bytes) };
  }

  /** Makes a staged write take effect. Doing it twice does no harm. */
  settle(write: Write): void {
    const { mount, file } = this.resolve(write.path);
    const kept = write.kept && write.after ? mount.recall?.(write.after) : undefined;
    if (!settleFile(mount.root, file, write, kept)) return;
    if (write.after === null) mount.files.delete(file);
    else mount.files.set(file, write.after);
  }

  private resolve(path: string): { mount: Mount; file: string } {
    const normal = normalize(path);
    const mount = this.mounts.find(({ name }) => normal.startsWith(`${name}/`) || normal === name);
    if (mount && RelativePath.safeParse(normal).success) return { mount, file: normal.slice(mount.name.length + 1) };
    const names = this.names.map((name) => `${name}/`).join(", ");
    throw new AccessError(`Access denied. A path starts with one of ${names} and has no ".." in it.`, true);
  }
}

function normalize(path: string): string {
  return path.replace(/^\.(\/|$)/, "").replace(/(?<=[^/])\/$/, "");
}

/** Artifacts list files as JSON objects, and a key `__proto__` would drop out of those, and so out of every check. */
function isFitPath(file: string): boolean {
  const isFitName = (name: string) =>
    name !== "" &&
    name.toLowerCase() !== STAGING_NAME &&
    !GIT_ALIAS.test(name.replace(/\p{Cf}/gu, "")) &&
    Buffer.byteLength(name) <= MAX_NAME_BYTES;
  const fits = file.isWellFormed() && Buffer.byteLength(file) <= MAX_PATH_BYTES;
  return fits && file !== "__proto__" && file.split("/").every(isFitName);
}

/** Nothing that the role cannot see stands on the way to the file, or in its place. */
function isFree({ root, files }: Mount, file: string): boolean {
  return hasRealFolders(root, file) && (files.has(file) || !lstatSync(join(root, file), { throwIfNoEntry: false }));
}
