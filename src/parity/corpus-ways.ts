import { extname } from "node:path";
import type { CaseInput, Content, LibraryInput, ProgramInput, ScriptInput } from "../artifacts/cases.js";
import type { Surface, SurfaceEntry } from "../artifacts/surface.js";
import { dialectOf } from "./compiled-text.js";
import type { CorpusFile } from "./corpus-files.js";
import { keyOf } from "./drafts.js";
import type { Library } from "./subject.js";

/** How a file may go in. */
export interface Way {
  /** Ways with the same door differ only in the file's form. A file takes the first that fits it. */
  door: string;
  /** For people, such as `parse(text)`. */
  name: string;
  /** Undefined where the file has no such form. */
  inputOf(file: CorpusFile): CaseInput | undefined;
}

const BLANK: CorpusFile = { path: "", bytes: Buffer.alloc(0), text: "" };

/** Each example with the file in place of its main argument, its standard input, or the file that it names. */
export function waysOfExamples(examples: CaseInput[]): Way[] {
  const ways = examples.flatMap((example) => {
    if ("requests" in example) return [];
    if ("script" in example) return waysOfScript(example);
    return "calls" in example ? waysOfCalls(example) : waysOfRun(example);
  });
  const unique = [...new Map(ways.map((way) => [`${way.door} ${way.name}`, way])).values()];
  // Each function comes once before any comes again with other options.
  const turns = new Map<string, number>();
  const ranked = unique.map((way) => {
    turns.set(way.name, (turns.get(way.name) ?? 0) + 1);
    return { way, turn: turns.get(way.name) ?? 0 };
  });
  return ranked.sort((a, b) => a.turn - b.turn).map(({ way }) => way);
}

export function waysOfProgram(): Way[] {
  return [
    {
      door: "file",
      name: "a named file",
      inputOf: (file) => ({ argv: [nameOf(file)], files: { [nameOf(file)]: contentOf(file) } }),
    },
    { door: "stdin", name: "standard input", inputOf: (file) => ({ argv: [], stdin: contentOf(file) }) },
    { door: "stdin", name: "standard input, with -", inputOf: (file) => ({ argv: ["-"], stdin: contentOf(file) }) },
  ];
}

/** Each public function that can be called with one argument, those nearest the top first. A path needs a script. */
export function waysOfSurface(surface: Surface, library: Library, withScripts: boolean): Way[] {
  const top = library.adapter === "python" ? library.module : surface.name;
  const functions = surface.entries.filter(
    (entry) => takesOne(entry, library) && (entry.path === top || !entry.same_as),
  );
  return functions
    .toSorted((a, b) => a.path.length - b.path.length)
    .flatMap((entry) => {
      const { path, name } = entry;
      const isBelow = library.adapter === "python" && path.startsWith(`${top}.`);
      const call = isBelow ? `${path.slice(top.length + 1)}.${name}` : name;
      const door = `${path}:${name}`;
      const called = path === top || isBelow ? waysOfCalls({ calls: [{ call, args: [""] }] }) : [];
      const inputOf = (file: CorpusFile) => ({
        script: pathScript(entry, nameOf(file), library),
        files: { [nameOf(file)]: contentOf(file) },
      });
      const scripted = withScripts && !library.scripts ? [{ name: `${call || path}(path)`, inputOf }] : [];
      return [...called, ...scripted].map((way) => ({ ...way, door }));
    });
}

/** A JavaScript function does not say which of its parameters it needs. */
function takesOne({ kind, name, parameters }: SurfaceEntry, { adapter }: Library): boolean {
  if (kind !== "function" || !/^[\w$.]*$/.test(name)) return false;
  const needed = parameters?.filter((one) => one.default === undefined && !one.kind.startsWith("rest")) ?? [];
  return parameters?.length !== 0 && (adapter !== "python" || needed.length <= 1);
}

function waysOfCalls({ calls }: LibraryInput): Way[] {
  const isData = (value: unknown) => typeof value === "string" || Object.hasOwn(Object(value), "$bytes");
  const at = calls.findLastIndex(({ args = [] }) => isData(args[0]));
  const main = calls[at];
  if (!main) return [];
  const given = (value: unknown) => ({ calls: calls.with(at, { ...main, args: main.args?.with(0, value) }) });
  const [door, name] = [keyOf(given("")), main.call || "<package>"];
  return [
    { door, name: `${name}(text)`, inputOf: ({ text }) => (text === undefined ? undefined : given(text)) },
    { door, name: `${name}(bytes)`, inputOf: ({ bytes }) => given({ $bytes: bytes.toString("base64") }) },
  ];
}

/** A compiled library may have no other door. */
function waysOfScript(example: ScriptInput): Way[] {
  if (!example.stdin || !dialectOf(example.script)) return [];
  const inputOf = (file: CorpusFile) => ({ ...example, stdin: contentOf(file) });
  return [{ door: keyOf(inputOf(BLANK)), name: "a script's standard input", inputOf }];
}

function waysOfRun(example: ProgramInput): Way[] {
  const { argv, stdin, files = {} } = example;
  const named = argv.find((word) => Object.hasOwn(files, word));
  if (named === undefined && !stdin) return [];
  const inputOf = (file: CorpusFile) =>
    named === undefined
      ? { ...example, stdin: contentOf(file) }
      : { ...example, files: { ...files, [named]: contentOf(file) } };
  const name = `${named === undefined ? "standard input" : "a named file"}, with ${JSON.stringify(argv)}`;
  return [{ door: keyOf(inputOf(BLANK)), name, inputOf }];
}

/** Prints the result without what differs from run to run. */
function pathScript({ path, name }: SurfaceEntry, file: string, { adapter }: Library): string {
  const [from, given] = [JSON.stringify(path), JSON.stringify(file)];
  if (adapter === "python") {
    return `import re
import ${path}
result = ${path}.${name}(${given})
print(re.sub(" at 0x[0-9a-fA-F]+", "", repr(list(result) if hasattr(result, "__next__") else result)))
`;
  }
  const holder = name ? `(library.${name.split(".")[0]} ? library : library.default).${name}` : "library.default";
  return `import * as library from ${from};
const result = await ${holder}(${given});
console.dir(result, { depth: null, maxArrayLength: null, maxStringLength: null });
`;
}

/** A file's own name may say where it came from. Its extension may say how to read it. */
export function nameOf({ path }: CorpusFile): string {
  return `input${/^\.\w{1,16}$/.exec(extname(path))?.[0] ?? ""}`;
}

export function contentOf({ bytes, text }: CorpusFile): Content {
  return text ?? { $bytes: bytes.toString("base64") };
}
