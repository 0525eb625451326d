import { digestOf } from "../../src/support/hash.js";
import { realPath } from "../../src/support/paths.js";
import { CopyFinder } from "../../src/wall/copies.js";
import { systemPaths } from "../../src/wall/sandbox/system.js";

// Each run searches the machine's system folders for copies of its original, which takes a second or two. No test
// changes those folders, so a worker searches them once for each original. All other places are searched each time.
const search = CopyFinder.prototype.findIn;
const system = new Set(systemPaths().map(realPath));
const known = new Map();

CopyFinder.prototype.findIn = function (place) {
  if (!system.has(place)) return search.call(this, place);
  const code = [...this.fileNames].map(([name, files]) => [name, files.map(({ sha256 }) => sha256)]);
  const key = digestOf([place, [...this.names], code]);
  if (!known.has(key)) known.set(key, search.call(this, place));
  return known.get(key);
};
