import type { Preludes } from "../../artifacts/cases.js";
import { type Problem, problemIf } from "../../artifacts/problems.js";

interface Draft {
  prelude?: string;
  script?: string;
}

/** Puts each prelude before the scripts that name it, so that every case stands alone. `path` is the list's. */
export function withPreludes<T extends Draft>(
  drafts: T[],
  preludes: Preludes,
  path: string,
): { drafts: T[]; problems: Problem[] } {
  const texts = new Map(Object.entries(preludes ?? {}));
  return {
    drafts: drafts.map((draft) => {
      const { prelude, ...rest } = draft;
      const text = prelude === undefined ? undefined : texts.get(prelude);
      return text === undefined ? draft : ({ ...rest, script: `${text.trimEnd()}\n${draft.script ?? ""}` } as T);
    }),
    problems: drafts.flatMap(({ prelude }, at) =>
      problemIf(prelude !== undefined && !texts.has(prelude), `${path}[${at}].prelude`, "`preludes` has no such name."),
    ),
  };
}
