// Lets scripts find a JavaScript library by its name, and gives each the extension that its syntax needs.
// It is copied into the sandbox beside `settings.json` and a folder for each script. See `Driver` in program-batch.ts.
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import vm from "node:vm";

const top = dirname(fileURLToPath(import.meta.url));
const modules = join(top, "node_modules");
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function main() {
  const { module, paths, cases, cpu_seconds } = JSON.parse(readFileSync(join(top, "settings.json"), "utf8"));
  try {
    install(resolve(module));
  } catch (error) {
    writeFileSync(join(top, "refusal"), `The library does not load: ${error.message}`);
    process.exit(1);
  }
  const searched = [...paths.map((path) => resolve(path)), process.env.NODE_PATH].filter(Boolean).join(delimiter);
  for (const { name } of cases) {
    const place = join(top, name);
    const home = join(place, "home");
    const PATH = join(modules, ".bin") + delimiter + process.env.PATH;
    const env = Object.entries({ HOME: home, TMPDIR: home, PATH, NODE_PATH: searched });
    const lines = env.map(([key, value]) => `export ${key}=${quoted(value)}\n`);
    writeFileSync(
      join(place, "env"),
      `ulimit -S -t ${cpu_seconds}\n${lines.join("")}${readFileSync(join(place, "env"))}`,
    );
    nameScript(place);
  }
}

/** Links the package that holds `path` under the name that it is installed by, or else its manifest's, with its commands. */
function install(path) {
  let folder = path;
  while (!existsSync(join(folder, "package.json"))) {
    if (folder === dirname(folder)) throw new Error("It has no package.json to give it a name.");
    folder = dirname(folder);
  }
  const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const installedAs = /\/node_modules\/((?:@[^/]+\/)?[^/]+)$/.exec(folder)?.[1];
  for (const name of new Set([installedAs, manifest.name].filter(Boolean))) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(folder, join(modules, name));
  }
  mkdirSync(join(modules, ".bin"), { recursive: true });
  const { name = "", bin } = manifest;
  for (const [command, file] of Object.entries(typeof bin === "string" ? { [name]: bin } : (bin ?? {}))) {
    const launcher = `#!/bin/sh\nexec node ${quoted(join(folder, file))} "$@"\n`;
    writeFileSync(join(modules, ".bin", basename(command)), launcher, { mode: 0o755 });
  }
  // Scripts belong to no package above this folder.
  writeFileSync(join(top, "package.json"), "{}");
  writeFileSync(join(top, "library"), realpathSync(folder));
}

function nameScript(place) {
  const path = join(place, "script.js");
  const source = readFileSync(path, "utf8");
  const asCommonJs = faultOf(() => vm.compileFunction(source));
  const fault = asCommonJs && faultOf(() => new vm.SourceTextModule(source));
  if (fault) return writeFileSync(join(place, "refusal"), `The script has a syntax error: ${fault}`);
  const name = asCommonJs ? "script.mjs" : "script.cjs";
  renameSync(path, join(place, name));
  symlinkSync(name, path);
}

function faultOf(compile) {
  try {
    compile();
    return undefined;
  } catch (error) {
    return error.message;
  }
}

main();
