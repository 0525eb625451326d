// Loads the library, and finds what a call names.
import { existsSync, readFileSync, statSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { NoAnswer } from "./values.mjs";

const { parse, stringify } = JSON;
const require = createRequire(import.meta.url);

/** Where names are looked up: the exports, then the default export. */
export async function load({ module, paths, way }) {
  if (paths.length > 0) addPaths(paths.map((path) => resolve(path)));
  const manifest = join(module, "package.json");
  const { exports } = existsSync(manifest) ? parse(readFileSync(manifest, "utf8")) : {};
  const entry = entryOf(exports, way);
  const file = require.resolve(entry ? resolve(module, entry) : resolve(module) + (existsSync(manifest) ? "/" : ""));
  return rootsOf(file);
}

/** The same for an import path, such as `./sub` or `name/sub`. A package's `exports` decide what users can reach. */
export async function loadSubpath({ module, way }, path) {
  const folder = statSync(module, { throwIfNoEntry: false })?.isDirectory() ? module : dirname(module);
  const manifest = join(folder, "package.json");
  const { name: own, exports } = existsSync(manifest) ? parse(readFileSync(manifest, "utf8")) : {};
  // The new code is installed under the original's name, whatever its manifest says.
  const installedAs = /\/node_modules\/((?:@[^/]+\/)?[^/]+)$/.exec(resolve(folder))?.[1];
  const name = `${path}/`.startsWith(`${installedAs}/`) ? installedAs : own;
  if (path === name || path === ".") return load({ module, paths: [], way });
  const subpath = `./${path.startsWith(`${name}/`) ? path.slice(name.length + 1) : path.replace(/^\.\//, "")}`;
  let file;
  try {
    file = require.resolve(resolve(folder, exports ? exportedAs(subpath, exports, way) : subpath));
  } catch {
    throw new NoAnswer(`The import path "${path}" is not there.`);
  }
  return rootsOf(file);
}

function exportedAs(subpath, exports, way) {
  if (Object.hasOwn(exports, subpath)) return entryOf(exports[subpath], way);
  const [head, tail] = Object.keys(exports)
    .map((key) => key.split("*"))
    .filter(([start, end]) => end !== undefined && subpath.startsWith(start) && subpath.endsWith(end))
    .sort((a, b) => b[0].length - a[0].length || b[1].length - a[1].length)[0];
  const target = entryOf(exports[`${head}*${tail}`], way);
  return target.replaceAll("*", subpath.slice(head.length, subpath.length - tail.length));
}

async function rootsOf(file) {
  const namespace = await import(pathToFileURL(file));
  const exported = require.cache[file] ? require.cache[file].exports : namespace;
  return [exported, exported?.default].filter((root) => root !== undefined);
}

/** The file that `way` leads to, or else the first that either way does. */
function entryOf(exports, way) {
  return (way && fileBy(exports, [way])) || fileBy(exports, ["import", "require"]);
}

function fileBy(exports, ways) {
  if (typeof exports !== "object" || exports === null) return exports;
  const applies = ([key]) => Array.isArray(exports) || [".", "node", "default", ...ways].includes(key);
  return Object.entries(exports)
    .filter(applies)
    .map(([, target]) => fileBy(target, ways))
    .find(Boolean);
}

/** `import` ignores NODE_PATH, so a hook falls back on `require`'s search. */
function addPaths(paths) {
  process.env.NODE_PATH = [...paths, process.env.NODE_PATH].filter(Boolean).join(delimiter);
  Module._initPaths();
  const hook = `
    import Module from "node:module";
    import { pathToFileURL } from "node:url";
    Module._initPaths();
    export async function resolve(name, context, next) {
      const { parentURL } = context;
      let failure;
      for (const from of [parentURL, ...${stringify(paths.map((path) => `${pathToFileURL(path)}/`))}]) {
        try { return await next(name, { ...context, parentURL: from }); } catch (error) { failure ??= error; }
        if (name.startsWith(".")) throw failure;
      }
      try { return await next(pathToFileURL(Module.createRequire(parentURL).resolve(name)).href); } catch { throw failure; }
    }`;
  Module.register?.(`data:text/javascript,${encodeURIComponent(hook)}`);
}

export function lookUp(name, roots, { spelling, mapping }) {
  if (name === "") return [undefined, roots.find((root) => typeof root === "function") ?? roots.at(-1)];
  let holders = roots;
  let found;
  for (const part of name.split(".")) {
    const spellings = spelling === "native" ? [part, camelCase(part), camelCase(part.toLowerCase())] : [part];
    if (mapping) spellings.push(lowerCamelCase(part));
    const candidates = spellings.flatMap((key) => holders.map((holder) => ({ holder, key })));
    const match = candidates.find(({ holder, key }) => holder != null && key in Object(holder));
    if (!match) throw new NoAnswer(`The name "${name}" is not there.`);
    found = [match.holder, match.holder[match.key]];
    holders = [found[1]];
  }
  return found;
}

export function camelCase(name) {
  if (!/[a-z]/.test(name)) return name;
  return name.replace(/(?<=[^_])_([a-z\d])/g, (_, letter) => letter.toUpperCase()).replace(/(?<=[^_])_$/, "");
}

/** Also for a name that starts with a capital or an initialism, as Go's do. */
export function lowerCamelCase(name) {
  return camelCase(name).replace(/^[A-Z]([A-Z]*(?![a-z]))?/, (start) => start.toLowerCase());
}

/** Also a constructor in the old style: a capitalised function that has methods or uses `this`. */
export function isClass(target) {
  const source = Function.prototype.toString.call(target);
  if (!target.prototype) return false;
  if (/^class\b/.test(source)) return true;
  return /^[A-Z]/.test(target.name) && (Reflect.ownKeys(target.prototype).length > 1 || /\bthis\b/.test(source));
}
