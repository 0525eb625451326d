import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Snapshot } from "../engine/snapshot.js";
import { compilerOf } from "../original/build.js";
import { warm } from "../original/warm.js";
import { type Abi, type Offer, offerOf } from "../parity/abi/abi.js";
import { withAbi } from "../parity/abi/kit.js";
import { RUST_FOR_C } from "../parity/abi/rust-library.js";
import type { Language } from "../parity/languages/language.js";
import { siteWithin } from "../parity/languages/site.js";
import type { Subject } from "../parity/subject.js";
import { removeTree } from "../support/remove-tree.js";
import { REFS } from "../task/layout.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { workspaceOf } from "../workspace/places.js";
import { specMount } from "../workspace/spec-folder.js";
import { currentTree, readCode, visibleFiles } from "../workspace/tree.js";
import { libraryNameOf } from "./compiled-briefs.js";

const [SOURCE, BUILT] = ["source", "built"];

export interface BuiltCode {
  subject: Subject & { root: string };
  /** What its users can reach. Under the same ABI, that takes more programs to find out. */
  offer(): Promise<Offer | { failure: string }>;
  unchecked: string[];
  leftOut: string[];
}

/** Whether the new code stands in for a compiled original, so that the same scripts are built against both. */
export function isCompiledDropIn({ original }: Snapshot): boolean {
  return original.compiler !== undefined && original.strictness === "same-language";
}

/** With the same ABI, its surface is what programs that are linked against it show. */
export async function compiledDropIn(view: Snapshot): Promise<BuiltCode | { failure: string }> {
  const target = compilerOf({ language: stackOf(view.goal.target_stack)?.name ?? "" });
  if (!target) throw new Error("The new code is in no compiled language.");
  const abi = abiOf(view);
  const built = await buildNewCode(view, abi && target.name === "Rust" ? RUST_FOR_C : target, libraryNameOf(view));
  if ("failure" in built || !abi) return built;
  const offer = async () => {
    const own = await built.offer();
    return "failure" in own ? own : offerOf(built.subject, own.surface, abi, true);
  };
  return { ...built, subject: withAbi(built.subject, abi.declarations), offer };
}

/** Builds a copy of the tree in the builders' sandbox, apart from all that their own commands have left. */
export async function buildNewCode(
  view: Snapshot,
  language: Language,
  name?: string,
): Promise<BuiltCode | { failure: string }> {
  const home = join(workspaceOf(view).scratch, "compiled");
  // No command can reach the folder that the host reads.
  const [folder, scratch] = [join(home, "code"), join(home, "sandbox")];
  removeTree(home);
  for (const copy of [folder, join(scratch, SOURCE)]) copyTree(view, copy);
  if (!language.holds(folder)) return { failure: `The code holds no ${language.name} library so far.` };

  const spec = specMount(view).root;
  const execute = (argv: string[]) => view.commands.execute(argv, scratch, spec, view.lane?.landing);
  const site = siteWithin({ scratch, execute }, BUILT, { folder, root: SOURCE });
  const { backend } = await view.commands.sandbox();
  const isWarm = await warm(language, site.scratch, backend, view.options.signal);
  const made = await language.build({ ...site, isWarm }, name ?? language.nameOf(folder));
  if ("failure" in made) return { failure: `The library does not build. ${made.failure}` };

  const { surface, unchecked, scripts, adapter, command } = language.open(made, folder);
  const built = `./${BUILT}`;
  const library = {
    adapter: adapter?.(built) ?? [],
    module: surface.name,
    paths: [],
    spelling: "same" as const,
    strict: view.original.isStrict,
    scripts: scripts(built),
    source: { language, folder, root: SOURCE },
  };
  const subject = { scratch, execute, root: SOURCE, command: command?.(built), library };
  return { subject, offer: async () => ({ surface, unchecked: [] }), unchecked, leftOut: [] };
}

function abiOf(view: Snapshot): Abi | undefined {
  const [surface, { declarations }] = [view.find(REFS.surface), view.read(REFS.context)];
  return view.original.isSameAbi && surface && declarations ? { surface, declarations } : undefined;
}

function copyTree(view: Snapshot, folder: string): void {
  const tree = currentTree(view);
  mkdirSync(folder, { recursive: true });
  for (const path of Object.keys(visibleFiles(tree))) {
    const { mode } = lstatSync(join(workspaceOf(view).root, path));
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), readCode(view, tree, path), { mode: mode & 0o777 });
  }
}
