// Runs cases against a JavaScript library. docs/adapters.md describes the protocol.
// It is copied into the sandbox alone, so it stays one file without dependencies.
import { closeSync, existsSync, openSync, readFileSync, writeSync } from "node:fs";
import Module, { createRequire } from "node:module";
import { delimiter, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { types } from "node:util";
import { Worker } from "node:worker_threads";

const LOAD_MS = 20_000;
const CASE_MS = 2000;
const MOST_CHARACTERS = 1_000_000;
const MOST_DEPTH = 200;
const { parse, stringify } = JSON;
const exit = process.exit.bind(process);

class NoAnswer extends Error {}

async function main() {
  const lines = readFileSync(0, "utf8").split("\n").filter(Boolean);
  const [settings, ...requests] = lines.map((line) => parse(line));
  const output = takeStdout();
  const send = (text) => writeAll(output, Buffer.from(`\n${text}\n`));
  const watch = startWatchdog(output);
  // A stray error of one case must not end another, and a promise that never settles must reach the time limit.
  process.on("uncaughtException", () => {}).on("unhandledRejection", () => {});
  setInterval(() => {}, LOAD_MS);
  let roots;
  try {
    watch(LOAD_MS, { not_loaded: "Loading timed out." });
    roots = await load(settings);
  } catch (error) {
    return send(stringify({ not_loaded: messageOf(error) }));
  }
  send(stringify({ loaded: true }));
  for (const { id, calls } of requests) {
    watch(CASE_MS, { id, timed_out: true });
    const reply = stringify({ id, ...(await outcomeOf(calls, roots, settings.spelling === "native")) });
    send(reply.length > MOST_CHARACTERS ? stringify({ id, no_answer: "The result is too large." }) : reply);
  }
}

/** A descriptor for replies. Descriptor 1 then leads nowhere, also for the library's child processes. */
function takeStdout() {
  try {
    const output = openSync("/dev/fd/1", "a");
    closeSync(1);
    openSync("/dev/null", "w");
    return output;
  } catch {
    // A socket cannot be opened again.
    Object.defineProperty(process, "stdout", { value: process.stderr });
    return 1;
  }
}

function writeAll(output, bytes) {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += writeSync(output, bytes, at);
    } catch (error) {
      if (error.code !== "EAGAIN") exit(1);
    }
  }
}

/** Only another thread can end a busy loop. Each call replaces the time limit and the last words. */
function startWatchdog(output) {
  const source = `
    const { parentPort, workerData } = require("node:worker_threads");
    let timer;
    parentPort.on("message", ([ms, line]) => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        require("node:fs").writeSync(workerData, line);
        process.kill(process.pid, "SIGKILL");
      }, ms);
    });`;
  const worker = new Worker(source, { eval: true, workerData: output, stdout: true, stderr: true });
  return (ms, reply) => worker.postMessage([ms, `\n${stringify(reply)}\n`]);
}

/** Where names are looked up: the exports, then the default export. */
async function load({ module, paths }) {
  if (paths.length > 0) addPaths(paths.map((path) => resolve(path)));
  const require = createRequire(import.meta.url);
  const manifest = join(module, "package.json");
  const { exports } = existsSync(manifest) ? parse(readFileSync(manifest, "utf8")) : {};
  const entry = entryOf(exports);
  const file = require.resolve(entry ? resolve(module, entry) : resolve(module) + (existsSync(manifest) ? "/" : ""));
  const namespace = await import(pathToFileURL(file));
  const exported = require.cache[file] ? require.cache[file].exports : namespace;
  return [exported, exported?.default].filter((root) => root !== undefined);
}

function entryOf(exports) {
  if (typeof exports !== "object" || exports === null) return exports;
  const applies = ([key]) => Array.isArray(exports) || [".", "node", "import", "require", "default"].includes(key);
  return Object.entries(exports)
    .filter(applies)
    .map(([, target]) => entryOf(target))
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

async function outcomeOf(calls, roots, native) {
  try {
    const results = [];
    for (const call of calls) results.push(await perform(call, roots, native, results));
    return { returns: encode(await drained(results.at(-1)), { left: MOST_CHARACTERS }, 0) };
  } catch (error) {
    if (error instanceof NoAnswer) return { no_answer: error.message };
    return { raises: kindOf(error), message: messageOf(error) };
  }
}

function perform({ call, args = [], options, on, read }, roots, native, results) {
  const [holder, target] = lookUp(call, on === undefined ? roots : [resultAt(on, results)], native);
  if (read) return target;
  if (typeof target !== "function") throw new NoAnswer(`"${call}" cannot be called.`);
  const values = args.map((value) => decode(value, results));
  if (options) values.push(mapFields(options, (value) => decode(value, results), native ? camelCase : undefined));
  return isClass(target) ? Reflect.construct(target, values) : Reflect.apply(target, holder, values);
}

function lookUp(name, roots, native) {
  if (name === "") return [undefined, roots.find((root) => typeof root === "function") ?? roots.at(-1)];
  let holders = roots;
  let found;
  for (const part of name.split(".")) {
    const spellings = native ? [part, camelCase(part), camelCase(part.toLowerCase())] : [part];
    const candidates = spellings.flatMap((key) => holders.map((holder) => ({ holder, key })));
    const match = candidates.find(({ holder, key }) => holder != null && key in Object(holder));
    if (!match) throw new NoAnswer(`The name "${name}" is not there.`);
    found = [match.holder, match.holder[match.key]];
    holders = [found[1]];
  }
  return found;
}

function camelCase(name) {
  if (!/[a-z]/.test(name)) return name;
  return name.replace(/(?<=[^_])_([a-z\d])/g, (_, letter) => letter.toUpperCase()).replace(/(?<=[^_])_$/, "");
}

/** Also a constructor in the old style: a capitalised function that has methods or uses `this`. */
function isClass(target) {
  const source = Function.prototype.toString.call(target);
  if (!target.prototype) return false;
  if (/^class\b/.test(source)) return true;
  return /^[A-Z]/.test(target.name) && (Reflect.ownKeys(target.prototype).length > 1 || /\bthis\b/.test(source));
}

function resultAt(position, results) {
  if (!Object.hasOwn(results, position)) throw new NoAnswer(`No earlier call has the position ${position}.`);
  return results[position];
}

function kindOf(error) {
  if (error instanceof TypeError) return "type";
  if ([RangeError, SyntaxError, URIError].some((kind) => error instanceof kind)) return "value";
  return typeof error?.syscall === "string" ? "io" : "other";
}

function messageOf(error) {
  try {
    return String(error?.message ?? error).slice(0, 2000);
  } catch {
    return "";
  }
}

const ascending = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const FUNCTIONS = new Map([
  ["first", (first) => first],
  ["second", (_, second) => second],
  ["upper", (first) => String(first).toUpperCase()],
  ["ascending", ascending],
  ["descending", (a, b) => ascending(b, a)],
]);

function decode(value, results) {
  const of = (part) => decode(part, results);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(of);
  const tag = tagOf(value);
  if (!tag) return mapFields(value, of);
  const content = value[tag];
  const decoders = {
    $bytes: () => Buffer.from(content, "base64"),
    $number: () => Number(content),
    $float: () => Number(content),
    $decimal: () => Number(content),
    $integer: () => BigInt(content),
    $undefined: () => undefined,
    $tuple: () => content.map(of),
    $set: () => new Set(content.map(of)),
    $map: () => new Map(content.map(of)),
    $iterator: () => content.map(of).values(),
    $date: () => new Date(/T[\d:.]+$/.test(content) ? `${content}Z` : content),
    $regex: () => new RegExp(content),
    $object: () => mapFields(content, of),
    $literal: () => mapFields(content, of),
    $result: () => resultAt(content, results),
    $function: () => {
      if (FUNCTIONS.has(content)) return FUNCTIONS.get(content);
      if (!("returns" in content)) throw new TypeError();
      return () => of(content.returns);
    },
  };
  try {
    return decoders[tag]();
  } catch (error) {
    throw error instanceof NoAnswer ? error : new NoAnswer(`The argument ${tag} is malformed or unknown.`);
  }
}

/** An asynchronous iterator as a synchronous one. */
async function drained(value) {
  if (!value?.[Symbol.asyncIterator]) return value;
  const items = [];
  for await (const item of value) if (items.push(item) > MOST_CHARACTERS / 10) break;
  if (items.length > MOST_CHARACTERS / 10) throw new NoAnswer("The result is too large.");
  return items.values();
}

function encode(value, budget, depth) {
  const of = (part) => encode(part, budget, depth + 1);
  budget.left -= 2 + (typeof value === "string" ? value.length : 0);
  if (budget.left < 0) throw new NoAnswer("The result is too large.");
  if (depth > MOST_DEPTH) throw new NoAnswer("The result holds itself, or is nested too deeply.");
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") return { $integer: String(value) };
  if (typeof value === "function") return { $function: true };
  if (typeof value === "symbol") throw new NoAnswer("The result holds a symbol.");
  if (Object.is(value, -0)) return { $number: "-0" };
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (typeof value !== "object" || value === null) return value;
  if (types.isUint8Array(value) || types.isAnyArrayBuffer(value)) {
    return { $bytes: of(Buffer.from(value).toString("base64")) };
  }
  if (Array.isArray(value) || types.isTypedArray(value)) return Array.from(value, of);
  if (types.isBoxedPrimitive(value)) return of(value.valueOf());
  if (types.isSet(value)) return { $set: Array.from(value, of) };
  if (types.isMap(value)) return { $map: Array.from(value, of) };
  if (types.isDate(value)) return { $date: Number.isNaN(value.getTime()) ? "invalid" : value.toISOString() };
  if (types.isRegExp(value)) return { $regex: value.source };
  if (typeof value.next === "function" && value[Symbol.iterator]) return { $iterator: Array.from(value, of) };
  if (isPlain(value)) return tagOf(value) ? { $literal: mapFields(value, of) } : mapFields(value, of);
  const names = Object.keys(value).filter((name) => !name.startsWith("_"));
  return { $object: Object.fromEntries(names.map((name) => [name, of(value[name])])) };
}

/** Some libraries make their dictionaries from an empty prototype that has none itself. */
function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function tagOf(value) {
  const keys = Object.keys(value);
  return keys.length === 1 && keys[0].startsWith("$") ? keys[0] : undefined;
}

/** `Object.fromEntries` keeps `__proto__` as a field. */
function mapFields(fields, convert, rename = (key) => key) {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [rename(key), convert(value)]));
}

await main();
exit(0);
