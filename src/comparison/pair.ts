import { cpSync, existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Surface } from "../artifacts/surface.js";
import { compiledSetupOf, compilerOf } from "../original/build.js";
import type { Recipe } from "../original/fetching.js";
import { withWayOn } from "../original/prepare.js";
import type { Setup } from "../original/setup.js";
import type { OriginalSubject } from "../original/subject.js";
import { RUST_FOR_C } from "../parity/abi/rust-library.js";
import { manifestIn } from "../parity/exam/manifest.js";
import { UserError } from "../support/errors.js";
import { isInside } from "../support/paths.js";
import { someOf } from "../support/text.js";
import { underOneAbi } from "./abi.js";
import { copiesOf } from "./copies.js";
import { openTree } from "./opening.js";
import { isLooseProgram, programOf } from "./programs.js";
import type { ParityRequest } from "./report.js";
import type { Room } from "./room.js";
import { setupOfTree, type Tree, unshippedTree } from "./tree.js";

const NO_PACKAGE =
  "holds no Node or Python package: it has no package.json, index.js, single JavaScript file or Python module at its top. " +
  "Nor does it hold a library in C, C++, Go, Rust or Java.";

export interface Setups {
  original: Setup;
  candidate: Setup;
}

/** Both sides, loaded as their users would load them. */
export interface Pair {
  original: Tree & { surface: Surface };
  candidate: Tree;
  /** Under the same ABI, both speak C. */
  isSameLanguage: boolean;
  isSameAbi: boolean;
  notes: string[];
}

/** Throws where a folder holds nothing that can be run. */
export function setupsOf(source: string, code: string): Setups {
  const original = compiledSetupOf(source) ?? setupOfTree(source);
  if (!original) throw cannotRun(`${source} ${NO_PACKAGE}`);
  const candidate = compiledSetupOf(code) ?? setupOfTree(code, original.library?.module);
  if (candidate) return { original, candidate };
  // What holds nothing lacks everything, which is a result and no bad usage.
  const { language, library } = original;
  const module = library?.adapter === "python" ? library.module : code;
  const empty = library && { adapter: library.adapter, module, paths: library.adapter === "python" ? [code] : [] };
  return { original, candidate: { language, root: code, mounts: { original: code }, library: empty } };
}

/** Throws where the original cannot be run. New code that does not load is a finding. `isOnlyStarted`: each case has `argv`. */
export async function openPair(
  room: Room,
  setups: Setups,
  request: ParityRequest,
  isOnlyStarted = false,
  isSameAbi = false,
): Promise<Pair> {
  const first = setups.original;
  const second = underName(room, setups);
  const isSameLanguage = first.language === second.language || isSameAbi;
  // New code that only passes its calls on to the original replaces nothing.
  const copies = copiesOf(first, second);
  const hidden = [...(isInside(first.root, second.root) ? [] : [first.root]), ...copies];
  const name = isSameLanguage ? nameOf(first) : undefined;
  const { consent = {}, fetchCommand, buildCommand } = request;
  const languageOf = (setup: Setup) => (isSameAbi && setup.language === "Rust" ? RUST_FOR_C : compilerOf(setup));
  const withTests = Boolean(request.exam?.length);
  const recipe: Recipe = { side: "the original", fetchCommand, buildCommand, withTests };
  let [original, candidate] = await Promise.all([
    openTree(room, first, { recipe, language: languageOf(first), consent, name, hidden: [] }),
    openTree(room, second, {
      recipe: { side: "the new code" },
      language: languageOf(second),
      consent,
      name,
      hidden,
      replaces: first.root,
    }),
  ]);
  if (original.isUnprepared && "not_loaded" in original.surface)
    throw cannotBuild(withWayOn(original.surface.not_loaded, first, recipe));
  if (isSameAbi) [original, candidate] = await underOneAbi(original, candidate);
  const notes = first.root === second.root ? ["--source and --code are the same folder."] : [];
  if (copies.length > 0) notes.push(`The original among the new code's dependencies was hidden: ${someOf(copies)}.`);
  if (second !== setups.candidate) notes.push(`The new code's folder was imported as ${second.library?.module}.`);
  if (isOnlyStarted && isLooseProgram(first)) {
    // Its top level may do the program's work, and its names are no promise to anyone.
    const surface = { name: name ?? basename(first.library?.module ?? ""), entries: [] };
    [original, candidate] = [
      { ...original, surface },
      { ...candidate, surface },
    ];
    notes.push("The original is a program without a manifest, so its names were not compared.");
  }

  if ("not_loaded" in original.surface) {
    const reason = original.surface.not_loaded;
    original = await unshippedTree(room, original.setup, []);
    if ("not_loaded" in original.surface) throw cannotRun(withWayOn(original.surface.not_loaded, first, recipe));
    // The new code is held to no more than the original manages.
    const isExcused = "not_loaded" in candidate.surface && !candidate.isUnprepared;
    if (isExcused) candidate = await unshippedTree(room, candidate.setup, hidden);
    const which = isExcused ? "Both sides were" : "The original was";
    notes.push(`${which} loaded in place, since the original does not work once it is packed. ${reason}`);
  }
  notes.push(...candidate.unchecked.map((reason) => `The new code: ${reason}`));
  if (candidate.leftOut.length > 0) notes.push(`The new code's manifest does not ship ${someOf(candidate.leftOut)}.`);

  const { surface } = original;
  const program = programOf(original, basename(surface.name));
  const ready = (tree: Tree, spelling: "same" | "native"): Tree["withSubject"] => {
    const own = program && programOf(tree, program.name);
    const fitted = (subject: OriginalSubject): OriginalSubject => ({
      ...subject,
      thorough: true,
      command: own?.argv(subject) ?? subject.command,
      library: subject.library && { ...subject.library, spelling, strict: isSameLanguage },
    });
    return (work) => tree.withSubject((subject) => work(fitted(subject)));
  };
  return {
    original: { ...original, surface, withSubject: ready(original, "same") },
    candidate: { ...candidate, withSubject: ready(candidate, isSameLanguage ? "same" : "native") },
    isSameLanguage,
    isSameAbi,
    notes,
  };
}

/** A bare Python package has no name but its folder's, so the new code's is copied to one that has the original's. */
function underName(room: Room, { original: { library }, candidate }: Setups): Setup {
  const isBare = existsSync(join(candidate.root, "__init__.py")) && !("site-packages" in candidate.mounts);
  if (library?.adapter !== "python" || !isBare || candidate.library?.module === library.module) return candidate;
  const folder = join(room.folder, "named", library.module);
  const filter = (path: string) => basename(path) !== ".git";
  cpSync(candidate.root, folder, { recursive: true, verbatimSymlinks: true, filter });
  return setupOfTree(folder, library.module) ?? candidate;
}

/** The name that both sides are given. Python imports a package only by its own. */
function nameOf(setup: Setup): string | undefined {
  return setup.library?.adapter === "node" ? nodeNameOf(setup) : compilerOf(setup)?.nameOf(setup.root);
}

/** What it is installed as, or would be. */
function nodeNameOf({ root, library }: Setup): string {
  const onDisk = basename(library?.module ?? root).replace(/\.[cm]?js$/, "");
  return (
    /.*\/node_modules\/((@[^/]+\/)?[^/]+)$/.exec(root)?.[1] ??
    (manifestIn(root).name || (/^\w[\w.-]*$/.test(onDisk) ? onDisk : "lib"))
  );
}

function cannotRun(reason: string): UserError {
  return new UserError("ORIGINAL_NOT_RUNNABLE", `The original cannot be run. ${reason}`, {
    remedy:
      "Give --source the package's top folder, and add --fetch or put its dependencies in node_modules or .venv. " +
      "For programs in other languages, use `cleanroom compare`.",
  });
}

function cannotBuild(reason: string): UserError {
  return new UserError("ORIGINAL_NOT_RUNNABLE", `The original cannot be built. ${reason}`, {
    remedy: "Do as that says, and see that --source is the library's top folder.",
  });
}
