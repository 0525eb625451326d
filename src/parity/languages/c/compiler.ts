import { dirname } from "node:path";
import { shellLine } from "../../../support/text.js";
import type { ScriptKit } from "../kit.js";
import { type Layout, textOf } from "./layout.js";

export const SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all";
/** A report ends the program as a segmentation fault does, which tells it from `abort()`. Leaks do not count. */
export const SANITIZER_OPTIONS =
  "export ASAN_OPTIONS=abort_on_error=0:exitcode=139:detect_leaks=0:symbolize=0:handle_segv=0:allocator_may_return_null=1 " +
  "UBSAN_OPTIONS=abort_on_error=0:exitcode=139:symbolize=0";
const ROOTS = ["tree/include", "tree", "tree/src", "installed/include", "build", "build/include"];

/** Shell words for the compiler of the tree's language. */
export function compilerOf(layout: Layout): string {
  if (layout.language === "C") return "cc";
  const settings = ["CMakeLists.txt", "Makefile", "meson.build"].map((file) => textOf(layout, file)).join("\n");
  return `c++ -std=gnu++${/(CXX_STANDARD\s+|cxx_std_|std=(c|gnu)\+\+)2\w/.test(settings) ? 20 : 17}`;
}

/** Shell words that find the headers of the build at `$built`. One in a deeper folder cannot hide the system's. */
export function includesOf({ headers }: Layout): string {
  const place = (path: string) => `"$built"/${shellLine([path])}`;
  const deeper = [...new Set(headers.map((file) => dirname(`tree/${file}`)))].filter((path) => !ROOTS.includes(path));
  return [
    ...ROOTS.map((path) => `-I ${place(path)}`),
    ...deeper.map((path) => `-iquote ${place(path)} -idirafter ${place(path)}`),
    `-idirafter ${place("generated")}`,
  ].join(" ");
}

/** Shell code that runs the commands two at a time. */
export function inTwoLanes(commands: string[]): string {
  const lane = (side: number) => `(\n${[":", ...commands.filter((_, at) => at % 2 === side)].join("\n")}\n) &`;
  return `${lane(0)}\n${lane(1)}\nwait`;
}

export function scriptKit(layout: Layout, built: string, isSanitized: boolean): ScriptKit {
  const file = layout.language === "C" ? "script.c" : "script.cpp";
  const strict = layout.language === "C" ? "-Werror=implicit-function-declaration" : "";
  const compiler = `${compilerOf(layout)} ${strict} ${isSanitized ? SANITIZERS : ""} ${includesOf(layout)}`;
  const linking = `built=$(cd ${shellLine([built])} && pwd -P)
archive=; [ ! -f "$built/library.a" ] || archive=$built/library.a
linked() { ${compiler} "$@" \${archive:+"$archive"} -lm -pthread; }`;
  return linkedKit(file, linking);
}

/** `inputs` are shell words to compile with each script, from its folder. `setUp` is a shell line that runs before its program. */
export function linkedKit(file: string, linking: string, { inputs = "", setUp = "" } = {}): ScriptKit {
  return {
    file,
    linking,
    compile: (folder, numbers) => `${linking}
compile() (
  cd ${shellLine([folder])}/$1 || exit
  ulimit -t 60
  if linked ${file} ${inputs} -o binary >log 2>&1; then
    printf '#!/bin/sh\\n%s\\nexec ../../%s/binary "$@"\\n' ${shellLine([`${SANITIZER_OPTIONS}\n${setUp}`])} $1 >program
    chmod +x program
  else
    { printf 'The script does not compile: '; grep -E 'error|undefined|multiple' log || cat log; } >refusal
  fi
)
${inTwoLanes(numbers.map((number) => `compile ${number}`))}`,
  };
}
