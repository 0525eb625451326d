import { dirname, normalize, relative } from "node:path";
import { type Language as Grammar, Parser } from "web-tree-sitter";
import type { Surface, SurfaceEntry } from "../../../artifacts/surface.js";
import { loadGrammar } from "../../../source/scanner.js";
import { shellLine, someOf } from "../../../support/text.js";
import type { Site } from "../language.js";
import { type Archive, failure, leftIn, shell } from "./archive.js";
import { compilerOf, includesOf, inTwoLanes } from "./compiler.js";
import { type Declared, declaredIn } from "./declarations.js";
import { type Layout, PRIVATE, publicHeaders, textOf } from "./layout.js";

/** `file` is the header that declares it, from the tree's top. */
type Seen = Omit<Declared, "row"> & { file: string };

/** Macros that serve the header itself. */
export const PLUMBING =
  /(^|_)(API|EXPORTS?|IMPORT|PUBLIC|EXTERN|INLINE|CDECL|STDCALL|DECLS?|NOEXCEPT|CONSTEXPR|OVERRIDE|INCLUDED|H|HPP)$/;
const UNDERSCORED = /(^|\.)_|_($|\.)/;
/** Names in C, which the grammar of C++ would refuse. */
const CPP_KEYWORDS = /\b(class|new|delete|template|this|namespace|operator|private|public|try|catch|using)\b/g;
const STAND_INS = ["property", "class", "method"] as const;
const ESCAPE = "__in_c";

let grammar: Promise<Grammar> | undefined;

/** Reads each header as the preprocessor shows it. The names of those that are not public meet a demand, and make none. */
export async function surfaceOf(
  site: Site,
  layout: Layout,
  archive: Archive,
): Promise<(Omit<Surface, "name"> & { unchecked: string[] }) | { failure: string }> {
  const open = publicHeaders(layout, archive.installed);
  const { isDone, log } = await shell(site, preprocessing(layout, open, archive));
  const texts = layout.headers.map((_, at) => leftIn(site, `headers/${at}.i`));
  const unread = open.filter((header) => texts[layout.headers.indexOf(header)] === undefined);
  if (!isDone || unread.length === open.length) return failure(log, "Mend that, so that its headers can be included.");

  const symbols = archive.symbols.replaceAll(/\[abi:\w+\]/g, "");
  const defined = new Set([
    ...[...symbols.matchAll(/ _?(?=(\w+)$)| (?=(\w+)$)/gm)].flatMap(([lead, name = ""]) => [name, lead.trim() + name]),
    ...[...symbols.matchAll(/(\w+::)?(\w+)\(/g)].flatMap(([, owner = "", name = ""]) => [name, owner + name]),
  ]);
  const entries: SurfaceEntry[] = [];
  const incidental: SurfaceEntry[] = [];
  const demanded = new Set<string>();
  for (const [at, header] of layout.headers.entries()) {
    const text = texts[at];
    if (text === undefined) continue;
    const holdsItsCode = /_IMPL/.test(textOf(layout, header)) && !symbols;
    const seen = (await seenIn(text, layout)).filter(({ needs }) => !needs || holdsItsCode || defined.has(needs));
    const all = [{ name: "", kind: "module" as const, file: header }, ...seen];
    const parts = header.split("/");
    for (const path of parts.map((_, from) => parts.slice(from).join("/"))) {
      // A macro, a variable or a `using` can stand in for a function or a type.
      for (const { name, kind } of all) {
        for (const offered of kind === "property" ? STAND_INS : [kind]) incidental.push({ path, name, kind: offered });
      }
    }
    if (!open.includes(header)) continue;
    const path = spellingOf(header, open);
    for (const one of all) {
      const key = one.name || header;
      if (demanded.has(key) || !isPromised(one) || (one.file !== header && open.includes(one.file))) continue;
      demanded.add(key);
      entries.push({ path, name: one.name, kind: one.kind });
    }
  }
  const unchecked = unread.length > 0 ? [`These headers cannot be included alone: ${someOf(unread)}.`] : [];
  return { entries, incidental, unchecked };
}

function isPromised({ name, isIncidental }: Seen): boolean {
  return !isIncidental && !UNDERSCORED.test(name) && !PRIVATE.test(name);
}

/** What a user writes after `#include`. */
function spellingOf(header: string, [first = ""]: string[]): string {
  const home = header.startsWith("include/") ? "include" : dirname(first);
  return relative(home === "." || header.startsWith(`${home}/`) ? home : dirname(header), header);
}

/** Where no source was compiled, nothing has yet shown that a header compiles. */
function preprocessing(layout: Layout, open: string[], { symbols }: Archive): string {
  const compiler = `${compilerOf(layout)} -w -x ${layout.language === "C" ? "c" : "c++"} "$@"`;
  const file = (header: string) => shellLine([`tree/${header}`]);
  const reads = layout.headers.map(
    (header, at) =>
      `${compiler} -E -dD '-D__attribute__(x)=' ${file(header)} -o headers/${at}.i || rm -f headers/${at}.i`,
  );
  const checks = open.map((header) => `${compiler} -fsyntax-only -include stdio.h -include stdint.h ${file(header)}`);
  const check = symbols ? "" : checks.join(" ||\n");
  return `mkdir headers; built=.; set -- ${includesOf(layout)}\n${inTwoLanes(reads)}\n${check}`;
}

export async function seenIn(preprocessed: string, { language }: Pick<Layout, "language">): Promise<Seen[]> {
  const { lines, files, macros } = ownPartOf(preprocessed);
  grammar ??= loadGrammar("cpp");
  const loaded = await grammar;
  const parser = new Parser().setLanguage(loaded);
  const code = lines.join("\n");
  const tree = parser.parse(language === "C" ? code.replace(CPP_KEYWORDS, `$1${ESCAPE}`) : code);
  try {
    const declared = (tree ? declaredIn(tree.rootNode) : []).map(({ row, name, needs, ...rest }) => ({
      ...rest,
      name: name.replaceAll(ESCAPE, ""),
      needs: needs?.replace(ESCAPE, ""),
      file: files[row] ?? "",
    }));
    return [...declared, ...macros];
  } finally {
    tree?.delete();
    parser.delete();
  }
}

/** The lines and macros that come from the tree and its build, and not from the system. */
function ownPartOf(preprocessed: string): { lines: string[]; files: string[]; macros: Seen[] } {
  const [lines, files, macros] = [[] as string[], [] as string[], new Map<string, Seen>()];
  let file: string | undefined;
  for (const line of preprocessed.split("\n")) {
    const marked = /^# \d+ "(.*)"/.exec(line)?.[1];
    if (marked !== undefined) file = /^[/<]/.test(marked) ? undefined : normalize(marked).replace(/^tree\//, "");
    else if (file !== undefined && line.startsWith("#")) {
      const [, verb, name = "", parameters, body = ""] = /^#(define|undef) (\w+)(\(.*?\))?(.*)/.exec(line) ?? [];
      const isIncidental = !body.trim() || PLUMBING.test(name) || /__attribute__|__declspec|\[\[/.test(body);
      if (verb === "define") macros.set(name, { name, kind: parameters ? "function" : "property", file, isIncidental });
      else macros.delete(name);
    } else if (file !== undefined) {
      lines.push(line);
      files.push(file);
    }
  }
  return { lines, files, macros: [...macros.values()] };
}
