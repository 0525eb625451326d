import type { Declarations } from "../../artifacts/declarations.js";
import type { Surface, SurfaceEntry } from "../../artifacts/surface.js";
import { someOf } from "../../support/text.js";
import type { Subject } from "../subject.js";
import { declarationsOf } from "./declarations.js";
import { EXPORTED, IN_HEADER, measure } from "./facts.js";
import { headerTextOf, namesOf } from "./header-text.js";
import { findsLeaks } from "./kit.js";
import { includesOf, runLinked } from "./linked.js";

/** A C library's ABI. Each `signature` of its surface is what was measured, such as `8 bytes at offset 16`. */
export interface Abi {
  surface: Surface;
  declarations: Declarations;
}

export interface Offer {
  surface: Surface;
  /** What could not be checked, and why. */
  unchecked: string[];
}

type Failure = { failure: string };

const NO_HEADER =
  "It ships no header, so its layouts and constants were tried only by the cases. Macros, an exam and speed need one in include/.";

/** From the original, in its own sandbox. */
export async function readAbi(original: Subject, { name, entries }: Surface): Promise<Abi | Failure> {
  const prelude = includesOf([...new Set(entries.map(({ path }) => path))]);
  const code = `{ echo "$built"; linked -w -E -dD -dI all.c; } >result`;
  const preprocessed = await runLinked(
    original,
    { "all.c": `#include <stdio.h>\n#include <stdint.h>\n${prelude}` },
    code,
  );
  const values = "failure" in preprocessed ? preprocessed : await measure(original, { prelude, entries });
  if ("failure" in values) return { failure: `Its public headers do not compile together:\n${values.failure}` };
  const text = "text" in preprocessed ? preprocessed.text : "";
  const measured = entries.map((entry, at) => ({ ...entry, signature: values[at]?.[0] }));
  const declarations = await declarationsOf(headerTextOf(text, text.slice(0, text.indexOf("\n"))), measured);
  return { surface: { name, entries: measured }, declarations };
}

/**
 * What the new code offers of the ABI, to set against its surface. `own` is the new code's surface as its build tells
 * it. Without `needsHeaders`, code that ships no header at all is held to its symbols alone.
 */
export async function offerOf(
  candidate: Subject,
  own: Surface,
  { surface, declarations }: Abi,
  needsHeaders: boolean,
): Promise<Offer | Failure> {
  const shipped = new Set([...own.entries, ...(own.incidental ?? [])].map(({ path }) => path));
  const isExcused = !needsHeaders && shipped.size === 0;
  const entries = surface.entries.filter(({ path }) => isExcused || shipped.has(path));
  const prelude = isExcused
    ? declarations.lines.join("\n")
    : includesOf(declarations.headers.filter((path) => shipped.has(path)));
  const values = await measure(candidate, { prelude, entries, declared: await symbolsOf(declarations, entries) });
  if ("failure" in values) return { failure: `A program that includes its headers does not build:\n${values.failure}` };

  const offered = entries.flatMap((entry, at): SurfaceEntry[] => {
    const { signature } = entry;
    const found = values[at] ?? [];
    if (!signature || found.includes(signature) || (isExcused && signature === IN_HEADER)) return [entry];
    // To declare a function is not to define it.
    const [other] = found.filter((value) => signature !== EXPORTED || value !== IN_HEADER);
    return other ? [{ ...entry, signature: other }] : [];
  });
  const unmeasured = surface.entries.flatMap(({ name, signature }) => (name && !signature ? name : []));
  const unchecked = [
    ...(isExcused ? [NO_HEADER] : []),
    ...((await findsLeaks(candidate)) ? [] : ["LeakSanitizer does not work here, so leaks were not compared."]),
    ...(unmeasured.length > 0 ? [`These parts of the ABI could not be measured: ${someOf(unmeasured)}.`] : []),
  ];
  return { surface: { name: surface.name, entries: offered }, unchecked };
}

/** One that defines a type too cannot be declared a second time. */
async function symbolsOf({ lines }: Declarations, entries: SurfaceEntry[]): Promise<Map<string, string>> {
  const exported = new Set(entries.flatMap(({ name, signature }) => (signature === EXPORTED ? name : [])));
  const plain = lines.filter((line) => !/^(#|typedef\b)|\{/.test(line));
  const names = await namesOf(plain);
  return new Map(
    plain.flatMap((line, at) => (names[at] ?? []).filter((name) => exported.has(name)).map((name) => [name, line])),
  );
}
