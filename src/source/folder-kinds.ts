import { type Dirent, existsSync } from "node:fs";
import { join } from "node:path";
import { isManifest } from "./file-kinds.js";
import { shipsOnlyBuild } from "./shipped-build.js";

/** Version control, dependencies and caches. */
export const IGNORED = /^(\.(git|hg|svn|venv|tox|next|(mypy|pytest|ruff)_cache)|node_modules|venv|__pycache__)$/;
const OUTPUT = /^(dist|build|target|coverage)$/;

/** Away from the top of a project, or as a Python package, `build` or `coverage` is ordinary source. */
export function isOutputFolder(parent: { host: string; entries: Dirent[]; isTop: boolean }, name: string): boolean {
  const { host, entries, isTop } = parent;
  return (
    OUTPUT.test(name) &&
    (isTop || entries.some((entry) => isManifest(entry.name))) &&
    !existsSync(join(host, name, "__init__.py")) &&
    !shipsOnlyBuild(host, entries, name)
  );
}
