import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { shellLine } from "../../../support/text.js";
import { hasRealFolders, readRegularFile } from "../../../wall/safe-files.js";
import type { Site } from "../language.js";
import { compilerOf, includesOf, inTwoLanes, SANITIZER_OPTIONS, SANITIZERS } from "./compiler.js";
import { CPP_SOURCE, isBeside, type Layout, textOf } from "./layout.js";
import { systemsOf } from "./systems.js";

/** The scratch then has a copy in `tree`, and `library.a` unless the library is only headers. */
export interface Archive {
  isSanitized: boolean;
  /** What it defines, one demangled symbol to a line. */
  symbols: string;
  /** The bare names of the files that its build installs. */
  installed: string[];
  unchecked: string[];
}

const REMEDY =
  "Install the tool or library that it lacks, or put the headers and sources into the tree. Or say how it is built, with --build-command.";
const MAIN = /\bmain\s*\(/;

/** Builds with the tree's own build files, and from its plain sources where those give no library. */
export async function buildArchive(site: Site, layout: Layout): Promise<Archive | { failure: string }> {
  const prepared = await shell(site, preparation(site, layout));
  if (!prepared.isDone) return failure(prepared.log, "Install a C and C++ compiler with ar and nm.");
  const isSanitized = !site.isTimed && leftIn(site, "sanitized") !== undefined;
  const flags = `-w ${site.isTimed ? "-O2" : isSanitized ? SANITIZERS : ""}`;
  const unchecked = isSanitized ? [] : ["The sanitizers do not work here, so undefined behaviour may go unseen."];

  const tried = await ownBuild(site, layout, flags);
  if (tried !== "built") {
    if (site.command) return failure(tried[0]?.log ?? "It left no object files.", "Correct --build-command.");
    const plain = await shell(site, plainBuild(layout, flags));
    const [first] = tried;
    if (!plain.isDone) {
      const log = first ? `${endOf(first.log, 10)}\nAnd as plain sources:\n${endOf(plain.log, 8)}` : plain.log;
      return failure(log, REMEDY);
    }
    await gather(site, ["objects"]);
    if (first) unchecked.push(`Its ${first.name} build failed, so its plain sources were compiled.`);
  }
  const installed = (leftIn(site, "installed.txt") ?? "").split("\n").map((path) => basename(path));
  return { isSanitized, symbols: leftIn(site, "symbols.txt") ?? "", installed, unchecked };
}

/** Tries each of its build systems on a fresh copy, until one gives a library. Else the logs of those that failed. */
async function ownBuild(site: Site, layout: Layout, flags: string): Promise<"built" | { name: string; log: string }[]> {
  const failures = [];
  for (const [at, { name, programs, code }] of systemsOf(layout, flags, site.command).entries()) {
    const afresh = at > 0 ? `rm -rf tree build installed installed.txt\n${copying(site)}` : "";
    const { isDone, log } = await shell(site, [requiring(programs), afresh, code].join("\n"));
    if (isDone && (await gather(site, ["build", "tree"]))) return "built";
    if (!isDone) failures.push({ name, log });
    // A library of headers alone leaves no object files.
    else break;
  }
  return failures;
}

/** Runs shell code in the scratch, which it knows as `$built`. */
export async function shell(site: Site, code: string): Promise<{ isDone: boolean; log: string }> {
  const file = `step-${randomUUID()}.sh`;
  writeFileSync(join(site.scratch, file), `built=$(pwd -P)\n${SANITIZER_OPTIONS}\n${code}\n`, { flag: "wx" });
  const { exitCode, output, timedOut } = await site.execute(["/bin/sh", file]);
  return { isDone: exitCode === 0, log: timedOut ? `${output}\nThe time ran out.` : output };
}

export function leftIn({ scratch }: Site, path: string): string | undefined {
  return hasRealFolders(scratch, path) ? readRegularFile(join(scratch, path))?.toString() : undefined;
}

export function failure(log: string, remedy: string): { failure: string } {
  return { failure: `Its build ended with:\n${endOf(log, 20)}\n${remedy}` };
}

function endOf(log: string, lines: number): string {
  return log.trimEnd().split("\n").slice(-lines).join("\n").slice(-3000);
}

/** The probe runs often, since on some kernels a sanitized program fails to start only now and then. */
function preparation(site: Site, layout: Layout): string {
  return `${requiring([layout.language === "C" ? "cc" : "c++", "ar", "nm"])}
mkdir objects
${copying(site)}
echo 'int main(void) { return 0; }' | cc ${SANITIZERS} -x c - -o probe 2>/dev/null || exit 0
for round in 1 2 3 4 5 6 7 8 9 10 11 12; do ./probe 2>/dev/null || exit 0; done
: >sanitized`;
}

function requiring(programs: string[]): string {
  return programs
    .map((name) => `command -v ${name} >/dev/null || { echo "${name} was not found."; exit 1; }`)
    .join("\n");
}

function copying({ root }: Site): string {
  return `mkdir tree && cp -RP ${shellLine([`${root}/.`])} tree && chmod -R u+w tree || exit
find tree -type f \\( -name '*.o' -o -name '*.a' -o -name '*.so' \\) -exec rm -f {} +`;
}

/** A program that does not compile is no fault of the library. */
function plainBuild(layout: Layout, flags: string): string {
  const sources = layout.files.filter(
    (file) => file.endsWith(".c") || (layout.language === "C++" && CPP_SOURCE.test(file)),
  );
  const commands = sources.map((file, at) => {
    const compiler = file.endsWith(".c") ? "cc" : compilerOf(layout);
    const otherwise = MAIN.test(textOf(layout, file)) && isProgram(layout, file) ? "2>/dev/null" : "|| : >failed";
    return `${compiler} ${flags} "$@" -c ${shellLine([`tree/${file}`])} -o objects/${at}.o ${otherwise}`;
  });
  return `set -- ${includesOf(layout)}\n${inTwoLanes(commands)}\n[ ! -e failed ]`;
}

/** A source with a header of its own may have a `main` that only its tests switch on. */
function isProgram({ headers }: Layout, file: string): boolean {
  const stem = (path: string) => basename(path).replace(/\.\w+$/, "");
  return !headers.some((header) => stem(header) === stem(file));
}

/** Puts the object files under `folders` into the archive, but for tests and programs. False: there are none. */
async function gather(site: Site, folders: string[]): Promise<boolean> {
  await shell(site, `find ${folders.join(" ")} -type f -name '*.o' 2>/dev/null | sort >objects.txt`);
  const sourceOf = (path: string) => path.replaceAll("CMakeFiles/", "").replace(/(\.(c|cc|cpp|cxx))?\.o$/, ".o");
  const objects = (leftIn(site, "objects.txt") ?? "").split("\n").filter((path) => path && !isBeside(sourceOf(path)));
  if (objects.length === 0) return false;
  const code = `mkdir -p members
keep() { nm -g "$1" | grep -Eq ' T _?main$' || cp "$1" members/$2.o; }
${objects.map((path, at) => `keep ${shellLine([path])} ${at}`).join("\n")}
set -- members/*.o
[ -f "$1" ] && ar rcs library.a "$@" && nm -gC library.a | grep -v '^ *U ' >symbols.txt`;
  return (await shell(site, code)).isDone;
}
