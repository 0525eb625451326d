import { lstatSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Language } from "../parity/languages/language.js";
import { endOfLog } from "../parity/languages/leavings.js";
import { isInside } from "../support/paths.js";
import { shellLine } from "../support/text.js";
import type { Toolchain } from "../wall/sandbox/sandbox.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { type Build, makeTree, openBuild, type Place, pathTo } from "./build.js";
import { cached, type Entry, type Failure, type Fill } from "./cache.js";
import { fetchedFolder, fetchingOf, howToApprove, type Recipe } from "./fetching.js";
import { npmBuildOf } from "./needs/npm.js";
import type { Setup } from "./setup.js";
import { productStamp, toolchainStamp, treeStamp } from "./stamps.js";

/** For each command of a build. A large library in C++ takes longer than a test may. */
export const BUILD_SECONDS = 20 * 60;

/** The sandbox in which one tree is prepared. */
export interface Bench {
  backend: string;
  toolchain: Toolchain;
  /** Its `execute` mounts the setup's folders. */
  placeFor(setup: Setup, scratch: string): Place;
  /** Gives an empty folder, for a tree whose builds are not worth caching. */
  temporary?(): string;
  signal?: AbortSignal;
}

export interface Prepared {
  /** With its dependencies. Its root is a copy, where a command has changed the tree. */
  setup: Setup;
  /** For a tree with a `compiler`. */
  build?: Build;
}

/** Builds the tree as far as it needs that, with what has been fetched for it by now. It fetches nothing itself. */
export async function prepare(
  bench: Bench,
  tree: Setup,
  recipe: Recipe,
  compiler?: { language: Language; name?: string },
): Promise<Prepared | Failure> {
  const fetching = fetchingOf(tree, recipe);
  const fetched = fetchedFolder(fetching);
  if (fetching && !fetching.need && !fetched) return { failure: "Its fetch command has not been approved." };
  const served = fetched && !fetching?.need ? movedTo(tree, fetched) : withDependencies(tree, recipe);
  const command = recipe.buildCommand ?? (fetched && !compiler ? npmBuildOf(served.root) : undefined);
  const keep = keeperFor(bench, recipe);
  const isCompilers = compiler?.language.takesCommand;
  const setup = command && !isCompilers ? await afterCommand(bench, keep, served, command) : served;
  if ("failure" in setup || !compiler) return "failure" in setup ? setup : { setup };

  const { language, name = language.nameOf(tree.root) } = compiler;
  const { backend, signal } = bench;
  const toBuild = { ...setup, ...(isCompilers && { buildCommand: command }) };
  const entry = await keep(toBuild, [productStamp(language), name, command], (folder) =>
    makeTree({ backend, place: bench.placeFor(toBuild, folder), signal }, language, toBuild, name),
  );
  return "failure" in entry ? entry : { setup, build: openBuild(backend, language, toBuild, entry) };
}

/** `failure`, and how to approve the fetching that may mend it. */
export function withWayOn(failure: string, tree: Setup, recipe: Recipe): string {
  const fetching = fetchingOf(tree, recipe);
  return fetching && !fetchedFolder(fetching) ? `${failure}\n${howToApprove(fetching)}` : failure;
}

/** The tree among the dependencies that its manifest names, once those are fetched. */
export function withDependencies(tree: Setup, recipe: Recipe): Setup {
  const fetched = recipe.fetchCommand ? undefined : fetchedFolder(fetchingOf(tree, recipe));
  if (!fetched) return tree;
  const stack = stackOf(tree)?.name;
  if (stack !== "Node" && stack !== "Python") return { ...tree, mounts: { ...tree.mounts, fetched } };
  const [mount, folder] = stack === "Node" ? ["node_modules", "node_modules"] : ["fetched", "python"];
  const library = tree.library && { ...tree.library, paths: [...tree.library.paths, join(fetched, folder)] };
  return { ...tree, mounts: { ...tree.mounts, [mount]: join(fetched, folder) }, library };
}

type Keep = <Note>(tree: Setup, how: unknown, fill: Fill<Note>) => Promise<Entry<Note> | Failure>;

function keeperFor({ backend, toolchain, temporary, signal }: Bench, { withheld = [] }: Recipe): Keep {
  return async ({ root, mounts }, how, fill) => {
    if (temporary) {
      const folder = temporary();
      const result = await fill(folder);
      return "failure" in result ? result : { folder, ...result };
    }
    const stamp = treeStamp(root);
    const beside = Object.values(mounts).filter((folder) => folder !== root);
    const unseen = withheld.map((path) => relative(root, path));
    const fillSoundly: typeof fill = async (folder) => {
      const result = await fill(folder);
      return treeStamp(root) === stamp ? result : { failure: "Its files changed while it was built. Try again." };
    };
    const key = [how, stamp, basename(root), beside, unseen, backend, toolchainStamp(toolchain)];
    return cached("trees", key, fillSoundly, signal);
  };
}

/** The tree as `command` leaves a copy of it. */
async function afterCommand(bench: Bench, keep: Keep, tree: Setup, command: string): Promise<Setup | Failure> {
  const name = basename(tree.root);
  const entry = await keep(tree, command, async (folder) => {
    const place = bench.placeFor(tree, folder);
    const quoted = (host: string) => shellLine([pathTo(host, tree, bench.backend, place)]);
    const { fetched } = tree.mounts;
    const script = [
      ...(fetched ? [`fetched=$(cd ${quoted(fetched)}; pwd -P)`, WITH_FETCHED] : []),
      `cp -RPp ${quoted(tree.root)}/. ${shellLine([`./${name}`])}; chmod -R u+w .; cd ${shellLine([`./${name}`])}`,
      'exec sh -c "$1"',
    ];
    const { exitCode, output } = await place.execute(["sh", "-ec", script.join("\n"), "sh", command]);
    // A link in its place would have a folder of the host mounted.
    if (exitCode === 0 && lstatSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory())
      return { note: null };
    const remedy = "It runs in a copy of the folder, with no network. Correct it with --build-command.";
    return { failure: `\`${command}\` failed:\n${endOfLog(output)}\n${remedy}` };
  });
  return "failure" in entry ? entry : movedTo(tree, entry.folder);
}

/** Where each package manager looks for what was fetched. */
const WITH_FETCHED = `[ ! -d "$fetched/cargo" ] || cp -R "$fetched/cargo" .cargo
export GOMODCACHE="$fetched/go" CLASSPATH="$fetched/lib/*:." PYTHONPATH="$fetched"`;

/** The same tree in `folder`, under its own name. */
export function movedTo(tree: Setup, folder: string): Setup {
  const { root, mounts, library } = tree;
  const moved = (path: string) =>
    path === dirname(root) || isInside(root, path) ? join(folder, relative(dirname(root), path)) : path;
  const mounted = Object.entries(mounts).map(([name, host]) => [name, host === root ? moved(host) : host]);
  return {
    ...tree,
    root: moved(root),
    mounts: Object.fromEntries(mounted),
    library: library && { ...library, module: moved(library.module), paths: library.paths.map(moved) },
  };
}
