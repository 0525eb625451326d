import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { entryPointsOf, SCRIPT, TYPES } from "./entry-points.js";
import { categoryOf } from "./file-kinds.js";
import { readTextAt } from "./read.js";

const SOURCE_FOLDER = /^(src|source|lib)$/;
/** A folder of source shows a script within this many folders. */
const MAX_FOLDERS = 50;

/** Whether the npm package in `folder` runs from its output folder `name`, and comes without the source of that. */
export function shipsOnlyBuild(folder: string, entries: Dirent[], name: string): boolean {
  const textOf = (path: string) => {
    const reading = readTextAt(join(folder, path));
    return "text" in reading ? reading.text : "";
  };
  // A stub at the top may stand for the build, as in `module.exports = require("./dist")`.
  const leadsThere = (path: string) =>
    path.split("/")[0] === name ||
    (!path.includes("/") && new RegExp(`["']\\./${name}["'/]`).test(textOf(path) || textOf(`${path}.js`)));
  const manifest = textOf("package.json");
  if (!manifest || !entryPointsOf(manifest).some(([first = ""]) => leadsThere(first))) return false;
  const [[front = ""] = []] = entryPointsOf(manifest);
  return !entries.some((entry) =>
    entry.isDirectory()
      ? SOURCE_FOLDER.test(entry.name) && front.split("/")[0] !== entry.name && holdsScript(join(folder, entry.name))
      : /\.[cm]?tsx?$/.test(entry.name) && isScript(entry.name),
  );
}

function holdsScript(top: string): boolean {
  const folders = [top];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (entry.isFile() && isScript(entry.name)) return true;
      if (entry.isDirectory() && folders.length < MAX_FOLDERS) folders.push(join(folder, entry.name));
    }
  }
  return false;
}

function isScript(name: string): boolean {
  return SCRIPT.test(name) && !TYPES.test(name) && categoryOf(name) === "code";
}

/** The walk reports a folder that cannot be listed. */
function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
