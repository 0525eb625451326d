import { posix } from "node:path";
import { sharesFolder } from "./file-kinds.js";
import { Multimap } from "./graph.js";
import { type Entry, nearest } from "./source-tree.js";

/** Sets `covers` on each test and doc: the nearest code of the same name, then the code that it imports. */
export function linkCovers(entries: Entry[]): void {
  const code = entries.filter(({ file }) => file.category === "code");
  const codeIds = new Set(code.map(({ file }) => file.file_id));
  const bySubject = new Multimap<string, Entry>();
  const byFolder = new Multimap<string, Entry>();
  for (const entry of code) {
    bySubject.add(subjectOf(entry.path), entry);
    byFolder.add(posix.dirname(entry.path), entry);
  }

  for (const entry of entries) {
    const { file, path } = entry;
    const isReadme = /^readme\b/i.test(posix.basename(path));
    const isFrontPage = isReadme && !file.path.includes("/");
    if (isFrontPage || (file.category !== "test" && file.category !== "doc")) continue;
    const namesake = nearest(entry, bySubject.get(subjectOf(path)));
    const neighbours = isReadme || (!namesake && sharesFolder(file.language)) ? byFolder.get(posix.dirname(path)) : [];
    const imported = file.imports.flatMap(({ file_ids }) => file_ids).filter((id) => codeIds.has(id));
    file.covers = [...new Set([...[namesake ?? [], neighbours].flat().map((each) => each.file.file_id), ...imported])];
  }
}

/** What a file is named after: `test_byte_size.py`, `ByteSizeTest.java` and `byte-size/index.js` give `bytesize`. */
function subjectOf(path: string): string {
  const stem = posix.basename(path).replace(/\..*/, "");
  const name = /^(index|__init__|mod)$/.test(stem) ? posix.basename(posix.dirname(path)) : stem;
  return name.replace(/^test[-_]|[-_](tests?|spec)$|(?<=.)Tests?$|[-_]/g, "").toLowerCase();
}
