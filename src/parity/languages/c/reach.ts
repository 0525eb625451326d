import { join, posix } from "node:path";
import { z } from "zod";
import { shellLine } from "../../../support/text.js";
import {
  knowing,
  LACKS_A_TOOL,
  obstacleTo,
  reportOf,
  standIn,
  WITH_STAND_INS,
  withStandIns,
} from "../../reach/counting.js";
import type { Coverage, Mark } from "../../reach/coverage.js";
import type { Whereabouts } from "../language.js";
import { buildArchive } from "./archive.js";
import { scriptKit } from "./compiler.js";
import { CPP_SOURCE, HEADER, layoutOf, textOf } from "./layout.js";

const GcovReport = z.object({
  current_working_directory: z.string().default("/"),
  files: z.array(
    z.object({
      file: z.string(),
      functions: z.array(z.object({ name: z.string() })),
      lines: z.array(z.object({ line_number: z.int(), count: z.number() })),
    }),
  ),
});

/** `abort()` would lose the counts. */
const ON_ABORT = `#include <signal.h>
void __gcov_dump(void);
static void dump(int number) { __gcov_dump(); signal(number, SIG_DFL); }
__attribute__((constructor)) static void listen(void) { signal(SIGABRT, dump); }`;

/** Stands in for a compiler, whatever build calls it. Optimisers and sanitizers would move lines. */
const COMPILER = `for word; do
  shift
  case $word in -O*|-flto*|-fsanitize*|-fno-sanitize*) ;; *) set -- "$@" "$word" ;; esac
done
exec "$real" --coverage "$@" \${CLEANROOM_LINKED:+"$CLEANROOM_LINKED"}`;

const GCOV = 'gcov=$(command -v "gcov-$(cc -dumpversion)" || command -v gcov || :)';
const PREPARATION = `cd "$counted"
${GCOV}
if cc --version | grep -qi clang || ! "$gcov" --help 2>&1 | grep -q json-format; then
  echo "Lines of C and C++ are counted by gcov. Install GCC 9 or later as cc and c++, with its gcov."
  exit ${LACKS_A_TOOL}
fi
mkdir bin
printf '%s\\n' ${shellLine([ON_ABORT])} | cc -fPIC -x c -c - -o bin/on-abort
${["cc", "gcc", "c++", "g++"].map((tool) => standIn(tool, COMPILER)).join("\n")}`;
const FORGET = "find . -name '*.gcda' -exec rm -f {} +";
/** A script has notes of its own, for the code that it took from headers. */
const REPORT = `${GCOV}
find . -name '*.gcno' -exec "$gcov" -j -t {} + 2>/dev/null || :
${FORGET}`;

export function coverageOf({ folder, root, command }: Whereabouts): Coverage {
  const layout = layoutOf(folder);
  const isCode = (file: string) =>
    HEADER.test(file) || file.endsWith(".c") || (layout.language === "C++" && CPP_SOURCE.test(file));
  return {
    folder,
    files: () => layout.files.filter(isCode),
    // A compiler leaves out a header's function that nothing calls.
    bodiesIn: async (file) => (HEADER.test(file) ? (await import("./bodies.js")).bodiesIn(textOf(layout, file)) : []),
    async instrument(place, counted) {
      const lack = await obstacleTo(place, counted, PREPARATION);
      if (lack) return lack;
      const site = {
        folder,
        command,
        root: posix.join("..", root),
        scratch: join(place.scratch, counted),
        execute: (argv: string[]) =>
          place.execute(knowing(counted, `${WITH_STAND_INS}\ncd "$counted" && exec "$@"`, argv)),
      };
      const archive = await buildArchive(site, layout);
      if ("failure" in archive) return { obstacle: `It does not build with gcov's counters. ${archive.failure}` };
      const scripts = scriptKit(layout, counted, false);
      return (
        (await obstacleTo(place, counted, FORGET)) ?? {
          scripts: withStandIns(scripts, 'export CLEANROOM_LINKED="$counted/bin/on-abort"'),
          async read() {
            const reports = await reportOf(place, counted, REPORT);
            return typeof reports === "string" ? gcovMarks(reports, `${counted.slice(1)}/tree/`) : reports;
          },
        }
      );
    },
  };
}

/** From gcov's reports, one to a line. `tree` is in the path of the library's copy. A program's own file is left out. */
function gcovMarks(reports: string, tree: string): Mark[] {
  return reports.split("\n").flatMap((text) => {
    const { current_working_directory = "/", files = [] } = reportIn(text) ?? {};
    return files.flatMap(({ file: path, functions, lines }) => {
      const file = posix.resolve(current_working_directory, path).split(tree)[1];
      if (!file || functions.some(({ name }) => name === "main")) return [];
      return lines.map(({ line_number, count }) => ({ file, line: line_number, hasRun: count > 0 }));
    });
  });
}

function reportIn(text: string) {
  try {
    return GcovReport.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
