// Lists what the users of a Node package can reach. docs/surface.md says what counts.
// It is copied into the sandbox alone, so it stays one file without dependencies.
import fs from "node:fs";
import { Session } from "node:inspector";
import Module, { createRequire } from "node:module";
import { basename, delimiter, dirname, join, matchesGlob, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { types } from "node:util";
import { Worker } from "node:worker_threads";

const CODE = /\.[cm]?js$/;
const NOT_PUBLIC_FOLDER =
  /(^|\/)([._][^/]*|tests?|specs?|fixtures?|examples?|demos?|docs?|bench\w*|perf|coverage|scripts?|tools|bin|build|dist|umd|vendor|internal)\//;
const NOT_PUBLIC_FILE =
  /(^|\/)([._][^/]*|(tests?|bench\w*|examples?|build|cli|gulpfile|gruntfile)\.\w+|test[-_][^/]*)$|[.-](test|spec|bench|conf|config|min|umd|bundle|browser)\.\w+$/i;
const RELATIVE = /\b(?:require|from|import)\s*\(?\s*["'](\.\.?\/[^"']*)["']/g;
const OF_EVERY_FUNCTION = ["length", "name", "prototype", "arguments", "caller", "super_"];
const SYMBOLS = ["iterator", "asyncIterator", "toPrimitive", "hasInstance", "dispose", "asyncDispose"];
const MOST_MEMBERS = 1000;
const { parse, stringify } = JSON;
const exit = process.exit.bind(process);

async function main() {
  const [requestFile, repliesFile] = process.argv.splice(2);
  const request = parse(fs.readFileSync(requestFile, "utf8"));
  const replies = fs.openSync(repliesFile, "w");
  const send = (reply) => fs.writeFileSync(replies, `${stringify(reply)}\n`);
  const watch = startWatchdog();
  process.on("uncaughtException", () => {}).on("unhandledRejection", () => {});
  process.exit = () => {
    throw new Error("It ends the process.");
  };
  setInterval(() => {}, 1000);

  const found = packageAt(resolve(request.module));
  const loaders = await loadersFor(found, request.paths);
  const loaded = { require: [], import: [] };
  let failure = "Loading it ends the process, or does not end.";
  for (const { subpath, promised } of subpathsOf(found)) {
    const path = found.name + subpath.slice(1);
    if (request.skip.includes(path)) continue;
    send({ loading: path });
    watch(request.seconds * 1000);
    for (const way of ["require", "import"]) {
      try {
        loaded[way].push({ path, promised, ...(await loaders[way](path)) });
      } catch (error) {
        if (subpath === ".") failure = String(error?.message ?? error).split("\n")[0];
      }
    }
  }
  watch(0);
  const commands = commandsOf(found);
  const all = [...loaded.require, ...loaded.import];
  const hasMain = subpathsOf(found).some(({ subpath, promised }) => subpath === "." && promised);
  const loads = all.some(({ path, promised }) => promised && (!hasMain || path === found.name));
  if (!loads && (hasMain || commands.length === 0)) return send({ not_loaded: failure });
  send({ name: found.name, ...listingOf(loaded, commands, fs.realpathSync(request.root ?? found.folder)) });
}

/** Only another thread can end a busy loop. Each call replaces the time limit, and 0 lifts it. */
function startWatchdog() {
  const source = `
    let timer;
    require("node:worker_threads").parentPort.on("message", (ms) => {
      clearTimeout(timer);
      if (ms) timer = setTimeout(() => process.kill(process.pid, "SIGKILL"), ms);
    });`;
  const worker = new Worker(source, { eval: true });
  return (ms) => worker.postMessage(ms);
}

/** A file stands for a package that exports it alone. */
function packageAt(module) {
  const isFolder = fs.statSync(module, { throwIfNoEntry: false })?.isDirectory();
  const folder = isFolder ? module : dirname(module);
  const file = join(folder, "package.json");
  const manifest = fs.existsSync(file) ? parse(fs.readFileSync(file, "utf8")) : {};
  const installedAs = /.*\/node_modules\/((@[^/]+\/)?[^/]+)$/.exec(folder)?.[1];
  return { folder, manifest, name: installedAs ?? manifest.name ?? "lib", only: isFolder ? undefined : module };
}

/** Node itself resolves each path, from a folder where the package is installed. */
async function loadersFor({ folder, name, only }, paths) {
  const here = dirname(fileURLToPath(import.meta.url));
  const link = join(here, "node_modules", name);
  fs.mkdirSync(dirname(link), { recursive: true });
  fs.symlinkSync(folder, link);
  const folders = paths.map((path) => resolve(path));
  process.env.NODE_PATH = [...folders, process.env.NODE_PATH].filter(Boolean).join(delimiter);
  Module._initPaths();
  // `import` ignores NODE_PATH.
  const hook = `export const resolve = (name, context, next) =>
    ${stringify(folders.map((path) => `${pathToFileURL(path)}/`))}.reduce(
      (tried, parentURL) => tried.catch((error) => next(name, { ...context, parentURL }).catch(() => { throw error; })),
      next(name, context));`;
  if (folders.length > 0) Module.register(`data:text/javascript,${encodeURIComponent(hook)}`);
  const require = createRequire(import.meta.url);
  return {
    require: (path) => ({ value: require(only ?? path), file: require.resolve(only ?? path) }),
    import: async (path) => {
      const url = only ? pathToFileURL(require.resolve(only)).href : import.meta.resolve(path);
      return { value: await import(url), file: fileURLToPath(url) };
    },
  };
}

function subpathsOf({ folder, manifest, name, only }) {
  if (only) return [{ subpath: ".", promised: true }];
  const files = filesIn(folder, "");
  if (manifest.exports != null)
    return exportedBy(manifest.exports, files).map((subpath) => ({ subpath, promised: true }));
  const main = [manifest.main ?? "index", `${manifest.main}/index`].map((path) => join(path).replace(CODE, ""));
  const isMain = (file) => main.includes(file.replace(CODE, ""));
  const programs = Object.values(binOf(manifest)).map((path) => join(path));
  const bundles = [manifest.module, manifest.browser, manifest.unpkg].filter((path) => typeof path === "string");
  const deep = files.filter(
    (file) =>
      CODE.test(file) &&
      !NOT_PUBLIC_FILE.test(file) &&
      // A package that is compiled has all its modules in the folder of its main file.
      !NOT_PUBLIC_FOLDER.test(file.startsWith(`${dirname(main[0])}/`) ? relative(dirname(main[0]), file) : file) &&
      (isMain(file) || (isShipped(file, folder, manifest) && !bundles.some((path) => join(path) === file))) &&
      !programs.includes(file) &&
      !fs.readFileSync(join(folder, file), "utf8").startsWith("#!"),
  );
  const inner = innerOf(deep, folder, name);
  return [
    { subpath: ".", promised: "main" in manifest || programs.length === 0 || files.some(isMain) },
    ...deep.map((file) => ({ subpath: `./${file}`, promised: !isMain(file) && !inner.has(file) })),
    ...deep.map((file) => ({ subpath: `./${file.replace(/(\/index)?\.js$/, "")}`, promised: false })),
    { subpath: "./package.json", promised: false },
  ].filter(({ subpath }, at, all) => all.findIndex((other) => other.subpath === subpath) === at);
}

/** Modules in subfolders that the package loads for itself, where its README sends no user. */
function innerOf(modules, folder, name) {
  const read = (file) => fs.readFileSync(join(folder, file), "utf8");
  const stemOf = (path) => path.replace(CODE, "").replace(/\/(index)?$/, "");
  const loaded = new Set(
    modules.flatMap((file) => [...read(file).matchAll(RELATIVE)].map(([, path]) => stemOf(join(dirname(file), path)))),
  );
  const readme = filesIn(folder, "")
    .filter((file) => /^readme[^/]*$/i.test(file))
    .map(read)
    .join("\n");
  const shown = readme.split(new RegExp(`["'\`]${name.replace(/\W/g, "\\$&")}/`)).slice(1);
  const isShown = (file) => shown.some((text) => text.startsWith(dirname(file)));
  return new Set(modules.filter((file) => file.includes("/") && loaded.has(stemOf(file)) && !isShown(file)));
}

function exportedBy(exports, files) {
  const keys = typeof exports === "object" ? Object.keys(exports).filter((key) => key.startsWith(".")) : [];
  const targetsOf = (target) =>
    typeof target === "string" ? [target] : Object.values(target ?? {}).flatMap(targetsOf);
  const expand = (key) =>
    targetsOf(exports[key]).flatMap((target) => {
      const [before, after = ""] = target.slice(2).split("*");
      return files
        .filter((file) => file.startsWith(before) && file.endsWith(after) && /\.([cm]?js|json)$/.test(file))
        .map((file) => file.slice(before.length, file.length - after.length))
        .filter((part) => !NOT_PUBLIC_FILE.test(part + after) && !/(^|\/)(tests?|bin)\//.test(part))
        .map((part) => key.replace("*", () => part));
    });
  return keys.length === 0
    ? ["."]
    : [...new Set(keys.flatMap((key) => (key.includes("*") ? expand(key) : key)))].sort();
}

function filesIn(root, folder) {
  return fs
    .readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => name !== "node_modules" && !name.startsWith("."))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(root, `${folder}${entry.name}/`) : folder + entry.name))
    .sort();
}

/** For a tree that was not packed. The last pattern that matches decides. */
function isShipped(file, folder, { files }) {
  const decides = (patterns) => {
    const last = patterns.findLast((pattern) => {
      const glob = pattern.replace(/^!?\.?\/?|\/$/g, "");
      return [glob, `${glob}/**`].some((form) => matchesGlob(file, form));
    });
    return last !== undefined && !last.startsWith("!");
  };
  if (Array.isArray(files)) return decides(files);
  const ignore = join(folder, ".npmignore");
  return !fs.existsSync(ignore) || !decides(fs.readFileSync(ignore, "utf8").split(/\r?\n/).filter(Boolean));
}

function binOf({ bin = {}, name = "" }) {
  return typeof bin === "string" ? { [basename(name)]: bin } : bin;
}

function commandsOf({ folder, manifest }) {
  return Object.entries(binOf(manifest))
    .filter(([, file]) => fs.existsSync(join(folder, file)))
    .map(([path, file]) => ({ path, name: "", kind: "command", file: fs.realpathSync(join(folder, file)) }));
}

/** An entry that both ways of loading give is listed once. */
function listingOf(loaded, commands, root) {
  const locate = locator();
  const required = new Map(loaded.require.map(({ path, value }) => [path, value]));
  const merged = new Map();
  for (const way of ["require", "import"]) {
    for (const { file, ...entry } of entriesOf(loaded[way], way, required)) {
      const key = stringify({ ...entry, value: undefined });
      const earlier = merged.get(key);
      const only_by = earlier && earlier.only_by !== way ? undefined : way;
      merged.set(key, { ...entry, file, ...earlier, only_by });
    }
  }
  const within = (file) =>
    file && !/^\.\.|node_modules\//.test(relative(root, file)) ? relative(root, file) : undefined;
  const all = [...merged.values(), ...commands.map((command) => ({ ...command, promised: true }))];
  const listed = (wanted) =>
    all
      .filter(({ promised }) => promised === wanted)
      .map(({ promised, value, file, ...entry }) => ({
        ...entry,
        file: promised ? (within(entry.name && locate(value)) ?? within(file)) : undefined,
      }));
  return { entries: listed(true), incidental: listed(false) };
}

function entriesOf(modules, way, required) {
  const entries = [];
  const homes = new Map();
  const classes = [];
  for (const { path, value: exported, file, promised: isPromised } of modules) {
    const add = (promised, name, kind, value, more) =>
      entries.push({ promised, path, name, kind, ...more, value, file });
    const describe = (promised, name, value, depth) => {
      const kind = kindOf(value, name);
      const isObject = Object(value) === value;
      if (isObject && homes.has(value)) return add(promised, name, kind, value, { same_as: homes.get(value) });
      add(promised, name, kind, value);
      if (!isObject || depth > 2 || file.endsWith(".json")) return;
      homes.set(value, `${path}:${name}`);
      const dotted = (key) => (name ? `${name}.${key}` : key);
      if (typeof value === "function" && value.prototype) {
        classes.push(entries.at(-1));
        for (const member of instanceMembers(value))
          add(promised && member.own, dotted(member.key), member.kind, member.value);
      }
      const isNamespace = name === "" || name === "default" || kind !== "value";
      for (const { key, own, value: member } of ownMembers(value)) {
        const isAlias = key === "default" && way === "import" && name === "" && member === required.get(path);
        if (isAlias) add(promised, key, kindOf(member, ""), member, { same_as: `${path}:` });
        else if (isNamespace || typeof member === "function") describe(promised && own, dotted(key), member, depth + 1);
        else add(false, dotted(key), "value");
      }
    };
    // That `require` loads an ES module is the doing of some versions of Node, and no promise of the package's.
    describe(isPromised && !(way === "require" && types.isModuleNamespaceObject(exported)), "", exported, 0);
  }
  return [...entries, ...classes.map((entry) => withBases(entry, entries))];
}

/** Gives a class its public bases. Returns it with all of them, which any function that has a prototype can serve as. */
function withBases(entry, entries) {
  const ancestors = chainOf(entry.value.prototype)
    .slice(1)
    .map((prototype) => prototype.constructor)
    .filter((base) => typeof base === "function" && base.name);
  const nameOf = (base) => entries.find(({ value, name }) => value === base && /^(?!default$)\w+$/.test(name))?.name;
  const isBuiltIn = (base) =>
    globalThis[base.name] === base || /^(EventEmitter|Stream|Readable|Writable|Duplex|Transform)$/.test(base.name);
  const bases = ancestors.flatMap((base) => (isBuiltIn(base) ? base.name : (nameOf(base) ?? [])));
  if (bases.length > 0 && entry.kind === "class") entry.bases = bases;
  return {
    ...entry,
    promised: false,
    kind: "class",
    bases: [...new Set([...bases, ...ancestors.map(({ name }) => name)])],
  };
}

function kindOf(value, name) {
  if (typeof value !== "function") return name === "" ? "module" : "value";
  const hasMethods = Reflect.ownKeys(value.prototype ?? {}).length > 1;
  return hasMethods || /^class\b/.test(sourceOf(value)) ? "class" : "function";
}

function sourceOf(value) {
  return typeof value === "function" ? Function.prototype.toString.call(value) : "";
}

/** The object and its prototypes, short of those that everything has. */
function chainOf(object) {
  const isShared = !object || object === Object.prototype || object === Function.prototype;
  return isShared ? [] : [object, ...chainOf(Object.getPrototypeOf(object))];
}

/** By name, the nearest holder's. `own` is false from the first holder that Node itself defines. */
function membersAlong(object, skipped) {
  const members = new Map();
  let own = true;
  for (const holder of chainOf(object)) {
    const maker = typeof holder === "function" ? holder : Object.getOwnPropertyDescriptor(holder, "constructor")?.value;
    own &&= holder === object || !(sourceOf(maker).includes("[native code]") || isOfNode(maker));
    const symbols = SYMBOLS.filter((name) => Symbol[name] && Object.hasOwn(holder, Symbol[name]));
    const names = Object.getOwnPropertyNames(holder).filter(
      (key) => /^[^\d_.:][^.:]*$/.test(key) && !skipped.includes(key),
    );
    for (const [key, property] of [
      ...names.map((key) => [key, key]),
      ...symbols.map((name) => [`@@${name}`, Symbol[name]]),
    ]) {
      if (!members.has(key)) members.set(key, { key, own, holder, property });
    }
  }
  return [...members.values()].sort((a, b) => (a.key < b.key ? -1 : 1)).slice(0, MOST_MEMBERS);
}

function isOfNode(maker) {
  const { EventEmitter } = process.getBuiltinModule("node:events");
  const stream = process.getBuiltinModule("node:stream");
  return [EventEmitter, EventTarget, stream, ...Object.values(stream)].includes(maker ?? 0);
}

function ownMembers(object) {
  const skipped = typeof object === "function" ? OF_EVERY_FUNCTION : ["constructor", "module.exports"];
  if (Array.isArray(object) || ArrayBuffer.isView(object) || types.isRegExp(object)) return [];
  return membersAlong(object, skipped).flatMap(({ key, own, property }) => {
    try {
      return { key, own, value: object[property] };
    } catch {
      return [];
    }
  });
}

/** Those of the prototype, and each name that the constructor could set on an instance. */
function instanceMembers(target) {
  const members = membersAlong(target.prototype, ["constructor"]).map(({ key, own, holder, property }) => {
    const { value, get } = Object.getOwnPropertyDescriptor(holder, property);
    return { key, own, kind: typeof value === "function" ? "method" : "property", value: value ?? get };
  });
  if (kindOf(target, "") !== "class" && !/^[A-Z]/.test(target.name)) return members;
  const source = chainOf(target.prototype)
    .map(({ constructor: maker }) => sourceOf(maker))
    .join("\n");
  const set = source.matchAll(/\bthis\.([a-z$][\w$]*)\s*=(?!=)|(?<=[\n{;}]\s*)([a-z$][\w$]*)\s*[=;]/gi);
  const fields = new Set([...set].map(([, assigned, declared]) => assigned ?? declared));
  return [
    ...members,
    ...[...fields].flatMap((key) => ["method", "property"].map((kind) => ({ key, own: false, kind }))),
  ];
}

/** Only the debugger knows the file in which a function stands. In one thread it answers at once. */
function locator() {
  const session = new Session();
  const urls = new Map();
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (_, result) => {
      answer = result;
    });
    return answer;
  };
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.set(params.scriptId, params.url));
  ask("Debugger.enable");
  return (value) => {
    if (typeof value !== "function") return undefined;
    globalThis.cleanroomLocated = value;
    const { objectId } = ask("Runtime.evaluate", { expression: "cleanroomLocated" }).result;
    const { internalProperties = [] } = ask("Runtime.getProperties", { objectId, ownProperties: true });
    const location = internalProperties.find(({ name }) => name === "[[FunctionLocation]]")?.value.value;
    const url = urls.get(location?.scriptId);
    return url?.startsWith("file:") ? fileURLToPath(url) : undefined;
  };
}

await main();
exit(0);
