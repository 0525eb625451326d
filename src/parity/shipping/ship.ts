import { join, relative } from "node:path";
import { z } from "zod";
import { RelativePath } from "../../artifacts/common.js";
import { makeWritable, removeTree } from "../../support/remove-tree.js";
import type { Library, Subject } from "../subject.js";
import { inspect } from "../surface/inspect.js";

/** In `scratch`. It holds the installed copy. */
export const SHIPPED_FOLDER = ".cleanroom-shipped";

const PACKERS = { node: "surface-pack.mjs", python: "surface-pack.py" } as const;
const LOG_CHARACTERS = 1500;

const Packed = z.object({
  failure: z.string().optional(),
  /** Left out: the tree is loaded where it lies. */
  installed: RelativePath.optional(),
  files: z.array(z.string()).default([]),
  left_out: z.array(z.string()).default([]),
  unchecked: z.array(z.string()).default([]),
});

export interface Shipped {
  /** Its `root` is the folder of the installed copy, as a path from `scratch`. */
  subject: Subject & { root: string };
  /** What could not be checked, and why. */
  unchecked: string[];
  /** Code in the tree that users would need, and that the manifest does not ship. */
  leftOut: string[];
}

/**
 * Packs the tree at `root`, a path from `scratch` that may be read-only, and installs it in `scratch`. The subject that
 * comes back loads that copy. `name` is what users import: by default the package's own name.
 */
export async function ship(tree: Subject & { root?: string }, name?: string): Promise<Shipped | { failure: string }> {
  const { library, command, root = "." } = tree;
  if (!library || Array.isArray(library.adapter)) {
    return { subject: { ...tree, root }, unchecked: [fromFolder("It is no Node or Python package")], leftOut: [] };
  }
  const isNode = library.adapter === "node";
  const named = isNode ? library : { ...library, module: name ?? library.module };
  unship(tree);
  const request = { root, into: SHIPPED_FOLDER, name: isNode ? name : named.module };
  const { reply, output } = await inspect(tree, PACKERS[library.adapter], request, Packed);
  if (!reply || reply.failure !== undefined) {
    unship(tree);
    return { failure: `The package does not pack:\n${(reply?.failure ?? output).trim().slice(-LOG_CHARACTERS)}` };
  }
  const { installed, files, left_out: leftOut } = reply;
  const unchecked = reply.unchecked.map(fromFolder);
  if (!installed) return { subject: { ...tree, root, library: named }, unchecked, leftOut };

  const moved = (path: string) => {
    const within = pathWithin(root, path);
    if (within === undefined) return path;
    const file = isNode ? within : installedAs(within, files);
    if (file === undefined) unchecked.push(fromFolder(`The package does not hold ${path}, which starts its program`));
    return file === undefined ? path : `./${join(installed, file)}`;
  };
  const subject = {
    ...tree,
    root: installed,
    library: isNode ? { ...named, module: moved(named.module) } : fromSite(named, root, installed),
    command: command?.map((part) => (/^\.\.?\//.test(part) ? moved(part) : part)),
  };
  return { subject, unchecked, leftOut };
}

/** Removes the installed copy, which a tool that walks `scratch` would take for part of the tree. */
export function unship({ scratch }: Subject): void {
  makeWritable(scratch);
  removeTree(join(scratch, SHIPPED_FOLDER));
}

function fromFolder(reason: string): string {
  return `${reason}, so it was loaded from its folder, and what it would ship is not checked.`;
}

function pathWithin(folder: string, path: string): string | undefined {
  const within = relative(folder, path);
  return /^\.\.(\/|$)/.test(within) ? undefined : within;
}

function installedAs(path: string, files: string[]): string | undefined {
  const forms = [path, path.replace(/^(src|lib)\//, "")];
  return forms.find((form) => files.some((file) => `${file}/`.startsWith(`${form}/`)));
}

/** Of the tree, only the dependencies in its virtual environment stay in reach. */
function fromSite(library: Library, root: string, site: string): Library {
  const others = library.paths.filter((path) => pathWithin(root, path) === undefined || path.endsWith("site-packages"));
  return { ...library, paths: [site, ...others] };
}
