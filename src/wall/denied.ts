import { statSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { realPath } from "../support/paths.js";
import { ARCHIVE, canonicalName, type Ecosystem } from "./dependencies/names.js";
import type { Toolchain } from "./sandbox/sandbox.js";
import { ADMIN_PATH, entries } from "./sandbox/system.js";

const DECOMPILERS =
  /^((py)?ghidra.*|analyzeheadless|ida(pro|t?64)|radare2|r2pipe|rabin2|rasm2|rizin|rz-(asm|bin)|rzpipe|binary-?ninja|hopperv\d|dnspy.*|ilspy.*|ildasm|monodis|dotpeek.*|x(32|64)dbg|retdec.*|jadx.*|apktool|baksmali|procyon.*|(fern|vine)flower|jd-(cli|core|gui)|uncompyle\d?|decompyle\d?|pycd(c|as)|xdis|pydisasm|angr|capstone|ndisasm|llvm-dis(-\d+)?|wasm-(dis|decompile)|wasm2(wat|c)|unluac|luadec)$/i;
/** As programs only: unrelated packages have these names too. */
const DECOMPILER_PROGRAMS = /^(idat?|r2|cutter|hopper|cfr|cstool)$/i;
/** Programs with other uses, and the arguments that make them disassemble. */
const OBJDUMP = /^(.*-)?g?objdump(-\d+)?$/;
const DISASSEMBLING: [RegExp, RegExp][] = [
  [OBJDUMP, /(^| )(-[a-zA-Z]*[dDS]|--(disas|source))/],
  [/^javap$/, /(^| )-(c|v|verbose)\b/],
  [/^otool$/, /(^| )-\w*[vV]/],
  [/^(gdb|lldb)$/, /disas/],
  [/^go$/, /^tool objdump\b/],
  [/^python[\d.]*$/, /(^| )-m dis( |$)/],
];

/** Each of these starts the program that its next plain argument names. */
const WRAPPERS =
  /^(\w+=.*|-.*|[\d.]+[smh]?|env|cross-env|exec|sudo|time|timeout|nice|xargs|command|(ba|z|da)?sh|if|then|else|do|npx|bunx|uvx|pipx|uv|poetry|run|dlx)$/;
const FETCHES =
  /(?:^| )(?:npm|pnpm|yarn|bun|pip[\d.]*|pipx|uv|poetry|cargo|go|gem)(?: -\S+)* (?:i|install|add|get|download|pack|view) (.*)/;
const LOCATION =
  /\b[a-z][a-z+]*:\/\/[^\s"'<>)]+|\b\w+@[\w.-]+:[^\s"']+|(?<![\w./-])(?:~|\.\.|\/(?:usr|opt|home|root|users|var|tmp|srv|mnt|work))\/[^\s"']+|\b(?:node_modules|site-packages)\/[^\s"']+/gi;

/** What no role may use: decompilers, and the packages that a task blocks. It never says which of the two matched. */
export class Denylist {
  private readonly names: string[];
  private readonly own: Set<string>;

  /** `own` are names in the destination. A command may start those, but nothing may fetch them. */
  constructor(blocked: string[], own: string[] = []) {
    this.names = blocked.map(bareName).filter(Boolean);
    this.own = new Set(own.map(loose));
  }

  deniesPackage(ecosystem: Ecosystem | undefined, name: string): boolean {
    const wanted = canonicalName(ecosystem, name);
    if (ecosystem === "go") return this.deniesLocation(name.replace(/\/v\d+$/, ""));
    const spellings = ecosystem === "maven" ? [wanted, ...wanted.split(":").slice(1)] : [wanted];
    return spellings.some(
      (one) => DECOMPILERS.test(one) || this.names.some((entry) => canonicalName(ecosystem, entry) === one),
    );
  }

  /** For a URL, a repository, or a path outside the destination. */
  deniesLocation(location: string): boolean {
    const steps = stepsOf(location);
    const path = `/${steps.join("/")}/`;
    const blocked = this.names.some((name) => path.includes(`/${stepsOf(name).join("/")}/`));
    return blocked || steps.some((step) => DECOMPILERS.test(step));
  }

  /** The first URL or outside path in `text` that is denied. */
  locationIn(text: string): string | undefined {
    const isOwn = (found: string) =>
      /^\/work\/(code|spec)(\/|$)/.test(posix.normalize(found)) ||
      (found.startsWith("../") && stepsOf(found.replaceAll("../", "")).every((step) => this.own.has(step)));
    return text.match(LOCATION)?.find((found) => !isOwn(found) && this.deniesLocation(found));
  }

  /** The denied part of a command line or shell script, in the script's own words. */
  commandIn(script: string): string | undefined {
    const commands = script.split(/[;&|\n()`]+/).map((command) => command.match(/[^\s"']+/g) ?? []);
    return commands.flatMap((words) => this.partOf(words) ?? [])[0] ?? this.locationIn(script);
  }

  private partOf(words: string[]): string | undefined {
    const line = words.join(" ");
    const fetched = FETCHES.exec(line)?.[1]?.split(" ") ?? [];
    const [program = "", ...args] = words.slice(
      Math.max(
        0,
        words.findIndex((word) => !WRAPPERS.test(word)),
      ),
    );
    if (DISASSEMBLING.some(([name, how]) => name.test(basename(program)) && how.test(args.join(" ")))) return line;
    const inner =
      /(?:^| )(?:python[\d.]*(?: -\w+)*? -m|java .*?-jar|(?:npm|pnpm|yarn) (?:exec|x|dlx)(?: -\S+)*) (\S+)/.exec(line);
    return (
      fetched.find((word) => !/^[-.]/.test(word) && this.deniesLocation(bareName(word))) ??
      [program, inner?.[1] ?? ""].find((word) => this.deniesProgram(word))
    );
  }

  private deniesProgram(word: string): boolean {
    const bare = bareName(word);
    const file = stepsOf(bare).at(-1) ?? "";
    const topModule = loose(bare.replace(/\..*/, ""));
    // With a version, it is the published package even where the destination has its name.
    if (bare === word && (this.own.has(file) || this.own.has(topModule))) return false;
    return isDecompiler(file) || this.names.some((name) => [loose(bare), topModule].includes(loose(name)));
  }
}

/** The decompilers and disassemblers that a sandbox with this toolchain would show. C build systems call objdump. */
export function decompilerPaths({ mounts, programs }: Toolchain): string[] {
  const needsObjdump = programs.some((program) => /^(cmake|make|meson)$/.test(program));
  const hides = (name: string) =>
    isDecompiler(name) || /^(javap|gdb|lldb)$/.test(name) || (OBJDUMP.test(name) && !needsObjdump);
  const folders = [
    ...ADMIN_PATH,
    ...mounts
      .filter(({ host }) => statSync(host).isDirectory())
      .flatMap(({ host }) => [host, join(host, "bin"), join(host, ".bin")]),
  ];
  const found = folders.flatMap((folder) => entries(folder, { test: hides })).map(realPath);
  // Hiding a program that serves many names would take all of them away.
  return [...new Set(found)].filter((path) => !/^(busybox|toybox|snap)$/.test(basename(path)));
}

function isDecompiler(program: string): boolean {
  return DECOMPILERS.test(program) || DECOMPILER_PROGRAMS.test(program);
}

/** Without a registry's prefix, a URL's scheme, extras or a version. */
function bareName(entry: string): string {
  return entry
    .trim()
    .replace(/^([a-z+]+:\/\/(\w+@)?(www\.)?|git@|(.*@)?(npm|pypi|pip|cargo|github):)/i, "")
    .replace(/(?<=.)[@=<>~![ ].*$/, "");
}

/** The parts of a URL or path, each without its version and file ending. */
function stepsOf(location: string): string[] {
  return location
    .replace(/^([a-z+]+:\/\/)?\w+@(?=[\w.-]+[:/])/, "")
    .replace(/%(2f|40)/gi, (code) => decodeURIComponent(code))
    .split(/[/:#?=\\]+/)
    .map((step) => loose(step.replace(ARCHIVE, "").replace(/(?<=.)@.*|-v?\d+\.\d.*|\.(js|py|rs|sh|exe)$/i, "")))
    .filter(Boolean);
}

function loose(name: string): string {
  return canonicalName("pip", name);
}
