import { posix } from "node:path";
import { SCRIPT, TYPES } from "./entry-points.js";
import { Multimap, reach } from "./graph.js";
import { modulesAt, modulesUsedBy } from "./imports.js";
import { readText } from "./read.js";
import { type Entry, SourceTree } from "./source-tree.js";

/** A part of a path that names the format of a build. */
const FORMAT =
  /^(f?esm?\d*|esnext|mjs|cjs|mts|cts|commonjs|umd|amd|iife|browser|modern|legacy|bundle|global|prod(uction)?)$/;
const SOURCE_FOLDER = /^(src|source)\//;
/** What a compiler or bundler makes up: `_a`, `__awaiter`, `parser_1`, `parse$1`. */
const MADE_UP = /^_|[_$]\d+$|^.$/;
const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
/** A twin may add a wrapper's or a helper's few names. */
const SHARED_NAMES = 0.75;
/** Fewer lines than this only pass on what another file exports. */
const STUB_LINES = 20;

export interface Builds {
  /** Files that hold, in another format, code that the rest hold too. */
  twins: Set<Entry>;
  /** Those of the `machineMade` files that are all that a package has of its code. */
  needed: Set<Entry>;
}

/**
 * Chooses one build of each npm package: its source if it has that, and else the build that Node runs.
 * `machineMade` tells which of the entries are generated or minified.
 */
export function chooseBuilds(entries: Entry[], machineMade: ReadonlyMap<Entry, string>): Builds {
  const builds: Builds = { twins: new Set(), needed: new Set() };
  const manifests = new Map(
    entries.filter((entry) => entry.package?.entryPoints).map((entry) => [posix.dirname(entry.path), entry]),
  );
  if (manifests.size === 0) return builds;
  const owners = new Map<string, Entry | undefined>([["/", undefined], ...manifests]);
  const ownerOf = (folder: string): Entry | undefined => {
    if (!owners.has(folder)) owners.set(folder, ownerOf(posix.dirname(folder)));
    return owners.get(folder);
  };
  const scripts = new Multimap<Entry | undefined, Entry>();
  for (const entry of entries) {
    if (entry.file.category === "code" && SCRIPT.test(entry.path))
      scripts.add(ownerOf(posix.dirname(entry.path)), entry);
  }
  const tree = new SourceTree(entries);
  for (const manifest of manifests.values()) choose(tree, manifest, scripts.get(manifest), machineMade, builds);
  return builds;
}

function choose(
  tree: SourceTree,
  manifest: Entry,
  scripts: readonly Entry[],
  machineMade: ReadonlyMap<Entry, string>,
  { twins, needed }: Builds,
): void {
  const home = posix.dirname(manifest.path);
  const inside = ({ path }: Entry) => path.slice(home.length + 1);
  const own = new Set(scripts);
  const usedFrom = (starts: Entry[]) =>
    reach(starts, (entry) => modulesUsedBy(tree, entry).filter((used) => own.has(used)));
  const isMinified = (entry: Entry) => machineMade.get(entry) === "minified";
  const offered = (manifest.package?.entryPoints ?? []).map((paths) =>
    paths.flatMap((path) => modulesAt(tree, posix.join(home, path))).filter((entry) => own.has(entry)),
  );
  const firsts = offered.flatMap((each) => each.find((entry) => !isMinified(entry)) ?? each[0] ?? []);
  const [front] = firsts;
  if (!front) return;

  const run = usedFrom(firsts);
  const source = scripts.filter((entry) => SOURCE_FOLDER.test(inside(entry)) && !TYPES.test(entry.path));
  const isBuilt = source.length > 0 && !source.some((entry) => run.has(entry));
  const written = [...usedFrom([front])].filter((entry) => !machineMade.has(entry));
  // Generated tables beside a library's own code stay aside.
  if (source.length === 0 && written.reduce((sum, { file }) => sum + file.metrics.lines, 0) < STUB_LINES) {
    for (const entry of run) if (machineMade.has(entry)) needed.add(entry);
  }

  const alternatives = usedFrom(offered.flat());
  const format = new Set([...run].flatMap((entry) => formatsOf(inside(entry))));
  const top = (entry: Entry) => inside(entry).split("/")[0];
  const mayBeTwin = (entry: Entry) => {
    if (SOURCE_FOLDER.test(inside(entry))) return false;
    if (isBuilt && top(entry) === top(front)) return true;
    if (run.has(entry)) return false;
    const formats = formatsOf(inside(entry));
    const isBeside = /\.[cm][jt]s$/.test(entry.path) && tree.at(entry.path.replace(/[cm]([jt]s)$/, "$1"));
    return alternatives.has(entry) || Boolean(isBeside) || formats.some((each) => !format.has(each));
  };
  const readable = scripts.filter((entry) => needed.has(entry) || !machineMade.has(entry));
  // Types are no twin of the code that they describe, unless its source is there.
  for (const ofTypes of [false, true]) {
    const kind = readable.filter((entry) => TYPES.test(entry.path) === ofTypes);
    const suspects = new Set(kind.filter(mayBeTwin));
    const kept = [...kind.filter((entry) => !suspects.has(entry)), ...(ofTypes && isBuilt ? source : [])];
    for (const twin of repeating(suspects, kept)) twins.add(twin);
  }
}

/** The suspects that declare little but what `kept`, or an earlier suspect, already spells. */
function repeating(suspects: ReadonlySet<Entry>, kept: Entry[]): Entry[] {
  if (suspects.size === 0) return [];
  const words = new Set<string>();
  const fileNames = new Set<string>();
  const keep = ({ root, file }: Entry) => {
    fileNames.add(posix.basename(file.path));
    const reading = readText(root, file.path);
    for (const word of ("text" in reading && reading.text.match(WORD)) || []) words.add(word);
  };
  kept.forEach(keep);
  return [...suspects].filter((entry) => {
    const names = entry.file.declarations.filter((name) => !MADE_UP.test(name));
    // A small file's namesake may lack the one name that it gives an import.
    const spare = fileNames.has(posix.basename(entry.path)) && names.length > 1 ? 1 : 0;
    const shared = names.filter((name) => words.has(name)).length + spare;
    const repeats = words.size > 0 && entry.file.scanner === "tree-sitter" && shared >= SHARED_NAMES * names.length;
    if (!repeats) keep(entry);
    return repeats;
  });
}

function formatsOf(path: string): string[] {
  return path.split(/[/._-]/).filter((part) => FORMAT.test(part));
}
