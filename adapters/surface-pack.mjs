// Installs what `npm pack` would put in a package's archive. docs/surface.md describes it.
// It is copied into the sandbox alone, so it stays one file without dependencies.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve } from "node:path";

const NAME = /^(@\w[\w.-]*\/)?\w[\w.-]*$/;
const INSTALLED_AS = /.*\/node_modules\/((@[^/]+\/)?[^/]+)$/;
const NOT_COPIED = /^(node_modules|\.git|\.cleanroom.*)$/;

class Failure extends Error {}

async function main() {
  const [request, replies] = process.argv.slice(2);
  const reply = await ship(JSON.parse(fs.readFileSync(request, "utf8"))).catch((error) => {
    if (error instanceof Failure) return { failure: error.message };
    throw error;
  });
  fs.writeFileSync(replies, JSON.stringify(reply));
}

async function ship({ root: given, into, name }) {
  const root = resolve(given);
  const manifest = manifestOf(root);
  const installedAs = INSTALLED_AS.exec(root)?.[1];
  const wanted = [name, installedAs, manifest?.name, "lib"].find((found) => NAME.test(found ?? ""));
  if (installedAs === wanted && manifest) return {};

  const installed = join(into, "node_modules", wanted);
  const packlist = packlistOfNpm();
  const isPacked = manifest && packlist && !installedAs;
  const from = isPacked ? prepared(root, manifest, join(into, "tree")) : root;
  const files = isPacked ? await packlist(treeOf(from, manifest)) : filesIn(root, "");
  fs.mkdirSync(installed, { recursive: true });
  for (const file of files) fs.cpSync(join(from, file), join(installed, file), { verbatimSymlinks: true });
  fs.rmSync(join(into, "tree"), { recursive: true, force: true });
  if (!manifest) fs.writeFileSync(join(installed, "package.json"), JSON.stringify(standIn(files)));
  linkDependencies(root, installed, manifest ?? {});
  for (const file of Object.values(binOf(manifest ?? {}))) {
    if (files.includes(join(file))) fs.chmodSync(join(installed, file), 0o755);
  }
  const reason = manifest ? "npm cannot list its files here" : "It has no package.json";
  return {
    installed,
    left_out: manifest ? leftOut(root, manifest, files) : [],
    unchecked: isPacked || installedAs ? [] : [reason],
  };
}

/** For a tree without a manifest. Scripts can import it as `lib` too. */
function standIn(files) {
  const code = files.filter((file) => /^[^./][^/]*\.[cm]?js$/.test(file));
  return { name: "lib", main: code.length === 1 && code[0] !== "index.js" ? code[0] : undefined };
}

function manifestOf(root) {
  const file = join(root, "package.json");
  try {
    return fs.existsSync(file) ? { ...JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "")) } : undefined;
  } catch (error) {
    throw new Failure(`package.json is no JSON: ${error.message}`);
  }
}

/** The part of npm that chooses the files. The rest of npm does not start where `ini` or `semver` is masked. */
function packlistOfNpm() {
  const prefix = dirname(dirname(process.execPath));
  const paths = [join(prefix, "lib/node_modules/npm"), join(prefix, "share/nodejs/npm")];
  try {
    const require = createRequire(import.meta.url);
    const packlist = require(require.resolve("npm-packlist", { paths }));
    return typeof packlist === "function" ? packlist : undefined;
  } catch {
    return undefined;
  }
}

function treeOf(path, manifest) {
  const bundled = { bundleDependencies: [], bundledDependencies: [] };
  return { path, package: { ...manifest, ...bundled, bin: binOf(manifest) }, isProjectRoot: true, edgesOut: new Map() };
}

/** The folder to pack. A package that is not built yet is built in a copy, by the scripts that npm would run. */
function prepared(root, manifest, copy) {
  const scripts = ["prepack", "prepare"].flatMap((name) => manifest.scripts?.[name] ?? []);
  const isBuilt = targetsOf(manifest).some((file) => existsAsModule(join(root, file)));
  if (scripts.length === 0 || isBuilt || targetsOf(manifest).length === 0) return root;
  for (const file of filesIn(root, "")) fs.cpSync(join(root, file), join(copy, file), { verbatimSymlinks: true });
  if (fs.existsSync(join(root, "node_modules"))) fs.symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  const env = { ...process.env, PATH: `${join(root, "node_modules/.bin")}:${process.env.PATH}` };
  for (const script of scripts) {
    const { status, stdout } = spawnSync("sh", ["-c", `exec 2>&1\n${script}`], { cwd: copy, env, encoding: "utf8" });
    if (status !== 0) throw new Failure(`${stdout}\nThe script \`${script}\` fails.`);
  }
  return resolve(copy);
}

function existsAsModule(path) {
  return ["", ".js"].some((ending) => fs.existsSync(path + ending));
}

/** The code that the manifest sends users to. */
function targetsOf({ main, exports }) {
  const within = (target) => (typeof target === "string" ? [target] : Object.values(target ?? {}).flatMap(within));
  const paths = within(exports ?? main).filter((path) => !/\*|\.(json|d\.[cm]?ts)$/.test(path));
  return paths.map((path) => join(path));
}

function binOf({ bin, name }) {
  const all = Object.entries(typeof bin === "string" ? { [basename(`${name}`)]: bin } : (bin ?? {}));
  return Object.fromEntries(all.filter(([, file]) => typeof file === "string").map(([key, file]) => [key, join(file)]));
}

function filesIn(root, folder) {
  return fs
    .readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !NOT_COPIED.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(root, `${folder}${entry.name}/`) : folder + entry.name));
}

/** Each declared dependency is the one that the tree itself would load. */
function linkDependencies(root, installed, { dependencies, optionalDependencies, peerDependencies }) {
  const folders = createRequire(join(root, "package.json")).resolve.paths("any");
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies })) {
    const found = NAME.test(name) && folders.map((folder) => join(folder, name)).find(fs.existsSync);
    const link = join(installed, "node_modules", name);
    if (!found || fs.existsSync(link)) continue;
    fs.mkdirSync(dirname(link), { recursive: true });
    fs.symlinkSync(found, link);
  }
}

/** Files of the tree that the manifest names, or that those load by a plain relative path, and that do not ship. */
function leftOut(root, manifest, shipped) {
  const isFile = (file) => !file.startsWith("..") && fs.statSync(join(root, file), { throwIfNoEntry: false })?.isFile();
  const fileOf = (path) =>
    ["", ".js", ".json", "/index.js"].map((ending) => join((path || ".") + ending)).find(isFile) ?? [];
  const named = manifest.exports || manifest.main ? targetsOf(manifest) : ["index"];
  const reached = new Set([...named, ...Object.values(binOf(manifest))].flatMap(fileOf));
  for (const file of reached) {
    const code = fs.readFileSync(join(root, file), "utf8").replace(/^\s*(\/\/|\/?\*).*/gm, "");
    for (const [, path] of code.matchAll(/\b(?:require|from|import)\s*\(?\s*["'](\.\.?\/[^"'\n\0]*)["']/g)) {
      for (const found of [fileOf(relative(root, join(root, dirname(file), path)))].flat()) reached.add(found);
    }
  }
  return [...reached].filter((file) => !shipped.includes(file)).sort();
}

await main();
