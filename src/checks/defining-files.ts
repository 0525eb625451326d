import { basename, dirname, extname } from "node:path";
import type { SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { NAME_PART, type Surface, type SurfaceEntry } from "../artifacts/surface.js";
import { HEADER } from "../parity/languages/c/layout.js";

/** A compiler tells names, and not where they are defined. Each entry gets the file of the index that fits it best. */
export function withDefiningFiles(surface: Surface, { files }: Pick<SourceIndex, "files">): Surface {
  const code = files.filter(({ category, root_id }) => category === "code" && root_id === files[0]?.root_id);
  const declaring = new Map<string, SourceFile[]>();
  for (const file of code) {
    for (const name of new Set([...file.declarations, ...file.exports]))
      declaring.set(name, [...(declaring.get(name) ?? []), file]);
  }
  const placed = (entry: SurfaceEntry): SurfaceEntry => {
    const words = entry.name.replace(/[(<].*/, "").match(NAME_PART) ?? [];
    const holders = words.map((word) => declaring.get(word) ?? []);
    const fit = (file: SourceFile) =>
      8 * holders.filter((some) => some.includes(file)).length + likeness(file.path, entry.path, words);
    const candidates = holders.some((some) => some.length > 0) ? holders.flat() : code;
    const best = candidates.reduce<SourceFile | undefined>((a, b) => (a && fit(a) >= fit(b) ? a : b), undefined);
    return { ...entry, file: best?.path };
  };
  return { ...surface, entries: surface.entries.map(placed) };
}

/** A file that is named for the type or the import path is likelier, and a source is likelier than its header. */
function likeness(file: string, importPath: string, words: string[]): number {
  const stem = basename(file, extname(file));
  const last = importPath.replace(HEADER, "").match(NAME_PART)?.at(-1);
  const isHome = stem === last || basename(dirname(file)) === last;
  const isAtTop = /^(src\/lib\.rs|[^/]+)$/.test(file);
  return (words.includes(stem) ? 3 : 0) + (isHome ? 2 : isAtTop ? 1 : 0) + (HEADER.test(file) ? 0 : 2);
}
