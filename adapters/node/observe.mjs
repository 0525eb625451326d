// What is reported of a case: its result alone, or under `strict` all that its caller can observe.
import { Classes } from "./classes.mjs";
import { Description, placeOfChange } from "./describe.mjs";
import { decode, drained, encode, MOST_CHARACTERS, resultAt } from "./values.mjs";

/** Far from UTC, by no whole hour, and with summer time. */
const ZONE = "America/St_Johns";
const MOST_CALLBACKS = 50;
const { parse, stringify } = JSON;

export class Observer {
  begin() {}

  imported() {}

  gave() {}

  argument(_name, value, results) {
    return decode(value, results);
  }

  async returned(result) {
    return { returns: encode(await drained(result), { left: MOST_CHARACTERS }, 0) };
  }

  raised() {
    return {};
  }
}

/** Comes before loading, since a library may keep the functions and the zone that it finds. */
export function prepare() {
  process.env.TZ = ZONE;
  const surroundings = { stdout: "", stderr: "", warnings: new Set(), folder: process.cwd() };
  for (const name of ["stderr", "stdout"]) {
    process[name].write = (chunk, ...rest) => {
      if (surroundings[name].length <= MOST_CHARACTERS) surroundings[name] += Buffer.from(chunk).toString();
      if (typeof rest.at(-1) === "function") process.nextTick(rest.at(-1));
      return true;
    };
  }
  process.emitWarning = (warning, type) => {
    const category = warning instanceof Error ? warning.name : typeof type === "string" ? type : type?.type;
    surroundings.warnings.add(String(category ?? "Warning"));
  };
  return surroundings;
}

export class StrictObserver {
  #watched = [];
  #origins = new Map();
  #callbacks = [];
  #notes = {};
  #position = 0;
  #stage;
  #callsLeft;
  #classes;
  #surroundings;

  constructor(surroundings, roots, calls, wanted) {
    this.#classes = new Classes(wanted);
    this.#classes.addExports(roots);
    this.#callsLeft = calls.length;
    this.#surroundings = Object.assign(surroundings, { stdout: "", stderr: "", warnings: new Set() });
  }

  begin({ on, read }, results) {
    this.#position++;
    this.#callsLeft--;
    this.#stage = undefined;
    if (on !== undefined && !read && this.#callsLeft === 0) this.#watch("receiver", resultAt(on, results));
  }

  imported(roots) {
    this.#classes.addExports(roots);
  }

  gave(result) {
    if (typeof result?.then === "function") this.#stage = "awaited";
  }

  argument(name, value, results) {
    const root = this.#callsLeft > 0 ? `call_${this.#position}_${name}` : name;
    const decoded = decode(value, results, (callback) => this.#spy(root, callback));
    // An earlier result is there to be changed by the calls that lead up to the last.
    if (this.#callsLeft === 0 || !stringify(value).includes('{"$result":')) this.#watch(root, decoded);
    return decoded;
  }

  async returned(result) {
    const stage = this.#stage;
    this.#stage = "iterated";
    const value = await drained(result);
    const seen = new Description(this.#classes, "result", value, { origins: this.#origins, drains: true });
    seen.note("result", { asynchronous: value !== result && typeof value === "object" });
    this.#stage = stage;
    return { returns: this.#keep(seen), details: this.#details({}) };
  }

  raised(error) {
    // A text that is thrown is all wording.
    const seen = this.#describe("error", typeof error === "string" ? "" : error);
    const failed_call = this.#callsLeft > 0 ? this.#position : undefined;
    return { details: this.#details({ error: seen && this.#withoutFolder(this.#keep(seen)), failed_call }) };
  }

  #watch(root, value) {
    const before = typeof value === "object" && this.#describe(root, value);
    if (!before) return;
    this.#watched.push({ root, value, before });
    for (const [part, path] of before.seen) if (!this.#origins.has(part)) this.#origins.set(part, path);
  }

  #spy(root, callback) {
    const record = (...args) => {
      if (this.#callbacks.length < MOST_CALLBACKS) {
        const seen = this.#describe(`callback_${this.#callbacks.length + 1}`, args);
        this.#callbacks.push({ callback: root, args: seen ? this.#keep(seen) : null });
      }
      return callback(...args);
    };
    return Object.defineProperties(record, { length: { value: callback.length }, name: { value: callback.name } });
  }

  /** Undefined for what is too large, or cannot be read. */
  #describe(root, value, origins) {
    try {
      return new Description(this.#classes, root, value, { origins });
    } catch {
      return undefined;
    }
  }

  #keep({ value, notes }) {
    Object.assign(this.#notes, notes);
    return value;
  }

  #changes() {
    const [changed, changed_at] = [{}, []];
    const textOf = ({ value, notes }) => stringify([value, notes]);
    for (const { root, value, before } of this.#watched) {
      const after = this.#describe(root, value);
      if (!after || textOf(after) === textOf(before)) continue;
      changed[root] = this.#keep(this.#describe(root, value, this.#origins) ?? after);
      const place = placeOfChange(before.value, after.value, root);
      if (place !== root) changed_at.push(place);
    }
    return { changed, changed_at };
  }

  #details(facts) {
    const { stdout, stderr, warnings } = this.#surroundings;
    const more = {
      stage: this.#stage,
      stdout: this.#withoutFolder(stdout),
      stderr: stderr !== "",
      warnings: [...warnings].sort(),
      ...this.#changes(),
      callbacks: this.#callbacks,
      notes: this.#notes,
      classes: this.#classes.report(),
    };
    const isTelling = ([, fact]) => (typeof fact === "object" ? Object.keys(fact).length > 0 : fact);
    return { ...facts, ...Object.fromEntries(Object.entries(more).filter(isTelling)) };
  }

  /** Each side has a working folder of its own. */
  #withoutFolder(value) {
    const text = stringify(value);
    const { folder } = this.#surroundings;
    return text.includes(`${folder}/`) ? parse(text.replaceAll(`${folder}/`, "./")) : value;
  }
}
