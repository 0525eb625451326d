/**
 * What the index knows of one language. Its query speaks in these captures:
 *
 * - `@name`: a declared name. It can be public only if the same match has an `@item`, the whole declaration.
 * - `@key`: like `@name` with an `@item`, but no declaration: it may be a word of someone else's API.
 * - `@owner`: the item is a member of what this names, not of what encloses it.
 * - `@value`: the item stands for what this names, whose members are public if the item is.
 * - `@body`: nothing inside is public, except a `@field` when the body's function is.
 * - `@export`, `@private`: this name is public, or is not, whatever else holds.
 * - `@surface`: the items inside, or the members of what it names, can be public.
 * - `@close`, `@open`: the later members of the enclosing item are private, or no longer so.
 * - `@import`, with an optional `@member`: a specifier. `@namespace`: the name by which the file is imported.
 */
export interface Syntax {
  grammar: string;
  query: string;
  /** Asked only of a top-level item, or of a member of something public. */
  isPublic(item: Item, file: { path: string; hasExportList: boolean }): boolean;
  /** Finds, as its first group, the keyword parameters that a function's body reads from an options object. */
  keywords?: RegExp;
}

export interface Item {
  name: string;
  /** Its node type. */
  type: string;
  /** Its text up to the end of its name, which holds the modifiers. */
  head: string;
  /** The node type of the item that it belongs to, or else "surface" or "body". Undefined at the top level. */
  owner: string | undefined;
}

/** One pattern for each of the space-separated node types. */
export function each(types: string, pattern: (type: string) => string): string {
  return types.split(/\s+/).map(pattern).join("\n");
}

/** Patterns for declarations that have a `name` field. */
export function items(types: string): string {
  return each(types, (type) => `(${type} name: (_) @name) @item`);
}

/** Patterns for functions that have a `body` field. */
export function bodies(types: string): string {
  return each(types, (type) => `(${type} body: (_) @body)`);
}
