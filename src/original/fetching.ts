import { cpSync, lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UserError } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import { makeWritable } from "../support/remove-tree.js";
import { shellLine, someOf } from "../support/text.js";
import { runIn } from "../wall/dependencies/install.js";
import type { Need } from "../wall/dependencies/need.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { compilerOf } from "./build.js";
import { cached, findEntry } from "./cache.js";
import { npmNeedOf } from "./needs/npm.js";
import { pipNeedOf } from "./needs/pip.js";
import type { Setup } from "./setup.js";
import { treeStamp } from "./stamps.js";

/** What the user has said of how a tree is prepared. */
export interface Recipe {
  /** The two never share what was fetched. */
  side: "the original" | "the new code";
  fetchCommand?: string;
  buildCommand?: string;
  /** Whether its own tests will be run. */
  withTests?: boolean;
  /** Host paths whose content no copy of the tree may hold. */
  withheld?: string[];
}

/** One tree's fetching, whether or not it has been done. */
export interface Fetching {
  /** What a person is shown before it is approved. */
  words: string[];
  /** Undefined where the user gave the command, which leaves a copy of the tree with all that it needs. */
  need?: Need;
  key: unknown;
  fill(folder: string, signal?: AbortSignal): Promise<void>;
}

export interface Consent {
  /** By the flag. */
  isGiven?: boolean;
  /** Where there is a person. */
  ask?(words: string[]): Promise<boolean>;
  /** Called just before a fetch that nobody was asked about. */
  show?(words: string[]): void;
}

/** Undefined: the tree asks for nothing that it lacks. */
export function fetchingOf(tree: Setup, recipe: Recipe): Fetching | undefined {
  const { side, fetchCommand, withTests = false } = recipe;
  if (fetchCommand) return ownFetching(tree.root, fetchCommand, recipe);
  const need = needOf(tree, withTests);
  if (!need) return undefined;
  const { packages, files, commands, env } = need;
  return {
    need,
    words: [
      `The manifest of ${side} asks for ${someOf(packages, 12)}. To fetch that, cleanroom runs this in a folder of its own:`,
      ...commands.map((command) => `  ${shellLine(command)}`),
      `It uses the network, and runs no code of ${side} or of those packages.`,
    ],
    key: [side, files, commands, need.platform, process.platform, process.arch],
    async fill(folder, signal) {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        writeFileSync(join(folder, path), text);
      }
      for (const command of commands) await runIn(folder, command, env?.(folder), signal);
    },
  };
}

/** Where it is, once it has been approved and done. */
export function fetchedFolder(fetching: Fetching | undefined): string | undefined {
  return fetching && findEntry("trees", fetching.key)?.folder;
}

/** What to add to the failure of a tree that may only lack this. */
export function howToApprove({ words }: Fetching): string {
  return [...words, "To approve that, add --fetch."].join("\n");
}

/**
 * The result of `attempt`, after fetching if that is approved. A person is asked only where it has failed, so a tree that
 * works as it lies raises no question. Throws where the fetch fails.
 */
export async function withFetching<T>(
  fetching: Fetching | undefined,
  { isGiven, ask, show, signal }: Consent & { signal?: AbortSignal },
  attempt: () => Promise<T>,
  hasFailed: (result: T) => boolean | Promise<boolean>,
): Promise<T> {
  if (!fetching || fetchedFolder(fetching)) return attempt();
  if (isGiven) show?.(fetching.words);
  else {
    const result = await attempt();
    if (!(ask && (await hasFailed(result)) && (await ask(fetching.words)))) return result;
  }
  try {
    await cached("trees", fetching.key, (folder) => fetching.fill(folder, signal).then(() => ({ note: null })), signal);
  } catch (error) {
    if (!(error instanceof UserError && error.code === "INSTALL_FAILED")) throw error;
    const remedy = "Nothing was kept. Mend the cause and add --fetch again, or say how to fetch with --fetch-command.";
    throw new UserError("FETCH_FAILED", error.message, { remedy });
  }
  return attempt();
}

function needOf({ language, root, mounts, library }: Setup, withTests: boolean): Need | undefined {
  const stack = stackOf({ language })?.name ?? "";
  const isServed = "dependencies/1" in mounts || "site-packages" in mounts;
  if (stack === "Node") return isServed ? undefined : npmNeedOf(root, withTests);
  if (stack !== "Python") return compilerOf({ language: stack })?.needOf?.(root, withTests);
  return isServed || library?.paths.some((path) => path.endsWith("site-packages"))
    ? undefined
    : pipNeedOf(root, withTests);
}

function ownFetching(root: string, command: string, { side, withheld = [] }: Recipe): Fetching {
  const isCopied = (path: string) => {
    const stats = lstatSync(path);
    if (stats.isDirectory()) return true;
    return (stats.isFile() || stats.isSymbolicLink()) && !withheld.some((place) => isInside(place, path));
  };
  return {
    words: [
      `To fetch what ${side} needs, cleanroom runs your command in a copy of it:`,
      `  ${command}`,
      "It runs outside the sandbox, with your rights and the network, and so does all that it starts.",
    ],
    key: [side, command, basename(root), treeStamp(root), withheld],
    async fill(folder, signal) {
      const copy = join(folder, basename(root));
      cpSync(root, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isCopied });
      makeWritable(copy);
      await runIn(copy, ["sh", "-c", command], {}, signal);
    },
  };
}
