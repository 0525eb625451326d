import type { Declarations } from "../../artifacts/declarations.js";
import type { SurfaceEntry } from "../../artifacts/surface.js";
import { EXPORTED, IN_HEADER } from "./facts.js";
import { type HeaderText, namesOf } from "./header-text.js";

const OF_A_TYPE = /^(__extension__ )?typedef\b|\{|^(struct|union) \w+;$/;

/** What the measured `entries` need: their own declarations, and the types that those use. */
export async function declarationsOf(text: HeaderText, entries: SurfaceEntry[]): Promise<Declarations> {
  const { includes, macros, conventions, pieces } = text;
  const names = await namesOf(pieces);
  const top = new Map(entries.flatMap(({ name, signature }) => (/^\w+$/.test(name) ? [[name, signature]] : [])));
  const pieceOf = (name: string) => pieces.find((_, at) => names[at]?.includes(name));
  const in_header = Object.fromEntries(
    [...top].flatMap(([name, signature]) =>
      signature === IN_HEADER
        ? [[name, macros.has(name) ? `#define ${macros.get(name)}` : (pieceOf(name) ?? name)]]
        : [],
    ),
  );

  const needed = new Set([...top.keys(), ...wordsIn(Object.values(in_header).join(" "))]);
  const isNeeded = (piece: string, at: number) =>
    piece.startsWith("#") ||
    names[at]?.some((name) => (OF_A_TYPE.test(piece) ? needed.has(name) : top.get(name) === EXPORTED));
  let kept: string[] = [];
  for (let known = -1; known < needed.size; ) {
    known = needed.size;
    kept = pieces.filter(isNeeded);
    for (const word of wordsIn(kept.join(" "))) needed.add(word);
  }

  const declared = new Set(names.filter((_, at) => isNeeded(pieces[at] ?? "", at)).flat());
  const constants = [...top].flatMap(([name, value = ""]) =>
    /^(\(|"|\d+U?(LL)?$)/.test(value) && !declared.has(name) ? `#define ${name} ${value}` : [],
  );
  const headers = [...new Set(entries.map(({ path }) => path))];
  return { headers, lines: [...includes, ...conventions, ...constants, ...kept], in_header };
}

function wordsIn(text: string): string[] {
  return text.match(/\w+/g) ?? [];
}
