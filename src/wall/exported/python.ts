import { posix } from "node:path";
import { type Link, renamings, type Tree } from "./tree.js";

const { basename, dirname, join } = posix;

const IMPORT = /^[ \t]*from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^()]*\)|(?:.*\\\r?\n)*.*)/gm;
const NOT_SHIPPED = /(^|\/)(setup|conftest|noxfile|__main__)\.py$/;

/**
 * What the top packages and modules offer. Any module can be imported, so one below a package counts only if the
 * package names it, if it has an `__all__` of its own, or if the package itself offers nothing.
 */
export async function fromPython(tree: Tree): Promise<string[]> {
  const modules = tree.code.map(({ path }) => path).filter((path) => path.endsWith(".py") && !NOT_SHIPPED.test(path));
  const isPackage = (folder: string) => tree.text(join(folder, "__init__.py")) !== undefined;
  const nameOf = (path: string) => basename(join(basename(tree.root.path), placeOf(path)));
  const isTop = (path: string) => placeOf(path) === "." || !isPackage(dirname(placeOf(path)));
  const open = modules.filter((path) => !nameOf(path).startsWith("_"));
  const tops = open.filter(isTop);

  const names = await tree.follow(tops, async ({ path, wanted }, text) => {
    const imports = [...text.matchAll(IMPORT)].map(([, module = "", list = ""]) => ({
      place: placeFor(module, path, tops, nameOf),
      isStar: list.trim().startsWith("*"),
      pairs: renamings(list.replace(/[()\\]/g, "")),
    }));
    const own = imports.flatMap(({ place, ...rest }) => (place === undefined ? [] : { place, ...rest }));
    const isFront = path.endsWith("__init__.py") && wanted === "all";
    const narrowed =
      wanted === "all" ? text : `${text.replaceAll("__all__", "_all")}\n__all__ = ${JSON.stringify(wanted)}\n`;
    const names = await tree.exportsOf(path, narrowed);
    if (isFront && !hasList(text)) names.push(...own.flatMap(({ pairs }) => pairs.map(([, name]) => name)));
    const offered = new Set(names.filter((name) => !name.startsWith("_")));

    const links = own.flatMap(({ place, isStar, pairs }): Link[] => {
      const passedOn = isStar ? wanted : pairs.flatMap(([theirs, ours]) => (offered.has(ours) ? theirs : []));
      return [`${place}.py`, join(place, "__init__.py")].map((file) => ({ path: file, wanted: passedOn }));
    });
    const below = isFront ? open.filter((other) => other !== path && dirname(placeOf(other)) === dirname(path)) : [];
    const shown = below.filter(
      (other) => offered.size === 0 || offered.has(nameOf(other)) || hasList(tree.text(other)),
    );
    return {
      // A name that was only asked for, under another spelling, is no export.
      names: [...[...offered].filter((name) => wanted === "all" || !wanted.includes(name)), ...shown.map(nameOf)],
      links: [...links, ...shown.map((other): Link => ({ path: other, wanted: "all" }))],
    };
  });
  return [...tops.map(nameOf), ...names];
}

/** A module's path without its ending, or a package's folder. */
function placeOf(path: string): string {
  return basename(path) === "__init__.py" ? dirname(path) : path.replace(/\.py$/, "");
}

/** Undefined for a module that is not the original's. */
function placeFor(module: string, from: string, tops: string[], nameOf: (path: string) => string): string | undefined {
  const dots = module.search(/[^.]|$/);
  const parts = module.slice(dots).split(".");
  if (dots > 0) return join(dirname(from), "../".repeat(dots - 1), ...parts);
  const top = tops.find((path) => nameOf(path) === parts[0]);
  return top && join(placeOf(top), ...parts.slice(1));
}

function hasList(text = ""): boolean {
  return /^__all__\b/m.test(text);
}
