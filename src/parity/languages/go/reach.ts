import { shellLine } from "../../../support/text.js";
import {
  copying,
  filesUnder,
  holdsCode,
  linesIn,
  obstacleTo,
  reportOf,
  standIn,
  WITH_STAND_INS,
  withStandIns,
} from "../../reach/counting.js";
import type { Coverage, Mark } from "../../reach/coverage.js";
import type { Built, Whereabouts } from "../language.js";
import { SET_UP } from "./shell.js";

const NOT_SHIPPED = /(^|\/)(vendor|testdata|_[^/]*)$|_test\.go$/;
const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) ([1-9]\d*) (\d+)$/gm;
/** A program that dies of a panic writes no counts. */
const RECOVERING = `for script in "$batch"/*/main.go; do
  sed 's/func main() *{/& defer func() { recover() }();/' "$script" >"$batch/edited" && cat "$batch/edited" >"$script"
done`;
const REPORT = `cd "$counted"
./covdata textfmt -i notes -o profile >&2
[ ! -f profile ] || cat profile
rm -f profile notes/*`;

export function coverageOf({ folder, built }: Whereabouts, library: Built): Coverage {
  const { name } = library.surface;
  const files = () => filesUnder(folder, /\.go$/, NOT_SHIPPED);
  // Only a program whose own package is counted writes any counts.
  const flags = shellLine(["-cover", `-coverpkg=${name}/...,command-line-arguments`]);
  const building = `${copying(built)}
cd "$counted"
mkdir notes
${SET_UP}
[ -f covdata ] || go build -o covdata cmd/covdata
${standIn("go", `[ "$1" != build ] || { shift; set -- build ${flags} "$@"; }\nexec "$real" "$@"`)}
${WITH_STAND_INS}
cd module
go build -o ../adapter ../tools/calls/*.go
[ ! -f ../program ] || go build -o ../program .`;
  return {
    folder,
    files,
    instrument: async (place, counted) =>
      (await obstacleTo(place, counted, building)) ?? {
        scripts: withStandIns(library.scripts(counted), RECOVERING),
        adapter: library.adapter?.(counted),
        command: library.command?.(counted),
        setUp: 'export GOCOVERDIR="$counted/notes"',
        async read() {
          const profile = await reportOf(place, counted, REPORT);
          if (typeof profile !== "string") return profile;
          return profileMarks(profile, new Map(files().map((file) => [`${name}/${file}`, file])), folder);
        },
      },
  };
}

/** A block may start or end within a line. `files` has the library's, by the names that a profile gives them. */
function profileMarks(profile: string, files: Map<string, string>, folder: string): Mark[] {
  const texts = new Map<string, string[]>();
  return [...profile.matchAll(BLOCK)].flatMap(([, path = "", ...numbers]) => {
    const file = files.get(path);
    if (!file) return [];
    const text = texts.get(file) ?? linesIn(folder, file);
    texts.set(file, text);
    const [first = 0, start = 0, last = 0, end = 0, , count = 0] = numbers.map(Number);
    return text.slice(first, last + 1).flatMap((whole, at) => {
      const line = first + at;
      const part = Buffer.from(whole).subarray(line === first ? start - 1 : 0, line === last ? end - 1 : undefined);
      return holdsCode(part.toString()) ? { file, line, hasRun: count > 0 } : [];
    });
  });
}
