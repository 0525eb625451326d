import { randomUUID } from "node:crypto";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import type { ScriptInput } from "../../../artifacts/cases.js";
import { packagePath } from "../../../support/paths.js";
import { makeWritable, removeTree } from "../../../support/remove-tree.js";
import type { Subject } from "../../subject.js";
import { runCompiledScripts } from "../scripts.js";
import { siteWithin } from "../site.js";
import { linkedKit } from "./compiler.js";

/** Whether its scripts are in C or C++, and it can be built anew. */
export function canTimeScripts({ library }: Subject): boolean {
  return library?.source !== undefined && /\.c(pp)?$/.test(library.scripts?.file ?? "");
}

/**
 * The best time of each script's `main`, in milliseconds, against a new build that is optimised and has no sanitizer.
 * None for a script that ends the process, and none at all where that build fails.
 */
export async function timesOf(side: Subject, scripts: ScriptInput[]): Promise<(number | undefined)[]> {
  const { source, module = "" } = side.library ?? {};
  if (!source) return [];
  const folder = `timed-${randomUUID()}`;
  makeWritable(side.scratch);
  try {
    const site = siteWithin(side, folder, source);
    copyFileSync(packagePath("adapters", "c", "timer.c"), join(site.scratch, "timer.c"));
    const made = await source.language.build({ ...site, isTimed: true }, module);
    if ("failure" in made) return [];
    const { file, linking } = source.language.open(made, source.folder).scripts(folder);
    const timer = `${linking}\ncc -O2 -c "$built/timer.c" -o "$built/timer.o"`;
    const kit = linkedKit(file, timer, { inputs: '-O2 -Wl,--wrap=main "$built/timer.o"' });
    const outcomes = await runCompiledScripts(side, kit, scripts);
    return outcomes.map((outcome) =>
      "stdout" in outcome && /^\d+\n$/.test(outcome.stdout) ? Number(outcome.stdout) / 1e6 : undefined,
    );
  } finally {
    removeTree(join(side.scratch, folder));
  }
}
