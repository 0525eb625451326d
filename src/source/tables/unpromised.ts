import type { SourceIndex } from "../../artifacts/source-index.js";
import { NAME_PART, type Surface } from "../../artifacts/surface.js";
import { readOriginal } from "../original.js";

/**
 * Python exports every constant. A table's name is a promise only if `approved` has it, or the package's own
 * `__init__.py`, an `__all__`, the docs or the tests.
 */
export function unpromisedNames(index: SourceIndex, approved: string[]): Set<string> {
  const names = new Set((index.tables ?? []).flatMap(({ path, name }) => (name && path.endsWith(".py") ? name : [])));
  if (names.size === 0) return names;
  const promises = readOriginal(index).files.flatMap(({ path, text, category }) => {
    const isPromise = category === "doc" || category === "test" || path.endsWith("__init__.py");
    return isPromise ? text : (text.match(/^__all__[^\])]*/gm) ?? []);
  });
  for (const text of [...approved, ...promises]) for (const word of text.match(NAME_PART) ?? []) names.delete(word);
  return names;
}

/** The surface, on which the values of these names make no demand. */
export function withIncidental(surface: Surface | undefined, names: ReadonlySet<string>): Surface | undefined {
  if (!surface || names.size === 0) return surface;
  const isIncidental = ({ kind, name }: Surface["entries"][number]) => kind === "value" && names.has(name);
  return {
    ...surface,
    entries: surface.entries.filter((entry) => !isIncidental(entry)),
    incidental: [...(surface.incidental ?? []), ...surface.entries.filter(isIncidental)],
  };
}
