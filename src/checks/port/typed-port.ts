import type { SkeletonDraft } from "../../artifacts/plan.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { compilerOf } from "../../original/build.js";
import type { Language } from "../../parity/languages/language.js";
import { stackOf } from "../../wall/sandbox/stacks.js";
import { type BuiltCode, buildNewCode } from "../compiled-candidate.js";
import { customsOf, mappingOf, takesCalls } from "./port.js";

/** The language of a port whose calls go through an adapter that ships, and is compiled with it. */
export function typedPortOf(view: Snapshot): Language | undefined {
  if (!customsOf(view)?.calls || !takesCalls(view)) return undefined;
  return compilerOf({ language: stackOf(view.goal.target_stack)?.name ?? "" });
}

export async function buildTypedPort(
  view: Snapshot,
  language: Language,
  entry: NonNullable<SkeletonDraft["entry"]>,
): Promise<BuiltCode | { failure: string }> {
  const built = await buildNewCode(view, language);
  if ("failure" in built || !built.subject.library) return built;
  const { library } = built.subject;
  const module = (customsOf(view)?.needsModule && entry.module) || library.module;
  return {
    ...built,
    subject: { ...built.subject, library: { ...library, module, spelling: "native", mapping: mappingOf(view) } },
  };
}
