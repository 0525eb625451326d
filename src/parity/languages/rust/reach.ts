import {
  copying,
  filesUnder,
  LACKS_A_TOOL,
  obstacleTo,
  reportOf,
  standIn,
  withStandIns,
} from "../../reach/counting.js";
import type { Coverage, Mark } from "../../reach/coverage.js";
import type { Built, Whereabouts } from "../language.js";

const NOT_SHIPPED = /^(target|vendor|tests|examples|benches|fuzz|build\.rs)$/;

/** The tools read only the counts of their own version of LLVM. */
const TOOLS = `version=$(rustc -vV | sed -n 's/^LLVM version: \\([0-9]*\\).*/\\1/p')
mkdir "$counted/llvm"
for tool in llvm-cov llvm-profdata; do
  own=$(rustc --print target-libdir)/../bin/$tool
  [ -x "$own" ] || own=$(command -v "$tool-$version") || {
    echo "Rust's lines are counted with $tool of LLVM $version, which was not found. Run \\\`rustup component add llvm-tools\\\`."
    exit ${LACKS_A_TOOL}
  }
  ln -s "$own" "$counted/llvm/$tool"
done`;
const BUILD = `cd "$counted/crate"
CARGO_INCREMENTAL=0 cargo rustc --lib --offline --quiet --target-dir ../target -- --cap-lints allow -C instrument-coverage \\
  -C codegen-units=1 --emit obj="$counted/library.o"
set -- ../target/debug/lib*.rlib
[ -f "$1" ] || { echo "A crate of macros runs while scripts are compiled, so its lines are not counted."; exit ${LACKS_A_TOOL}; }
mkdir ../notes
: >../notes/none.proftext`;
/** A generic function's counts are in each script that uses it. */
const REPORT = `"$counted/llvm/llvm-profdata" merge -sparse --failure-mode=all "$counted"/notes/* -o "$counted/counts" >&2
rm -f "$counted"/notes/*.profraw
set -- "$counted/library.o"
for program in .cases-*/*/program; do [ ! -f "$program" ] || [ -h "$program" ] || set -- "$@" -object "$program"; done
"$counted/llvm/llvm-cov" export -format=lcov -skip-functions -instr-profile "$counted/counts" "$@"`;

export function coverageOf({ folder, built }: Whereabouts, library: Built): Coverage {
  const rustc = standIn("rustc", 'exec "$real" "$@" -C instrument-coverage -C strip=debuginfo');
  return {
    folder,
    files: () => filesUnder(folder, /\.rs$/, NOT_SHIPPED),
    instrument: async (place, counted) =>
      (await obstacleTo(place, counted, [TOOLS, copying(built), rustc, BUILD].join("\n"))) ?? {
        scripts: withStandIns(library.scripts(counted)),
        setUp: 'export LLVM_PROFILE_FILE="$counted/notes/%m.profraw"',
        async read() {
          const report = await reportOf(place, counted, REPORT);
          return typeof report === "string" ? lcovMarks(report, `${counted.slice(1)}/crate/`) : report;
        },
      },
  };
}

/** `crate` is in the path of the library's copy. */
export function lcovMarks(report: string, crate: string): Mark[] {
  return report.split(/^SF:/m).flatMap((record) => {
    const file = record.split("\n", 1)[0]?.split(crate)[1];
    if (!file) return [];
    return [...record.matchAll(/^DA:(\d+),(\d+)/gm)].map(([, line, count]) => ({
      file,
      line: Number(line),
      hasRun: count !== "0",
    }));
  });
}
