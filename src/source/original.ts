import { existsSync, statSync } from "node:fs";
import { basename } from "node:path";
import type { Category, SourceIndex } from "../artifacts/source-index.js";
import { isInside } from "../support/paths.js";
import { type Everything, type Missed, type Origin, readEverything, readFile } from "./every-file.js";
import { classify } from "./file-kinds.js";
import { readSourceText } from "./files.js";
import { mountPath, rootOf } from "./places.js";
import { embeddedIn, INSIDE, type Text } from "./texts-in.js";
import { onHost } from "./withheld.js";

export type OriginalText = Text & { category: Category | "installed" };
export type Original = { files: OriginalText[]; unread: Pick<Missed, "path" | "reason" | "gap">[] };

/**
 * Every text of the original, by mount path, whatever its index leaves out. What the index pins must be unchanged, and
 * the rest is read as it is now. It includes secrets, so no model may be shown a text.
 */
export function readOriginal(index: SourceIndex): Original {
  const pinned = [...index.files, ...index.guarded_files].filter((file) => file.sha256);
  const files = pinned.flatMap((file): OriginalText[] => {
    const [path, text] = [mountPath(index, file), readSourceText(index, file)];
    const inner = embeddedIn(file.path, text).map((each) => ({
      path: mountPath(index, { ...file, ...each }),
      text: each.text,
      category: categoryInCheck({ ...each, origin: /(^|\/)node_modules\//.test(each.path) ? "installed" : "built" }),
    }));
    return [{ path, text, category: file.category }, ...inner];
  });
  const hosts = new Set(pinned.map((file) => `${rootOf(index, file).path}/${file.path}`));
  const ids = new Map(index.source_roots.map(({ root_id, path }) => [path, root_id]));
  const mounted = ({ root, path }: Everything["unread" | "texts"][number]) =>
    mountPath(index, { root_id: ids.get(root) ?? "", path });
  const rest = readEverything([...ids.keys()], { passOver: ({ root, path }) => hosts.has(`${root}/${path}`) });
  for (const file of rest.texts) files.push({ path: mounted(file), text: file.text, category: categoryInCheck(file) });
  files.push(...withheldOutside([...ids.keys()], index.patterns.withheld ?? []));
  return { files, unread: rest.unread.map((file) => ({ path: mounted(file), reason: file.reason, gap: file.gap })) };
}

/** An exam or a corpus that lies in no root is guarded as if it did. */
function withheldOutside(roots: string[], withheld: string[]): OriginalText[] {
  return onHost(withheld, roots)
    .filter((host) => existsSync(host) && !roots.some((root) => isInside(root, host)))
    .flatMap((host): (Text & { origin: Origin })[] => {
      const name = basename(host);
      return statSync(host).isDirectory()
        ? readEverything([host]).texts.map((file) => ({ ...file, path: `${name}/${file.path}` }))
        : readFile(host, name).texts.map((file) => ({ ...file, origin: "own" }));
    })
    .map((file) => ({ path: file.path, text: file.text, category: categoryInCheck(file) }));
}

/** What a build leaves beside its code, such as a log or a listing, is guarded as configuration is. */
export function categoryInCheck({ path, text, origin }: Text & { origin: Origin }): OriginalText["category"] {
  if (origin === "installed") return origin;
  const { category } = classify(path.replaceAll(INSIDE, "/"), text);
  return origin === "built" && category === "other" && !path.includes(INSIDE) ? "config" : category;
}
