import type { Unit } from "../artifacts/manifest.js";
import type { SpecDraft } from "../artifacts/spec.js";
import { NAME_PART, type Surface, type SurfaceEntry } from "../artifacts/surface.js";
import { isFoundation } from "../engine/graph.js";
import { gateOf } from "../engine/sight.js";
import { isThorough, type Snapshot } from "../engine/snapshot.js";
import { entriesOf, pathsOfOthers } from "../engine/surface.js";
import type { Abi } from "../parity/abi/abi.js";
import { describeEntry } from "../parity/surface/describe.js";
import { readSurface } from "../parity/surface/read.js";
import { UserError } from "../support/errors.js";
import { REFS } from "../task/layout.js";
import type { Gate } from "../wall/gate.js";
import { withDefiningFiles } from "./defining-files.js";

/** The surface of the loaded original. There is none for a program, or for a library that does not load. */
export async function loadSurface(view: Snapshot): Promise<Surface | undefined> {
  const { original } = view;
  if (original.compiler) {
    if (await original.obstacle()) return undefined;
    const { surface } = (await loadAbi(view)) ?? (await original.build());
    return surface.entries.length > 0 ? withDefiningFiles(surface, view.read(REFS.index)) : undefined;
  }
  const isReadable = isThorough(view.state) && typeof original.setup?.library?.adapter === "string";
  if (!isReadable || (await original.obstacle())) return undefined;
  const surface = await original.withSubject(readSurface);
  return "not_loaded" in surface ? undefined : surface;
}

/** Undefined: the goal does not ask for it, or the original has an obstacle. */
export async function loadAbi({ original }: Snapshot): Promise<Abi | undefined> {
  if (!original.isSameAbi || (await original.obstacle())) return undefined;
  const abi = await original.abi();
  if ("failure" in abi)
    throw new UserError("BAD_ABI", abi.failure, { remedy: "Mend that, and run `cleanroom resume`." });
  return abi;
}

/** The names that are this unit's alone, and of which its spec says nothing. */
export function unmentionedBy(view: Snapshot, unit: Unit, spec: SpecDraft): string[] {
  const shared = pathsOfOthers(view, unit);
  const own = entriesOf(view, unit).filter(({ file = "" }) => !shared.has(file));
  return isFoundation(unit) ? [] : unmentioned(own, [spec]);
}

/** The names that no text in `values` spells. A language's own hooks, such as `__len__`, are told by what they do. */
export function unmentioned(entries: SurfaceEntry[], values: unknown[]): string[] {
  const words = wordsIn(values);
  return entries
    .filter(({ name, same_as }) => !same_as && !/(^|\.)(|default|constructor|__\w+__|\[.*\])$/.test(name))
    .filter(({ name }) => !/\.(new\(|<impl )/.test(name) && !words.has(lastWordOf(name)))
    .map(({ path, name }) => `${path}: ${name}`);
}

/** In Java, a member's types follow its name. */
function lastWordOf(name: string): string {
  return (
    name
      .replace(/(?<=\w)(\([\w.,[\]$ ]*\)(: .*)?)?( \(protected\))?$/, "")
      .match(NAME_PART)
      ?.at(-1) ?? ""
  );
}

export function wordsIn(value: unknown): Set<string> {
  return new Set(JSON.stringify(value).replace(/\\./g, " ").match(NAME_PART));
}

/** The unit's entries as they may cross. One that the gate stops goes without its defaults, or else not at all. */
export function crossingSurface(view: Snapshot, unit: Unit, gate: Gate = gateOf(view)): string[] {
  if (view.original.strictness !== "same-language") return [];
  return entriesOf(view, unit).flatMap((entry) => {
    const parameters = entry.parameters?.map((one) => (one.default ? { ...one, default: "..." } : one));
    const forms = [entry, { ...entry, parameters }, { ...entry, parameters: undefined, signature: undefined }].map(
      describeEntry,
    );
    return forms.find((line) => gate.blocking(line).length === 0) ?? [];
  });
}
