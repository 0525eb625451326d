import { basename, extname } from "node:path";
import type { SourceIndex } from "../artifacts/source-index.js";
import { readRegularFile } from "./safe-files.js";

const BINARY = /^(lib[^.]+?)(-[\d.]+)?\.(a|so(\.\d+)*|(\d+\.)*dylib)$/;
/** Fewer or shorter names are shared by chance. */
const TELLING = { names: 3, characters: 5, part: 0.5 };

/** The test for a library that was compiled from a C or C++ original: a name like its own, and a source file's symbols. */
export function builtCopyTest({ files, package_names, source_roots }: SourceIndex): (path: string) => boolean {
  const code = files.filter(({ category, language }) => category === "code" && /^c(pp)?$/.test(language));
  const symbols = code
    .map(({ exports }) => exports.filter((name) => name.length >= TELLING.characters))
    .filter((names) => names.length >= TELLING.names);
  const stems = code.map(({ path }) => basename(path, extname(path)));
  const names = [...new Set([...package_names, ...stems, ...source_roots.map(({ path }) => basename(path))].map(bare))];
  if (symbols.length === 0) return () => false;
  return (path) => {
    const name = bare(BINARY.exec(basename(path))?.[1] ?? "");
    const isAlike = (own: string) => name && (own === name || (own.length > 2 && name.startsWith(own)));
    const bytes = names.some(isAlike) ? readRegularFile(path) : undefined;
    const isIn = (symbol: string) => bytes?.includes(symbol);
    return bytes !== undefined && symbols.some((own) => own.filter(isIn).length >= TELLING.part * own.length);
  };
}

/** `cjson` of `libcjson` and `cJSON-1.7.15`, and `z` of `zlib`. */
function bare(name: string): string {
  return name.toLowerCase().replace(/[-_]v?\d.*$|[-_]|^lib|lib(?=$|[-_])/g, "");
}
