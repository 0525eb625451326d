import { accessSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isInside } from "../../support/paths.js";

export const SYSTEM_PATH = ["/usr/local/bin", "/usr/local/go/bin", "/usr/bin", "/bin"];
export const ADMIN_PATH = [...SYSTEM_PATH, "/usr/local/sbin", "/usr/sbin", "/sbin"];

/** `src` is left out on purpose: projects are often kept in `/usr/src`. */
const PROGRAM_FOLDERS = /^(s?bin|lib(32|64|x32|exec)?|include|share|go|\w+-linux-gnu\w*)$/;
const PROGRAM_SETTINGS = /^(alternatives|ld\.so\..*|ld-musl-.*|java(-.*)?|crypto-policies|protocols|services)$/;
/** Its programs load their libraries from other packages' folders. */
const HOMEBREW = ["/opt/homebrew", "/usr/local"];

/** The host's files and folders that every sandbox shows, read-only and at their own paths. Some are links. */
export function systemPaths(): string[] {
  return [
    ...entries("/", /^(s?bin|lib(32|64|x32)?)$/),
    ...entries("/usr", PROGRAM_FOLDERS),
    ...entries("/usr/local", PROGRAM_FOLDERS),
    ...entries("/etc", PROGRAM_SETTINGS),
    // Maven's settings.xml may hold the passwords of package repositories.
    ...entries("/etc/maven", /^(?!settings)/),
    ...(process.platform === "darwin" ? HOMEBREW.flatMap((prefix) => entries(prefix, /^(Cellar|opt)$/)) : []),
  ];
}

export function isSystemPath(path: string): boolean {
  return systemPaths().some((folder) => isInside(folder, path));
}

/** The first executable file called `name` in `folders`. */
export function findProgram(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isExecutable);
}

/** A back end's own program, from the system's folders or else from `PATH`. Throws when it is missing. */
export function requireProgram(name: string): string {
  const program = findProgram(name, [...ADMIN_PATH, ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)]);
  if (!program) throw new Error(`${name} is not installed`);
  return program;
}

/** The paths in `folder` whose names match. A missing folder has none. */
export function entries(folder: string, pattern: Pick<RegExp, "test">): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name))
    .filter((path) => existsSync(path));
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
