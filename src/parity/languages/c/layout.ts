import { readdirSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { readRegularFile } from "../../../wall/safe-files.js";

/** A tree's files, as paths from its top. */
export interface Layout {
  folder: string;
  /** Without tests, examples and the like. The shallowest come first. */
  files: string[];
  headers: string[];
  /** Undefined: it is no library in either. */
  language?: "C" | "C++";
}

export const HEADER = /\.(h|hh|hpp|hxx)$/;
export const CPP_SOURCE = /\.(cc|cpp|cxx)$/;
const CPP_FILE = /\.(cc|cpp|cxx|hh|hpp|hxx)$/;
const CPP_WORDS = /^\s*(namespace\s+[\w:]+\s*\{|template\s*<|class\s+\w+\s*[:{])/m;
const BESIDE =
  /(^|\/)((unit_?)?test(s|ing|suite)?|examples?|samples?|demos?|bench(marks?)?|fuzz\w*|docs?|CMakeFiles)(\/|$)/i;
const TEST_FILE = /(^|\/)(tests?([_-][^/]*)?|[^/]*[_-]tests?|examples?)\.\w+$/i;
const NOT_SOURCE = /^(\..*|node_modules|build|cmake-build-.*|debian)$/;
const USUAL_PLACE = /^([^/]+|(include|src|source|lib)\/.+)$/;
export const PRIVATE = /(^|[/_.-])(internals?|private|priv|details?|impl)($|[/_.-])/i;

export function layoutOf(folder: string): Layout {
  const files = filesIn(folder, "")
    .filter((file) => !isBeside(file))
    .sort((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1));
  const layout = { folder, files, headers: files.filter((file) => HEADER.test(file)) };
  return { ...layout, language: languageOf(layout) };
}

/** Whether it is a test, an example or the like. */
export function isBeside(path: string): boolean {
  return BESIDE.test(path) || TEST_FILE.test(path);
}

export function textOf({ folder }: Layout, file: string): string {
  return readRegularFile(join(folder, file))?.toString() ?? "";
}

export function nameOf(layout: Layout): string {
  const [first = layout.folder, second] = publicHeaders(layout, []);
  // Several headers in a folder of their own go by that folder.
  return (second && /^include\/([^/]+)\//.exec(first)?.[1]) ?? stemOf(first);
}

/** The headers that users are meant to include, by the first evidence that there is. `installed` has bare file names. */
export function publicHeaders(layout: Layout, installed: string[]): string[] {
  const open = layout.headers.filter((file) => !PRIVATE.test(file));
  const top = open.filter((file) => dirname(file) === dirname(open[0] ?? ""));
  const plain = (name: string) => name.toLowerCase().replace(/^lib(?=.)|[-_]v?\d[\d.]*$/g, "");
  const includedBy = (file: string) =>
    [...textOf(layout, file).matchAll(/#\s*include\s*["<]([^">\n]+)/g)].map(([, path = ""]) => basename(path));
  const shown = layout.files.filter((file) => /^readme/i.test(file)).flatMap(includedBy);
  const sources = layout.files.filter((file) => file.endsWith(".c") || CPP_SOURCE.test(file));
  const helpers = sources.flatMap((file) => includedBy(file).filter((header) => stemOf(header) !== stemOf(file)));
  const named = top.filter(
    (file) => plain(stemOf(file)) === plain(basename(layout.folder)) || shown.includes(basename(file)),
  );
  // Code that the rest of the library never calls is there for its users.
  const isAddOn = (file: string) =>
    sources.some((source) => stemOf(source) === stemOf(file)) &&
    !helpers.includes(basename(file)) &&
    !layout.headers.some((header) => includedBy(header).includes(basename(file)));
  const choices = [
    open.filter((file) => installed.includes(basename(file))),
    open.filter((file) => file.startsWith("include/")),
    named.length > 0 ? [...named, ...top.filter((file) => !named.includes(file) && isAddOn(file))] : [],
    top.filter((file) => !helpers.includes(basename(file))),
    top,
  ];
  return choices.find((headers) => headers.length > 0) ?? layout.headers;
}

function languageOf(layout: Layout): Layout["language"] {
  const { files, headers } = layout;
  const usual = files.filter((file) => USUAL_PLACE.test(file));
  const isUsual = usual.some((file) => HEADER.test(file));
  const isScripted = files.some((file) => /^[^/]+\.(py|[cm]?js)$/.test(file));
  if (headers.length === 0 || (isScripted && !isUsual)) return undefined;
  if (files.some((file) => /^(src\/)?[^/]+\/__init__\.py$/.test(file)) && depthOf(headers[0] ?? "") > 1) {
    if (!files.some((file) => /^(include\/|CMakeLists\.txt$)/.test(file))) return undefined;
  }
  const core = isUsual ? usual : files;
  if (core.some((file) => CPP_FILE.test(file))) return "C++";
  if (core.some((file) => file.endsWith(".c"))) return "C";
  const isCpp = (text: string) => CPP_WORDS.test(text) && !text.includes("ifdef __cplusplus");
  const hasCpp = files.some((file) => CPP_SOURCE.test(file) || (file.endsWith(".h") && isCpp(textOf(layout, file))));
  return hasCpp ? "C++" : "C";
}

function filesIn(top: string, folder: string): string[] {
  try {
    return readdirSync(join(top, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (NOT_SOURCE.test(entry.name)) return [];
      return entry.isDirectory() ? (BESIDE.test(path) ? [] : filesIn(top, path)) : path;
    });
  } catch {
    return [];
  }
}

function stemOf(path: string): string {
  return basename(path, extname(path));
}

function depthOf(path: string): number {
  return path.split("/").length;
}
