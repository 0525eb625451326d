import { readFileSync } from "node:fs";
import type { SurfaceEntry } from "../../artifacts/surface.js";
import { packagePath } from "../../support/paths.js";
import type { Subject } from "../subject.js";
import { runLinked } from "./linked.js";

export const EXPORTED = "exported";
export const IN_HEADER = "defined in the header";
const MISDECLARED = "exported with another declaration or none";
/** A compiler may stop after some errors. */
const MOST_ROUNDS = 60;

/** One way to measure an entry: statements that print a value after `@`, which stands for its number. The compiler tells which ways apply. */
interface Way {
  code: string;
  /** It applies only where this is a macro. */
  macro?: string;
}

export interface Probe {
  /** C that declares the library. */
  prelude: string;
  entries: SurfaceEntry[];
  /** By name, the declaration that a symbol must agree with. */
  declared?: Map<string, string>;
}

/** For each entry, all that a program which is linked against this side shows of it, the most telling first. */
export async function measure(subject: Subject, probe: Probe): Promise<string[][] | { failure: string }> {
  const ways = probe.entries.flatMap((entry, owner) => waysOf(entry, probe).map((way) => ({ ...way, owner })));
  const facts = ways.map(({ code, macro }, at) => {
    const line = `__attribute__((constructor)) static void fact_${at}(void) { ${code.replaceAll("@", `${at}`)} }`;
    return macro ? `#ifdef ${macro}\n${line}\n#endif` : line;
  });
  const files = {
    "facts.h": readFileSync(packagePath("adapters", "c", "facts.h"), "utf8"),
    "probe.c": ['#include "facts.h"', probe.prelude, ...facts, "int main(void) { return 0; }\n"].join("\n"),
  };
  const result = await runLinked(subject, files, PROBING);
  if ("failure" in result) return result;
  const values = new Map(
    [...result.text.matchAll(/^(\d+) (.{1,1000})$/gm)].map(([, at, value]) => [Number(at), value]),
  );
  const found = probe.entries.map((): string[] => []);
  for (const [at, { owner }] of ways.entries()) found[owner]?.push(...[values.get(at) ?? []].flat());
  return found;
}

/**
 * The facts that the compiler or the linker objects to are taken out, until the rest build. Optimising drops what a
 * header defines as static, which would pass for a symbol.
 */
const PROBING = `round=0
until linked -w -O1 -fPIC probe.c -o probe >log 2>&1; do
  { grep -o 'probe\\.c:[0-9][0-9]*' log | sed 's|.*:\\(.*\\)|\\1s/^__attribute__.*//|'
    grep -o 'fact_[0-9][0-9]*' log | sed 's|.*|s/^__attribute__.* &(.*//|'; } | sort -u >drop.sed
  sed -f drop.sed probe.c >fewer.c
  round=$((round + 1))
  if cmp -s probe.c fewer.c || [ $round -gt ${MOST_ROUNDS} ]; then cat log; exit 1; fi
  mv fewer.c probe.c
done
./probe >result`;

const say = (format: string, ...values: string[]) => `printf(${[`"%d ${format}\\n"`, "@", ...values].join(", ")});`;

function waysOf({ name, kind }: SurfaceEntry, { declared }: Probe): Way[] {
  const parts = name.split(".");
  const [last = "", owner] = parts.toReversed();
  if (!parts.every((part) => /^[A-Za-z_]\w*$/.test(part))) return [];
  if (kind === "class") return typeWays(last).map((code) => ({ code }));
  if (owner) return fieldWays(owner, last).map((code) => ({ code }));
  const linked = `extern char symbol_@ CLEANROOM_SYMBOL("${name}"); char *volatile used = &symbol_@;`;
  const named = `(void)sizeof(&${name});`;
  const value = `static const __typeof__((${name}) + 0) cleanroom = (${name}); CLEANROOM_VALUE(@, cleanroom);`;
  return [
    ...(kind === "function" ? [] : [{ code: value }]),
    { code: `${named} { ${declared?.get(name) ?? ""} } ${linked} ${say(EXPORTED)}` },
    ...(declared?.has(name) ? [{ code: `${linked} ${say(MISDECLARED)}` }] : []),
    { code: say(IN_HEADER), macro: name },
    { code: `${named} ${say(IN_HEADER)}` },
  ];
}

function typedefsOf(name: string): string[] {
  return ["", "struct ", "union ", "enum "].map((tag) => `typedef ${tag}${name} cleanroom;`);
}

function typeWays(name: string): string[] {
  const sized = say("%zu bytes aligned to %zu", "sizeof(cleanroom)", "_Alignof(cleanroom)");
  const typedefs = typedefsOf(name);
  return [...typedefs.map((type) => `${type} ${sized}`), `${typedefs[0]} ${say("opaque")}`];
}

function fieldWays(owner: string, field: string): string[] {
  const offset = `offsetof(cleanroom, ${field})`;
  const ways = [
    say("%zu bytes at offset %zu", `sizeof(((cleanroom *)0)->${field})`, offset),
    say("at offset %zu", offset),
    `static cleanroom all; all.${field} = -1; cleanroom_bits(@, &all, sizeof all);`,
  ];
  return ways.flatMap((way) =>
    typedefsOf(owner)
      .slice(0, 3)
      .map((type) => `${type} ${way}`),
  );
}
