import { isLiteral, literalOf, tokensOf, type Value } from "./tokens.js";

/** A literal table, without its names. A field's name is dropped, and a literal key is kept. */
export type Tree = Value | Entry[];
export type Entry = { key?: Value; value: Tree };

const MAX_NESTING = 200;

/** What stands in the text, in order. Strings in a row are one string. */
export function entriesOf(text: string, language: string): Entry[] {
  const top: Entry[] = [];
  const open = [top];
  let key: Value | undefined;
  let last: Entry | undefined;
  for (const token of tokensOf(text, language)) {
    const entries = open.at(-1) ?? top;
    const add = (value: Tree) => {
      const entry = key === undefined ? { value } : { key, value };
      entries.push(entry);
      key = undefined;
      return entry;
    };
    if (token.kind === "string" && typeof last?.value === "string") last.value += literalOf(token);
    else if (isLiteral(token)) last = add(literalOf(token));
    else if (token.text !== "+" && token.text !== "\\") {
      if ((token.text === ":" || token.text === "=>") && last) key = entries.pop()?.value as Value;
      else if ("([{".includes(token.text) && open.length < MAX_NESTING) open.push(add([]).value as Entry[]);
      else if (")]}".includes(token.text) && open.length > 1) open.pop();
      // The empty brackets of a type, as in `[]int{1, 2}`.
      if (token.kind === "name" && isEmpty(entries.at(-1))) key = entries.pop()?.key;
      last = undefined;
    }
  }
  return top;
}

function isEmpty(entry: Entry | undefined): boolean {
  return Array.isArray(entry?.value) && entry.value.length === 0;
}

/** Lists are arrays, and an entry with a key is `[key, value]`. */
export function jsonOf(tree: Tree): string {
  if (!Array.isArray(tree)) return typeof tree === "bigint" ? String(tree) : JSON.stringify(tree);
  const shown = tree.map(({ key, value }) => (key === undefined ? jsonOf(value) : `[${jsonOf(key)},${jsonOf(value)}]`));
  return `[${shown.join(",")}]`;
}

/** The values in a row: as written, without their keys, or without them in the keys' order. */
export function flatten(entries: Entry[], keys: "kept" | "dropped" | "sorted", into: Value[] = []): Value[] {
  const byKey = ({ key: a }: Entry, { key: b }: Entry) => ((a ?? 0) < (b ?? 0) ? -1 : Number((a ?? 0) > (b ?? 0)));
  for (const { key, value } of keys === "sorted" ? entries.toSorted(byKey) : entries) {
    if (keys === "kept" && key !== undefined) into.push(key);
    if (Array.isArray(value)) flatten(value, keys, into);
    else into.push(value);
  }
  return into;
}
