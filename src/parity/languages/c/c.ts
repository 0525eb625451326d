import type { Language } from "../language.js";
import { buildArchive } from "./archive.js";
import { scriptKit } from "./compiler.js";
import { C_EXAMINER } from "./exam.js";
import { layoutOf, nameOf } from "./layout.js";
import { coverageOf } from "./reach.js";
import { surfaceOf } from "./surface.js";
import { systemsOf } from "./systems.js";

export const C = languageCalled("C");
export const CPP = languageCalled("C++");

interface Facts {
  isSanitized: boolean;
}

function languageCalled(language: "C" | "C++"): Language<Facts> {
  return {
    name: language,
    padding:
      "\nextern const char cleanroom_far[70001];\nconst char cleanroom_far[70001] = {1};\nchar cleanroom_wide[70001] = {1};\n",
    examiner: C_EXAMINER,
    holds: (folder) => layoutOf(folder).language === language,
    nameOf: (folder) => nameOf(layoutOf(folder)),
    takesCommand: true,
    toolsFor: (folder) => systemsOf(layoutOf(folder), "")[0]?.programs ?? [],
    coverage: coverageOf,
    async build(site, name) {
      const layout = layoutOf(site.folder);
      if (layout.headers.length === 0) return { failure: "It has no header. Put the library's headers into the tree." };
      const archive = await buildArchive(site, layout);
      if ("failure" in archive) return archive;
      const read = await surfaceOf(site, layout, archive);
      if ("failure" in read) return read;
      return {
        surface: { name, entries: read.entries, incidental: read.incidental },
        unchecked: [...archive.unchecked, ...read.unchecked],
        facts: { isSanitized: archive.isSanitized },
      };
    },
    open({ facts, ...made }, folder) {
      const layout = layoutOf(folder);
      return { ...made, scripts: (built) => scriptKit(layout, built, facts.isSanitized) };
    },
  };
}
