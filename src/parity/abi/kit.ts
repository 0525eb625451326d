import { readFileSync } from "node:fs";
import type { Declarations } from "../../artifacts/declarations.js";
import { packagePath } from "../../support/paths.js";
import { shellLine } from "../../support/text.js";
import { linkedKit } from "../languages/c/compiler.js";
import type { ScriptKit } from "../languages/kit.js";
import { runCases } from "../run-cases.js";
import type { Subject } from "../subject.js";

/** What is left on a stack after `main` is chance, so it keeps nothing alive. */
const LEAK_OPTIONS =
  'export CLEANROOM_LEAKS="$PWD/../leaks" LSAN_OPTIONS=detect_leaks=1:leak_check_at_exit=0:use_stacks=0:use_registers=0';
/** Where a debugger cannot attach, the check ends the program. */
const TRY_LEAKS = `echo 'int main(void) { return 0; }' >empty.c
linked empty.c leaks.o -o empty && (${LEAK_OPTIONS}; CLEANROOM_LEAKS=tried ./empty) >/dev/null 2>&1
[ -s tried ] || cc -c empty.c -Dmain=cleanroom_unused -o leaks.o`;

/**
 * The side with scripts whose leaks count. The new code's are compiled against the original's `declarations`. One that
 * uses a macro or an inline function takes the new code's own header, since those bodies never leave the original.
 */
export function withAbi<T extends Subject>(side: T, declarations?: Declarations): T {
  const { library } = side;
  if (!library?.scripts?.linking) return side;
  const { file, linking } = library.scripts;
  const kit = linkedKit(file, linking, { inputs: "../leaks.o", setUp: LEAK_OPTIONS });
  const compile: ScriptKit["compile"] = (folder, numbers) => `(${linking}
cd ${shellLine([folder])} || exit
${writing("leaks.c", readFileSync(packagePath("adapters", "c", "leaks.c"), "utf8"))}
cc -c leaks.c
${TRY_LEAKS}
${declarations ? redirecting(declarations, file, numbers) : ""}
)
${kit.compile(folder, numbers)}`;
  return { ...side, library: { ...library, scripts: { ...library.scripts, compile } } };
}

/** Whether a leak shows on this side. */
export async function findsLeaks(side: Subject): Promise<boolean> {
  const script = "#include <stdlib.h>\nint main(void) { void *volatile lost = malloc(1); return !lost; }";
  const [outcome] = await runCases(withAbi(side), [{ script }]);
  return outcome !== undefined && "leaks" in outcome && outcome.leaks === true;
}

function redirecting({ headers, lines, in_header }: Declarations, file: string, numbers: number[]): string {
  const paths = headers.map((path) => path.replace(/[^\w/-]/g, ".")).join("|");
  const edit = `s,^[[:space:]]*#[[:space:]]*include[[:space:]]*["<](${paths})[">],#include "../declarations.h",`;
  return `${writing("declarations.h", ["#pragma once", "#include <stdint.h>", "#include <stdio.h>", ...lines].join("\n"))}
${writing("in-header", ["cleanroom_nothing", ...Object.keys(in_header)].join("\n"))}
for number in ${numbers.join(" ")}; do
  grep -qwFf in-header $number/${file} && continue
  sed -E ${shellLine([edit])} $number/${file} >edited && mv edited $number/${file}
done`;
}

function writing(file: string, text: string): string {
  return `printf '%s\\n' ${shellLine([text])} >${file}`;
}
