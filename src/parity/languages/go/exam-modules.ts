import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { shellLine } from "../../../support/text.js";
import { readRegularFile } from "../../../wall/safe-files.js";
import type { Suite } from "../examiner.js";

export const IMPORTS = /^import\s*(\([^)]*\)|.*)/gm;

interface Module {
  path: string;
  version: string;
  /** On the host. */
  folder: string;
}

/**
 * Copies to `into` the packages that the tests import, from among the original's dependencies. The original itself is
 * never one. Gives the shell code that adds them, from `_lent`, to what the module in its folder has vendored.
 */
export function lendModules(suite: Suite, into: string): string {
  const wanted = new Set([...suite.code.values()].flatMap(importsIn));
  const lines: string[] = [];
  for (const path of wanted) {
    const module = `${path}/`.startsWith(`${suite.name}/`) ? undefined : moduleOf(path, suite);
    if (!module) continue;
    const folder = join(module.folder, path.slice(module.path.length));
    mkdirSync(join(into, path), { recursive: true });
    for (const file of readdirSync(folder).filter((name) => !/_test\.go$|^go\.(mod|sum)$/.test(name))) {
      const bytes = readRegularFile(join(folder, file));
      if (bytes) writeFileSync(join(into, path, file), bytes);
      if (bytes && file.endsWith(".go")) for (const other of importsIn(bytes.toString())) wanted.add(other);
    }
    lines.push(`lend ${shellLine([module.path, module.version, path])}`);
  }
  if (lines.length === 0) return "";
  return `if [ ! -f vendor/modules.txt ]; then
  grep -E '^(module|go) ' go.mod >_go.mod; mv _go.mod go.mod; mkdir -p vendor; : >vendor/modules.txt
fi
language=$(sed -n 's/^go //p' go.mod)
case $language in ''|1.?|1.1?|1.1?.*|1.20*) language=1.20; go mod edit -go=1.20;; esac
lend() {
  ! grep -qxF "$3" vendor/modules.txt || return
  version=$(awk -v path="$1" '$1 == "#" && $2 == path { print $3; exit }' vendor/modules.txt)
  go mod edit -require="$1@\${version:-$2}"
  printf '# %s %s\\n## explicit; go %s\\n%s\\n' "$1" "\${version:-$2}" "$language" "$3" >>vendor/modules.txt
  mkdir -p "vendor/$3"; cp "_lent/$3"/* "vendor/$3"
}
${lines.join("\n")}`;
}

/** Those outside the standard library. */
function importsIn(text: string): string[] {
  const paths = [...text.matchAll(IMPORTS)].flatMap(([all]) => [...all.matchAll(/"([\w-]+\.[\w./~-]+)"/g)]);
  return paths.map(([, path = ""]) => path).filter((path) => !path.includes(".."));
}

function moduleOf(wanted: string, { root, installed }: Suite): Module | undefined {
  const vendored = `${readRegularFile(join(root, "vendor/modules.txt")) ?? ""}`;
  const required = `${readRegularFile(join(root, "go.mod")) ?? ""}`;
  for (let path = wanted; path !== "."; path = dirname(path)) {
    const version = vendored
      .split("\n")
      .find((line) => line.startsWith(`# ${path} v`))
      ?.split(" ")[2];
    const cached = installed
      .flatMap((folder) => versionsIn(join(folder, "go"), path))
      .sort(
        (a, b) => Number(required.includes(`${path} ${b.version}`)) - Number(required.includes(`${path} ${a.version}`)),
      );
    const found = [...(version ? [{ path, version, folder: join(root, "vendor", path) }] : []), ...cached].find(
      ({ folder }) => existsSync(join(folder, wanted.slice(path.length))),
    );
    if (found) return found;
  }
  return undefined;
}

/** Go's module cache spells a capital as `!` and the small letter. */
function versionsIn(cache: string, path: string): Module[] {
  const place = join(
    cache,
    path.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`),
  );
  const names = existsSync(dirname(place)) ? readdirSync(dirname(place)) : [];
  return names
    .filter((name) => name.startsWith(`${basename(place)}@`))
    .map((name) => ({ path, version: name.replace(/.*@/, ""), folder: join(dirname(place), name) }))
    .reverse();
}
