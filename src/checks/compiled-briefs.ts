import { textOfDeclarations } from "../artifacts/declarations.js";
import type { Snapshot } from "../engine/snapshot.js";
import { REFS } from "../task/layout.js";
import { stackOf } from "../wall/sandbox/stacks.js";

interface Advice {
  /** Ends "A script is …". */
  script(name: string, headers: string): string;
  calls?: string;
  /** What the builders must lay out. */
  layout(name: string): string;
}

const C: Advice = {
  script: (_, headers) =>
    `a whole program with \`int main\`, which includes standard headers and ${headers}. It runs under AddressSanitizer and ` +
    "UndefinedBehaviorSanitizer, so it must do nothing undefined. Print no address, and use no `#` or `##` in a macro",
  layout: () =>
    "Put the public headers in include/, under the paths that must_exist gives, sources in src/ and tests in tests/. The library " +
    "is built by your CMakeLists.txt or Makefile, or else from its plain sources, with sanitizers, whose report fails a case.",
};

const ADVICE: Record<string, Advice> = {
  C,
  "C++": C,
  Go: {
    script: (name) => `a whole \`package main\`, which imports ${JSON.stringify(name)} and the standard library`,
    calls:
      "A call names a function of the root package, or another's as `import/path:Name`. Several results are a `$tuple`. A last " +
      '`error` is left out if it is nil, and else the case has `"raises": "other"`. An object fills a struct by its field names.',
    layout: (name) => `go.mod lies at the top, with \`module ${name}\`. Every package must compile.`,
  },
  Rust: {
    script: (name) => `a whole program of the 2021 edition with \`fn main\`, which uses the crate \`${name}\` and std`,
    layout: (name) =>
      `Cargo.toml lies at the top, and its library is called ${name}. It is built with default features.`,
  },
  Java: {
    script: () => "a whole program with a `static void main(String[])`, which imports the library's classes",
    calls:
      "A call names a class in full and a static member, as in `com.example.Text.shout`, or the class alone for a constructor. " +
      "`on` calls a method of an earlier result.",
    layout: () => "Sources lie in src/main/java, and are compiled by javac alone.",
  },
};

const SCRIPT_ADVICE =
  "Compiling is slow, so let cases share a script, to the letter, and differ in `stdin`: have it read its data there. Other " +
  "data goes in plain string literals. Both are mutated, so check each result before you use it. A script may have 40 lines. " +
  "One that uses a name which this spec and the earlier ones lack cannot be built against the new code.";
const FREE_ALL = "Free all that a script makes: where it leaks nothing on the original, a leak fails the new code.";

const ABI_FOR_ALL =
  "The new code has the original's ABI: C programs that were compiled against the original's header link and run against it unchanged.";
const ABI_FOR_ANALYST =
  "The builders and the case writer get its declarations, which ledgers/declarations.h shows, so do not repeat them. Say what they " +
  "cannot tell: who owns and frees each pointer and with which allocator, what a null argument does, what each public field " +
  "holds after each call, and what each macro does, in words and never by its text.";
const ABI_FOR_BUILDERS =
  "The context's `declarations` are public. Cases are C programs, compiled against those and linked with your library under " +
  "AddressSanitizer. An invalid access fails a case, and so does a leak. Ship each of its `headers` in include/, with these " +
  "declarations and values as given, and comments of your own. Write what `in_header` lists yourself, as macros or inline " +
  "functions, from the spec. Symbols, sizes, offsets and constants are compared with the original's.";
const ABI_IN_RUST =
  'Cargo.toml lies at the top, with `crate-type = ["cdylib", "staticlib", "rlib"]`. Export each function as `#[no_mangle] ' +
  'extern "C"`, and give each struct `#[repr(C)]`. Memory that a caller frees must come from C\'s malloc, which an `extern "C"` ' +
  "block declares without a dependency. A panic aborts the caller.";

export function takesOnlyScripts(view: Snapshot): boolean {
  const advice = adviceFor(view);
  return advice !== undefined && !advice.calls;
}

/** What users write after `#include`. */
export function publicHeadersOf(view: Snapshot): string[] {
  return [...new Set(view.find(REFS.surface)?.entries.map(({ path }) => path))];
}

/** For whoever writes inputs. Undefined: the task is no drop-in of a compiled library. */
export function compiledInputs(view: Snapshot): string[] | undefined {
  const advice = adviceFor(view);
  if (isProgram(view)) return ["It is a program: each input has `argv`."];
  if (!advice) return undefined;
  const headers = publicHeadersOf(view).map((path) => JSON.stringify(path));
  return [
    `It is a ${view.original.compiler?.name} library: each input ${advice.calls ? "has `call`, or " : ""}is a \`script\`.`,
    `A script is ${advice.script(libraryNameOf(view), headers.join(" or "))}.`,
    ...(advice.calls ? [advice.calls] : []),
  ];
}

export function compiledForWriter(view: Snapshot): string[] | undefined {
  const lines = compiledInputs(view);
  const abi = view.original.isSameAbi ? ["draft/declarations.h has the library's declarations.", FREE_ALL] : [];
  return lines && !isProgram(view) ? [...lines, SCRIPT_ADVICE, ...abi] : lines;
}

export function compiledForAnalyst(view: Snapshot): string[] {
  if (!adviceFor(view)) return [];
  if (view.original.isSameAbi) return [ABI_FOR_ALL, ABI_FOR_ANALYST];
  return [
    "Programs in the original's language are compiled against both, so give the types of all parameters, results and " +
      "public fields that the list lacks, in words.",
  ];
}

export function compiledForBuilders(view: Snapshot): string[] {
  const advice = adviceFor(view);
  if (!advice) return [];
  if (isProgram(view))
    return ["go.mod lies at the top, and the root package is `main`. The skeleton needs no `entry`."];
  const isRust = stackOf(view.goal.target_stack)?.name === "Rust";
  const layout = view.original.isSameAbi && isRust ? ABI_IN_RUST : advice.layout(libraryNameOf(view));
  return [
    ...(view.original.isSameAbi ? [ABI_FOR_ALL, ABI_FOR_BUILDERS] : []),
    layout,
    "run_check builds the library and compiles the cases against it, so the skeleton needs no `entry`.",
  ];
}

/** A Go module whose only package is `main` has no surface. */
function isProgram(view: Snapshot): boolean {
  return view.original.compiler?.name === "Go" && view.config.pipeline.cases && !view.find(REFS.surface);
}

/** The file for a contaminated role's brief, in its mount `folder`. */
export function declarationsInput(view: Snapshot, folder: string): Record<string, string> {
  const { declarations } = view.read(REFS.context);
  return declarations ? { [`${folder}/declarations.h`]: textOfDeclarations(declarations) } : {};
}

function adviceFor({ original }: Snapshot): Advice | undefined {
  return original.strictness === "same-language" ? ADVICE[original.compiler?.name ?? ""] : undefined;
}

export function libraryNameOf(view: Snapshot): string {
  return view.find(REFS.surface)?.name ?? "lib";
}
