import { posix } from "node:path";
import type { SourceFile } from "../artifacts/source-index.js";
import { sharesFolder } from "./file-kinds.js";
import { Multimap } from "./graph.js";

interface Links {
  uses: Multimap<string, string>;
  usedBy: Multimap<string, string>;
}

/**
 * Which file ids depend on which. Code that shares its folder's names is linked through one extra node for
 * the folder, so that the links stay linear in number.
 */
export function linksOf(files: SourceFile[]): Links {
  const links: Links = { uses: new Multimap(), usedBy: new Multimap() };
  const link = (from: string, to: string) => {
    links.uses.add(from, to);
    links.usedBy.add(to, from);
  };
  const byPlace = new Map(files.map((file) => [`${file.root_id}/${file.path}`, file.file_id]));
  for (const file of files) {
    // Types describe the code beside them, and are studied with it.
    const described = file.path.replace(/\.d\.([cm]?)ts$/, ".$1js").replace(/\.pyi$/, ".py");
    const code = described !== file.path && byPlace.get(`${file.root_id}/${described}`);
    if (code) link(code, file.file_id);
    for (const id of file.imports.flatMap((entry) => entry.file_ids)) link(file.file_id, id);
    if (!sharesFolder(file.language)) continue;
    const folder = `${file.language}:${file.root_id}/${posix.dirname(file.path)}`;
    link(file.file_id, folder);
    if (file.category === "code") link(folder, file.file_id);
  }
  return links;
}
