import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { shellLine } from "../../../support/text.js";
import { hasRealFolders, readRegularFile } from "../../../wall/safe-files.js";
import type { Site } from "../language.js";
import { compilerOf, includesOf, inTwoLanes, SANITIZER_OPTIONS, SANITIZERS } from "./compiler.js";
import { CPP_SOURCE, isBeside, type Layout, textOf } from "./layout.js";

/** The scratch then has a copy in `tree`, and `library.a` unless the library is only headers. */
export interface Archive {
  isSanitized: boolean;
  /** What it defines, one demangled symbol to a line. */
  symbols: string;
  /** The bare names of the files that its build installs. */
  installed: string[];
  unchecked: string[];
}

const EXTRAS = /TEST|EXAMPLE|SAMPLE|BENCH|FUZZ|DOC/i;
const NEGATED = /(^|_)(NO|DISABLE|SKIP|WITHOUT)_/i;
const MAIN = /\bmain\s*\(/;

/** Builds with the tree's CMake or Make files, and from its plain sources where those give no library. */
export async function buildArchive(site: Site, layout: Layout): Promise<Archive | { failure: string }> {
  const prepared = await shell(site, preparation(site, layout));
  if (!prepared.isDone) return failure(prepared.log, "Install a C and C++ compiler with ar and nm.");
  const isSanitized = !site.isTimed && leftIn(site, "sanitized") !== undefined;
  const flags = `-w ${site.isTimed ? "-O2" : isSanitized ? SANITIZERS : ""}`;
  const unchecked = isSanitized ? [] : ["The sanitizers do not work here, so undefined behaviour may go unseen."];

  const own = ownBuild(layout, flags);
  const tried = own && (await shell(site, own.code));
  if (!(tried?.isDone && (await gather(site, ["build", "tree"])))) {
    const plain = await shell(site, plainBuild(layout, flags));
    if (!plain.isDone) {
      const log = tried && !tried.isDone ? `${endOf(tried.log, 8)}\nAnd as plain sources:\n${endOf(plain.log, 8)}` : "";
      return failure(log || plain.log, "Mend that, or put the headers and sources that it lacks into the tree.");
    }
    await gather(site, ["objects"]);
    if (own && !tried?.isDone) unchecked.push(`Its ${own.tool} build failed, so its plain sources were compiled.`);
  }
  const installed = (leftIn(site, "installed.txt") ?? "").split("\n").map((path) => basename(path));
  return { isSanitized, symbols: leftIn(site, "symbols.txt") ?? "", installed, unchecked };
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
function preparation({ root }: Site, layout: Layout): string {
  return `for tool in ${layout.language === "C" ? "cc" : "c++"} ar nm; do
  command -v $tool >/dev/null || { echo "$tool was not found."; exit 1; }
done
mkdir tree objects && cp -RP ${shellLine([`${root}/.`])} tree && chmod -R u+w tree || exit
find tree -type f \\( -name '*.o' -o -name '*.a' -o -name '*.so' \\) -exec rm -f {} +
echo 'int main(void) { return 0; }' | cc ${SANITIZERS} -x c - -o probe 2>/dev/null || exit 0
for round in 1 2 3 4 5 6 7 8 9 10 11 12; do ./probe 2>/dev/null || exit 0; done
: >sanitized`;
}

function ownBuild(layout: Layout, flags: string): { tool: string; code: string } | undefined {
  if (layout.files.includes("CMakeLists.txt")) {
    const extras = [...textOf(layout, "CMakeLists.txt").matchAll(/option\s*\(\s*(\w+)/gi)]
      .map(([, name = ""]) => name)
      .filter((name) => EXTRAS.test(name) && !NEGATED.test(name));
    const off = ["BUILD_TESTING", "BUILD_SHARED_LIBS", ...extras].map((name) => `-D${name}=OFF`).join(" ");
    const code = `export CFLAGS='${flags}' CXXFLAGS='${flags}'
cmake -S tree -B build ${off} -DCMAKE_INSTALL_PREFIX="$built/installed" && cmake --build build -j 2 || exit
cmake --install build && find installed -type f >installed.txt
exit 0`;
    return { tool: "CMake", code };
  }
  if (!layout.files.some((file) => /^(GNUm|M|m)akefile$/.test(file))) return undefined;
  return { tool: "Make", code: `make -C tree CC='cc ${flags}' CXX='c++ ${flags}'` };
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
