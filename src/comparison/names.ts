import type { Surface, SurfaceEntry } from "../artifacts/surface.js";
import { labelOf } from "../parity/surface/describe.js";
import { missingFrom } from "../parity/surface/missing.js";
import type { TreeCase } from "./cases.js";
import type { Pair } from "./pair.js";

/** A replacement has a version and an author of its own. */
const ABOUT_THE_PACKAGE = /(^|\.)(__\w+__|version(_info)?)$/i;

/** What the original's users can reach and the new code's cannot, and how much was looked for. */
export function compareNames({ original, candidate, isSameLanguage }: Pair): { missing: string[]; surface: number } {
  const wanted = original.surface;
  const offered = "not_loaded" in candidate.surface ? { ...wanted, entries: [], incidental: [] } : candidate.surface;
  if (!isSameLanguage) return acrossLanguages(wanted, offered);
  // npm installs a package under any name. Python imports one only by its own.
  const isMisnamed = original.setup.library?.adapter === "python" && offered.name !== wanted.name;
  return {
    missing: [
      ...(isMisnamed ? [`module ${wanted.name} is missing: the new code is imported as ${offered.name}`] : []),
      ...missingFrom(wanted, offered).map(({ text }) => text),
    ],
    surface: wanted.entries.length,
  };
}

/** A case for each exported value that the new code has too, which reads it. */
export function constantsOf({ original: { surface }, candidate, isSameLanguage }: Pair): TreeCase[] {
  if (!isSameLanguage || "not_loaded" in candidate.surface) return [];
  const lacking = new Set(missingFrom(surface, candidate.surface).map(({ entry }) => entry));
  const isLacking = ({ path, name }: SurfaceEntry) =>
    [...lacking].some((it) => it.path === path && (it.name === "" || `${name}.`.startsWith(`${it.name}.`)));
  return surface.entries
    .filter(({ kind, name, same_as }) => kind === "value" && !same_as && !ABOUT_THE_PACKAGE.test(name))
    .filter((entry) => !isLacking(entry))
    .map((entry) => ({
      origin: { from: "constant", name: labelOf(entry) },
      input: {
        calls: [{ call: entry.path === surface.name ? entry.name : `${entry.path}:${entry.name}`, read: true }],
      },
    }));
}

/** Import paths, members and parameters follow each language's own ways, so only the top names are looked for. */
function acrossLanguages(wanted: Surface, offered: Surface): { missing: string[]; surface: number } {
  const plain = (name: string) => name.toLowerCase().replaceAll("_", "");
  const topOf = ({ name: top, entries, incidental = [] }: Surface, isOffer = false) =>
    [...entries, ...(isOffer ? incidental : [])].filter(
      ({ path, name }) => path === top && /^(?!default$)[a-z]\w*$/i.test(name),
    );
  const found = new Set(topOf(offered, true).map(({ name }) => plain(name)));
  const demanded = topOf(wanted).filter(({ kind }) => kind === "function" || kind === "class");
  const lacking = demanded.filter(({ name }) => !found.has(plain(name)));
  return { missing: lacking.map((entry) => `${entry.kind} ${labelOf(entry)} is missing`), surface: demanded.length };
}
