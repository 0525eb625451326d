import { posix } from "node:path";
import type { Category } from "../artifacts/source-index.js";

/** Language to extensions, by category. */
const EXTENSIONS: Partial<Record<Category, Record<string, string>>> = {
  code: {
    javascript: "js mjs cjs jsx",
    typescript: "ts mts cts",
    tsx: "tsx",
    python: "py pyi pyw",
    go: "go",
    rust: "rs",
    java: "java",
    c: "c h",
    cpp: "cc cpp cxx hh hpp hxx ipp inl cu",
    csharp: "cs",
    ruby: "rb rake",
    php: "php",
    shell: "sh bash zsh bats",
    powershell: "ps1 psm1",
    css: "css",
    assembly: "asm s",
    batch: "bat cmd",
    clojure: "clj cljs cljc",
    cobol: "cob cbl",
    coffeescript: "coffee",
    cython: "pyx pxd",
    dart: "dart",
    elixir: "ex exs",
    erlang: "erl hrl",
    fortran: "f f90 f95",
    fsharp: "fs fsx",
    groovy: "groovy",
    haskell: "hs",
    html: "html htm",
    julia: "jl",
    kotlin: "kt",
    less: "less",
    lisp: "lisp el scm rkt",
    lua: "lua",
    nim: "nim",
    "objective-c": "m mm",
    ocaml: "ml mli",
    pascal: "pas",
    perl: "pl pm t",
    protobuf: "proto",
    r: "r",
    sass: "sass scss",
    scala: "scala",
    solidity: "sol",
    sql: "sql",
    svelte: "svelte",
    swift: "swift",
    tcl: "tcl",
    "visual-basic": "vb",
    vue: "vue",
    yacc: "y l",
    zig: "zig",
  },
  doc: { markdown: "md markdown mdx", restructuredtext: "rst", asciidoc: "adoc", text: "txt rdoc pod", roff: "1 man" },
  config: {
    json: "json jsonc json5",
    yaml: "yaml yml",
    toml: "toml",
    ini: "ini cfg",
    xml: "xml csproj",
    text: "conf properties lock mk cmake gradle kts gemspec",
  },
};
const KINDS: ReadonlyMap<string, { language: string; category: Category }> = new Map(
  (["code", "doc", "config"] as const).flatMap((category) =>
    Object.entries(EXTENSIONS[category] ?? {}).flatMap(([language, extensions]) =>
      extensions.split(" ").map((extension) => [`.${extension}`, { language, category }] as const),
    ),
  ),
);
const INTERPRETERS = {
  javascript: "node",
  python: "python",
  shell: "(ba|z|da)?sh",
  ruby: "ruby",
  php: "php",
  perl: "perl",
};

const LICENCE = /^(\w+-)?((un)?licen[cs]es?|copying|copyright|notices?|patents)([-._].*)?$/i;
const DOC = /^(readme|change(s|log)|history|news|releases|authors|contributors|contributing)([-._].*)?$/i;
const CONFIG =
  /^(\..*|.*\.config\.[cm]?[jt]s|setup\.py|go\.(mod|sum)|PKG-INFO|MANIFEST\.in|CMakeLists\.txt|requirements.*\.txt|(Make|Docker|Gem|Rake|Pip)file)$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|__mocks__|testdata|e2e|[^/]+\.tests?)\//i;
const SPEC_FOLDER = /(^|\/)specs?\//;
const TEST_NAME = /^(tests?|conftest)\.|^test[-_]|[-._](tests?|spec)\.\w+$|\wTests?\.\w+$|\.(bats|t)$/;
const DOC_FOLDER = /^(docs?|documentation|examples?|man)\//i;

/** What a file is for, judged by its path inside its root. */
export function categoryOf(path: string): Category {
  const name = posix.basename(path);
  const byExtension = kindOf(path)?.category;
  const isProse = byExtension === undefined || byExtension === "doc";
  if (isProse && LICENCE.test(name)) return "licence";
  if (TEST_FOLDER.test(path)) return "test";
  if (byExtension === "code" && (TEST_NAME.test(name) || SPEC_FOLDER.test(path))) return "test";
  if (/\.dist-info\//.test(path)) return name === "METADATA" ? "doc" : "config";
  if (CONFIG.test(name)) return "config";
  if (DOC_FOLDER.test(path) || (isProse && DOC.test(name))) return "doc";
  return byExtension ?? "other";
}

/** Like `categoryOf`, but a script with no telling extension is known by its `#!` line. */
export function classify(path: string, text: string): { language: string; category: Category } {
  const category = categoryOf(path);
  const language = kindOf(path)?.language;
  const shebang = /^#!.*/.exec(text)?.[0];
  if (language || !shebang) return { language: language ?? "text", category };
  const script = Object.entries(INTERPRETERS).find(([, program]) => new RegExp(`[/ ]${program}`).test(shebang));
  return { language: script?.[0] ?? "text", category: category === "other" ? "code" : category };
}

/** Whether its name marks it as a program's text, whatever it is for. */
export function isProgram(path: string): boolean {
  return kindOf(path)?.category === "code";
}

export function isManifest(name: string): boolean {
  return /^(package\.json|pyproject\.toml|setup\.(cfg|py)|PKG-INFO|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|composer\.json|.+\.(gemspec|csproj))$/.test(
    name,
  );
}

/** Whether the language lets the files of one folder use each other without an import. */
export function sharesFolder(language: string): boolean {
  return ["go", "java", "csharp", "php", "kotlin", "scala", "swift"].includes(language);
}

function kindOf(path: string) {
  return KINDS.get(posix.extname(path).toLowerCase());
}
