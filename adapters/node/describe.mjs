// Encodes a value with all that a caller can tell of it. What the encoding cannot hold goes to notes, by path.
import { types } from "node:util";
import { encode, isPlain, MOST_CHARACTERS, MOST_DEPTH, messageOf, NoAnswer, tagOf } from "./values.mjs";

/** The encoding itself tells these apart. */
const EVIDENT = new Set([Object, Array, Map, Set, Date, RegExp, Buffer].map(({ prototype }) => prototype));
const WORDING = new Set(["message", "msg", "reason", "description", "stack", "requireStack", "name"]);
const MOST_REPEATED = 2000;
const MOST_SHOWN = 60;

/** Of one value. `origins` has the paths of the arguments' parts. Only with `drains` are iterators used up. */
export class Description {
  notes = {};
  /** The path of each object. */
  seen = new Map();
  #repeatable = new Map();
  #budget = { left: MOST_CHARACTERS };
  #references = 0;
  #classes;
  #root;
  #origins;
  #drains;

  constructor(classes, root, value, { origins, drains = false } = {}) {
    this.#classes = classes;
    this.#root = root;
    this.#origins = origins;
    this.#drains = drains;
    this.value = this.#of(value, root, 0);
  }

  note(path, facts) {
    for (const [name, fact] of Object.entries(facts)) {
      if (fact && fact.length !== 0) this.notes[path] = { ...this.notes[path], [name]: fact };
    }
  }

  #of(value, path, depth) {
    if (typeof value === "symbol") {
      this.note(path, { registered: Symbol.keyFor(value) !== undefined });
      return { $symbol: value.description ?? "" };
    }
    if (typeof value !== "object" || value === null) return encode(value, this.#budget, 0);
    this.#budget.left -= 2;
    if (this.#budget.left < 0) throw new NoAnswer("The result is too large.");
    if (depth > MOST_DEPTH) throw new NoAnswer("The result is nested too deeply.");
    if (this.seen.has(value)) return this.#repeated(value, path);
    this.seen.set(value, path);
    const [origins, left, references] = [this.#origins, this.#budget.left, this.#references];
    const origin = origins?.get(value);
    if (origin && origin.split("/")[0] !== this.#root) {
      this.note(path, { taken_from: origin });
      // Its parts go without saying.
      this.#origins = undefined;
    }
    const encoded = this.#contents(value, path, depth + 1);
    this.#origins = origins;
    const size = left - this.#budget.left;
    if (references === this.#references && size <= MOST_REPEATED) this.#repeatable.set(value, { encoded, size });
    return encoded;
  }

  /** A small part without a cycle is spelt out again, as the writer of a case would. */
  #repeated(value, path) {
    const known = this.#repeatable.get(value);
    if (!known) {
      this.#references++;
      return { $ref: this.seen.get(value) };
    }
    this.#budget.left -= known.size;
    this.note(path, { same_as: this.seen.get(value) });
    return known.encoded;
  }

  #contents(value, path, depth) {
    const items = (list) => Array.from(list, (item, at) => this.#of(item, `${path}/${at}`, depth));
    const fields = (entries) =>
      Object.fromEntries(entries.map(([name, part]) => [name, this.#of(part, `${path}/${step(name)}`, depth)]));
    this.note(path, { type: this.#typeOf(value), ...traitsOf(value) });
    if (isLeaf(value)) return encode(value, this.#budget, 0);
    if (Array.isArray(value)) {
      const encoded = items(value);
      const holes = encoded.flatMap((_, at) => (at in value ? [] : at));
      const names = Object.keys(value).slice(value.length - holes.length);
      const further = fields(this.#classes.fieldsOf(value, names));
      this.note(path, { holes, fields: Object.keys(further).length > 0 && { $object: further } });
      return encoded;
    }
    if (types.isSet(value)) return { $set: items(value) };
    if (types.isMap(value)) return { $map: items(value) };
    if (isIterator(value)) return { $iterator: this.#drains ? items(value) : [] };
    if (types.isNativeError(value) || value instanceof Error) return { $object: fields(this.#ofError(value, path)) };
    if (!isPlain(value)) return { $object: fields(this.#classes.fieldsOf(value, Object.keys(value))) };
    const encoded = fields(Object.entries(value));
    return tagOf(value) ? { $literal: encoded } : encoded;
  }

  /** One iterator is as good as another, unless it is a generator or of a public class. */
  #typeOf(value) {
    const prototype = Object.getPrototypeOf(value);
    if (EVIDENT.has(prototype) || isPlain(value)) return undefined;
    if (types.isGeneratorObject(value)) return "Generator";
    const name = this.#classes.nameOf(prototype);
    return isIterator(value) && name.endsWith("+") ? undefined : name;
  }

  #ofError(error, path) {
    const prototype = Object.getPrototypeOf(error);
    this.note(path, {
      name: error.name !== this.#classes.nameOf(prototype) && String(error.name),
      bases: this.#classes.basesOf(prototype),
    });
    const message = messageOf(error);
    const repeatsMessage = (part) => typeof part === "string" && message !== "" && part.includes(message);
    const own = Object.getOwnPropertyNames(error).filter((name) => !WORDING.has(name) && !repeatsMessage(error[name]));
    return this.#classes.fieldsOf(error, own);
  }
}

/** The path of a part that is short enough to show, in which two encoded values first differ. */
export function placeOfChange(before, after, path) {
  if (JSON.stringify(after).length <= MOST_SHOWN) return path;
  const [old, parts] = [partsOf(before), partsOf(after)];
  const key = [...parts.keys()].find((it) => JSON.stringify(old.get(it)) !== JSON.stringify(parts.get(it)));
  if (key === undefined || parts.size < old.size) return path;
  return placeOfChange(old.get(key), parts.get(key), `${path}/${step(key)}`);
}

function partsOf(encoded) {
  const isWhole = (value) => typeof value === "object" && value !== null;
  const parts = isWhole(encoded) && tagOf(encoded) ? encoded[tagOf(encoded)] : encoded;
  return new Map(isWhole(parts) ? Object.entries(parts) : []);
}

function step(key) {
  return key.replaceAll("~", "~0").replaceAll("/", "~1");
}

function isLeaf(value) {
  const kinds = [types.isTypedArray, types.isAnyArrayBuffer, types.isBoxedPrimitive, types.isDate, types.isRegExp];
  return kinds.some((is) => is(value));
}

function isIterator(value) {
  return typeof value.next === "function" && Symbol.iterator in value;
}

/** What an object shows beyond its items and fields. A symbol that only the library knows is private. */
function traitsOf(value) {
  const symbols = isPlain(value) ? Object.getOwnPropertySymbols(value) : [];
  return {
    no_prototype: !(value instanceof Object),
    locked:
      !Object.isExtensible(value) && (Object.isFrozen(value) ? "frozen" : Object.isSealed(value) ? "sealed" : true),
    flags: types.isRegExp(value) && value.flags,
    last_index: types.isRegExp(value) && value.lastIndex,
    text: (value instanceof URL || value instanceof URLSearchParams) && String(value),
    symbols: symbols.flatMap((symbol) => Symbol.keyFor(symbol) ?? wellKnownName(symbol)).sort(),
  };
}

function wellKnownName(symbol) {
  return Symbol[symbol.description?.replace(/^Symbol\./, "")] === symbol ? symbol.description : [];
}
