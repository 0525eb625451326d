// Names classes as the library's users know them.
import { EventEmitter } from "node:events";
import { Duplex, PassThrough, Readable, Stream, Transform, Writable } from "node:stream";

const OF_NODE = new Set([EventEmitter, Stream, Readable, Writable, Duplex, Transform, PassThrough, Buffer]);
const GLOBALS = new Set(Object.getOwnPropertyNames(globalThis));
const exportsOf = new WeakMap();

/** The classes that one case meets. `wanted` is what the original reported, if this is the other side. */
export class Classes {
  #exports = [];
  #met = new Map();
  #names = new Map();
  #wanted;

  constructor(wanted = {}) {
    this.#wanted = new Map(Object.entries(wanted));
  }

  addExports(roots) {
    for (const root of roots.filter((root) => Object(root) === root)) {
      if (!exportsOf.has(root)) exportsOf.set(root, exportedClasses(root));
      this.#exports.push(exportsOf.get(root));
    }
  }

  /** The public name of the prototype's class, or else its nearest public ancestor's and a plus sign. */
  nameOf(prototype) {
    if (!this.#names.has(prototype)) this.#names.set(prototype, this.#chooseName(prototype));
    return this.#names.get(prototype);
  }

  #chooseName(prototype) {
    const [maker, ...ancestors] = makersOf(prototype);
    if (isStandard(maker)) return maker.name;
    const own = this.#publicNames(maker);
    const base = ancestors.find((ancestor) => this.#publicNames(ancestor).length > 0) ?? Object;
    const [nearest] = this.#publicNames(base);
    // Where the original's class is private, any subclass will do. So will a private one of a class of the package.
    const fitting = own.length > 0 ? own : [`${nearest}+`, ...(isStandard(base) ? [] : [nearest])];
    const allowed = [...fitting, ...ancestors.flatMap((it) => this.#publicNames(it)).map((name) => `${name}+`)];
    const name = allowed.find((it) => this.#wanted.has(it)) ?? allowed[0];
    if (!this.#met.has(name)) this.#met.set(name, undefined);
    return name;
  }

  #publicNames(maker) {
    if (isStandard(maker)) return [maker.name];
    const names = this.#exports.flatMap((exported) => exported.get(maker) ?? []);
    return names.sort((a, b) => Number(b === maker.name) - Number(a === maker.name));
  }

  basesOf(prototype) {
    const [maker, ...ancestors] = makersOf(prototype);
    return isStandard(maker) ? [] : ancestors.slice(0, -1).flatMap((it) => this.#publicNames(it).slice(0, 1));
  }

  /** Public fields in the order of their names. Those that the original always has may be held in any way. */
  fieldsOf(value, own) {
    const kind = this.nameOf(Object.getPrototypeOf(value));
    const wanted = this.#wanted.get(kind);
    const names = [
      ...own.filter((name) => !name.startsWith("_") && (!wanted || wanted.includes(`${name}?`))),
      ...(wanted ?? []).filter((name) => !name.endsWith("?") && name in value),
    ].sort();
    if (this.#met.has(kind)) {
      const { ever = [], always = names } = this.#met.get(kind) ?? {};
      const present = new Set(names);
      this.#met.set(kind, { ever: new Set([...ever, ...names]), always: always.filter((it) => present.has(it)) });
    }
    return names.map((name) => [name, value[name]]);
  }

  report() {
    const marked = ({ ever = [], always } = {}) => [...ever].sort().map((it) => (always.includes(it) ? it : `${it}?`));
    return Object.fromEntries([...this.#met].map(([kind, fields]) => [kind, marked(fields)]));
  }
}

/** The constructor of each link in the chain of prototypes, or undefined for a link without one. */
function makersOf(prototype) {
  const makers = [];
  for (let link = prototype; link; link = Object.getPrototypeOf(link)) {
    makers.push(Object.hasOwn(link, "constructor") ? link.constructor : undefined);
  }
  return makers;
}

function isStandard(maker) {
  if (typeof maker !== "function") return false;
  return OF_NODE.has(maker) || (GLOBALS.has(maker.name) && globalThis[maker.name] === maker);
}

/** The names of each function among the exports and their members. The module itself is `default`. */
function exportedClasses(root) {
  const names = new Map([[root, ["default"]]]);
  const visit = (holder, depth) => {
    for (const name of Object.keys(holder).filter((key) => !key.startsWith("_"))) {
      try {
        const member = holder[name];
        if (typeof member === "function") names.set(member, [...(names.get(member) ?? []), name]);
        if (depth > 0 && Object(member) === member && !ArrayBuffer.isView(member)) visit(member, depth - 1);
      } catch {
        // An export that cannot be read names no class.
      }
    }
  };
  visit(root, 1);
  return names;
}
