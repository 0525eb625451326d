// Puts the side under test where an exam's tests look for the original: under its name, and at the path of each of its files.
import { existsSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const room = dirname(dirname(fileURLToPath(import.meta.url)));
const scratch = dirname(room);
const { name, module, original_root, files } = JSON.parse(readFileSync(join(room, "settings.json"), "utf8"));
const folder = original_root === undefined ? packageOf(resolve(scratch, module)) : resolve(scratch, original_root);
const commands = commandsIn(folder);
const find = {
  require: createRequire(import.meta.url).resolve,
  import: (path) => fileURLToPath(import.meta.resolve(path)),
};

link(folder, join(room, "node_modules", name));
mkdirSync(join(room, "node_modules/.bin"), { recursive: true });
for (const [command, file] of Object.entries(commands)) {
  const launcher = `#!/bin/sh\nexec node '${join(folder, file).replaceAll("'", "'\\''")}' "$@"\n`;
  writeFileSync(join(room, "node_modules/.bin", basename(command)), launcher, { mode: 0o755 });
}
for (const way of files) {
  const target = original_root === undefined ? counterpart(way) : join(folder, way.file);
  if (target && existsSync(target)) link(target, join(room, "tree", way.file));
}

/** What the new code's own manifest gives a user who comes that way. */
function counterpart({ path, by, command }) {
  try {
    return command ? join(folder, commands[command]) : find[by](path);
  } catch {
    return undefined;
  }
}

function packageOf(path) {
  return path === scratch || path === "/" || existsSync(join(path, "package.json")) ? path : packageOf(dirname(path));
}

function commandsIn(path) {
  try {
    const { bin } = JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
    return typeof bin === "string" ? { [basename(name)]: bin } : { ...bin };
  } catch {
    return {};
  }
}

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(realpathSync(target), path);
}
