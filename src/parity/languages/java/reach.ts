import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellLine } from "../../../support/text.js";
import { copying, obstacleTo, reportOf } from "../../reach/counting.js";
import type { Coverage } from "../../reach/coverage.js";
import type { Built, Whereabouts } from "../language.js";
import { layoutOf } from "./layout.js";
import { toolIn } from "./run.js";

const ONLY_A_JAR = "A jar has no lines to count. Give the folder of its sources.";
const REPORT = 'cat "$counted/statements" "$counted/reached"\n: >"$counted/reached"';

export function coverageOf({ folder, root, built }: Whereabouts, library: Built): Coverage {
  const layout = layoutOf(folder);
  const files = layout && "sources" in layout ? layout.sources.filter((file) => !file.endsWith("-info.java")) : [];
  return {
    folder,
    files: () => files,
    async instrument(place, counted) {
      if (files.length === 0) return { obstacle: ONLY_A_JAR };
      writeFileSync(join(place.scratch, counted, "counted-sources"), files.map((file) => join(root, file)).join("\n"));
      const building = `${copying(built)}\n: >"$counted/reached"\n${shellLine([...toolIn(counted, "Counters"), counted])}`;
      return (
        (await obstacleTo(place, counted, building)) ?? {
          scripts: library.scripts(counted),
          adapter: library.adapter?.(counted),
          setUp: 'export CLEANROOM_REACHED="$counted/reached"',
          async read() {
            const report = await reportOf(place, counted, REPORT);
            if (typeof report !== "string") return report;
            const reached = new Set(report.match(/^\d+$/gm));
            return [...report.matchAll(/^(\d+) (\d+) (\d+)$/gm)].map(([, statement = "", source, line]) => ({
              file: files[Number(source)] ?? "",
              line: Number(line),
              hasRun: reached.has(statement),
            }));
          },
        }
      );
    },
  };
}
