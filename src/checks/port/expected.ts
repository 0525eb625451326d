import type { Mapping } from "../../artifacts/mapping.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { someOf } from "../../support/text.js";
import { currentTree, readCodeText, visibleFiles } from "../../workspace/tree.js";
import type { Customs } from "./customs.js";
import { customsOf, isPort, mappingOf } from "./port.js";
import { lackOf, styleChecks } from "./style.js";

export const README_SECTION =
  'a section headed "API mapping", with a line each for Names (with every rename), Errors, Options and Absent values';

/** What a finished port lacks of all that its language's users expect, and what could not be checked. */
export async function examinePort(view: Snapshot): Promise<{ lacking?: string[]; unchecked: string[] }> {
  if (!isPort(view)) return { unchecked: [] };
  const tree = currentTree(view);
  const customs = customsOf(view);
  const unchecked = customs ? [] : [`No formatter, linter or layout is known for ${view.goal.target_stack.language}.`];
  for (const [, tool] of styleChecks(view)) unchecked.push(...[(await lackOf(view, tool)) ?? []].flat());
  const read = (path: string) => readCodeText(view, tree, path);
  return { lacking: lackingIn(Object.keys(visibleFiles(tree)), read, customs, mappingOf(view)), unchecked };
}

export function lackingIn(
  paths: string[],
  read: (path: string) => string,
  customs: Customs | undefined,
  mapping: Mapping | undefined,
): string[] {
  const readme = paths.find((path) => /^readme\.md$/i.test(path));
  const lacking = readme ? untold(read(readme), mapping) : [`a README.md that has ${README_SECTION}`];
  if (!customs) return lacking;
  const { manifests, tests } = customs;
  if (!manifests.some((path) => paths.includes(path))) lacking.push(`a manifest (${manifests.join(" or ")})`);
  const isTest = (path: string) => tests.path.test(path) && (tests.text ?? /\S/).test(read(path));
  return paths.some(isTest) ? lacking : [...lacking, `tests (${tests.words})`];
}

function untold(readme: string, mapping: Mapping | undefined): string[] {
  const [, section = ""] = /^#+ .*\bmapping\b.*\n([\s\S]*)/im.exec(readme) ?? [];
  const isTold = [/name/i, /error/i, /option/i, /absent/i].every((topic) => topic.test(section));
  if (!isTold) return [`in README.md, ${README_SECTION}`];
  const names = Object.values(mapping?.names.renames ?? {}).filter((name) => !section.includes(name));
  return names.length > 0 ? [`in the API mapping of README.md, the renames to ${someOf(names, 20)}`] : [];
}
