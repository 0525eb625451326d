import type { Mapping } from "../../artifacts/mapping.js";

/** A formatter or a linter. Its commands are shell code. */
export interface StyleTool {
  name: string;
  /** Succeeds if the tool is there. */
  probe: string;
  /** Fails if it has findings. It runs at the top of the code, with source files as "$@". */
  check: string;
}

interface Formatter extends StyleTool {
  /** Formats the file "$1" from standard input to standard output. It must run none of the project's code. */
  filter: string;
  /** The files at the top of the code that configure it. */
  settings: string[];
}

/** What a language's users expect of a package. docs/ports.md says how to add one. */
export interface Customs {
  sources: RegExp;
  /** Any one will do. */
  manifests: string[];
  /** `text` is for a language whose tests may lie in any source file. */
  tests: { path: RegExp; text?: RegExp; words: string };
  formatter?: Formatter;
  linter: StyleTool;
  /** The usual way first. */
  options: Mapping["options"]["as"][];
  absent: Mapping["absent"]["as"];
  /** What builders must know of how call cases reach the code. */
  calls?: string;
  /** Whether the skeleton must say where those calls start. */
  needsModule?: boolean;
}

const RUST_EDITION = `$(sed -n 's/^edition *= *"\\([0-9]*\\)".*/--edition \\1/p' Cargo.toml 2>/dev/null | head -n 1)`;

/** `units` is a shell pattern for the files that are compiled. Headers are found wherever they lie. */
function compiledBy(compiler: string, units: string): Customs {
  return {
    sources: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
    manifests: ["CMakeLists.txt", "meson.build", "Makefile"],
    tests: { path: /(^|\/)tests?[/_.]|_tests?\./, words: "programs in tests/" },
    linter: {
      name: "-Wall -Wextra",
      probe: `${compiler} --version`,
      check: `folders=$(for file; do echo "-iquote $(dirname "$file") -idirafter $(dirname "$file")"; done | sort -u)
for file; do
  case $file in ${units}) ${compiler} -Wall -Wextra -Werror -I. -Iinclude $folders -c -o /dev/null "$file" || failed=1;; esac
done
[ -z "$failed" ]`,
    },
    options: ["struct", "builder"],
    absent: ["null", "optional", "ok-result", "zero-value"],
  };
}

/** By the names of the sandbox's stacks. */
export const CUSTOMS: Record<string, Customs> = {
  Go: {
    sources: /\.go$/,
    manifests: ["go.mod"],
    tests: { path: /_test\.go$/, words: "files named *_test.go" },
    formatter: {
      name: "gofmt",
      probe: "command -v gofmt",
      check: 'found=$(gofmt -l "$@") && printf %s "$found" && [ -z "$found" ]',
      filter: "gofmt",
      settings: [],
    },
    linter: { name: "go vet", probe: "go tool -n vet", check: "go vet ./..." },
    options: ["struct", "functional"],
    absent: ["null", "ok-result", "zero-value"],
    calls:
      "Calls reach the module's root package, and a class X is made by NewX. Options fill a last struct (use a pointer for a " +
      "field whose default is not zero), or as functional options `fooBar` calls WithFooBar. Arguments that a call leaves out " +
      "are zero values. A last `error` result that is not nil is the call's error. A nil slice or map is empty, or absent.",
  },
  Rust: {
    sources: /\.rs$/,
    manifests: ["Cargo.toml"],
    tests: { path: /\.rs$/, text: /#\[(\w+::)?test\b/, words: "#[test] functions" },
    formatter: {
      name: "cargo fmt",
      probe: "cargo fmt --version",
      check: "cargo fmt --check -- -l",
      filter: `rustfmt ${RUST_EDITION}`,
      settings: ["Cargo.toml", "rustfmt.toml", ".rustfmt.toml"],
    },
    linter: {
      name: "cargo clippy",
      probe: "cargo clippy --version",
      check: "cargo clippy --quiet --all-targets -- -D warnings",
    },
    options: ["struct", "builder"],
    absent: ["optional"],
  },
  Java: {
    sources: /^(?!(.*\/)?src\/test\/|tests?\/).*\.java$/,
    manifests: ["pom.xml", "build.gradle", "build.gradle.kts"],
    tests: { path: /(^|\/)src\/test\/java\/.*\.java$/, words: "classes in src/test/java" },
    linter: {
      name: "javac -Xlint",
      probe: "javac -version",
      check: 'javac -Xlint:all,-path -Werror -proc:none -encoding UTF-8 -d "$(mktemp -d)" "$@"',
    },
    options: ["struct", "builder"],
    absent: ["optional", "null", "zero-value"],
    calls:
      "entry.module is the full name of the class whose static members the calls reach; other classes lie in its package. " +
      "An argument that a call leaves out needs an overload. Options fill a last record (null or zero where left out) or, as a builder, go through its class's `builder()` and " +
      "`build()`. A result's fields are a record's components, or its public fields and getters.",
    needsModule: true,
  },
  C: compiledBy("cc", "*.c"),
  "C++": compiledBy("c++ -std=gnu++20", "*.cc|*.cpp|*.cxx"),
  Python: {
    sources: /\.py$/,
    manifests: ["pyproject.toml", "setup.cfg", "setup.py"],
    tests: { path: /(^|\/)(test[^/]*|[^/]*_test)\.py$/, words: "files named test_*.py" },
    formatter: {
      name: "ruff format",
      probe: "ruff --version",
      check: 'ruff format --no-cache --check "$@"',
      filter: 'ruff format --no-cache --stdin-filename "$1"',
      settings: ["pyproject.toml", "ruff.toml", ".ruff.toml"],
    },
    linter: { name: "ruff check", probe: "ruff --version", check: 'ruff check --no-cache "$@"' },
    options: ["keywords"],
    absent: ["null", "zero-value"],
  },
  Node: {
    sources: /\.[cm]?[jt]s$/,
    manifests: ["package.json"],
    tests: {
      path: /(^|\/)(tests?|__tests__)[/.]|[._-](test|spec)\.[cm]?[jt]s$/,
      words: "files in test/, or *.test.js",
    },
    formatter: {
      name: "prettier",
      probe: "prettier --version",
      check: 'prettier --check "$@"',
      filter: 'prettier --stdin-filepath "$1"',
      settings: [".prettierrc", ".prettierrc.json", ".editorconfig", "package.json"],
    },
    linter: { name: "eslint", probe: "eslint --version", check: "eslint ." },
    options: ["last-object"],
    absent: ["null", "zero-value"],
  },
};
