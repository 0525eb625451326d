import type { VisibleCase } from "../artifacts/cases.js";
import { type Code, lineAt, readCode } from "./shortcuts-code.js";
import { definitionsIn, plainName } from "./shortcuts-stubs.js";
import { type Fingerprint, fingerprintsOf, tableIn } from "./shortcuts-tables.js";

export interface Shortcut {
  kind: "stub" | "table";
  path: string;
  line: number;
  /** One sentence, which quotes nothing but a name or a count. */
  detail: string;
}

const CASES_FILE = "test-plan.json";
const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)(readme|changelog)(\.txt)?$/i;

/** Signs that a product passes its cases without doing the work. `files` leaves out the product's tests. */
export function findShortcuts(
  files: { path: string; text: string }[],
  visible: VisibleCase[],
  names: string[],
): Shortcut[] {
  const sources = files
    .filter(({ path }) => !PROSE.test(path))
    .map(({ path, text }) => ({ path, ...readCode(path, text) }));
  const fingerprints = fingerprintsOf(visible);
  return [...stubs(sources, names), ...sources.flatMap((source) => tables(source, fingerprints))];
}

type Source = Code & { path: string };

/** A name that has a real body elsewhere is left alone: its empty twin is a base class's or a placeholder callback. */
function stubs(sources: Source[], names: string[]): Shortcut[] {
  const wanted = new Set(names.map(plainName));
  const definitions = sources.flatMap((source) => definitionsIn(source, wanted).map((it) => ({ ...it, source })));
  const written = new Set(definitions.filter(({ isStub }) => !isStub).map(({ name }) => plainName(name)));
  return definitions
    .filter(({ name }) => !written.has(plainName(name)))
    .map(({ name, at, source }) => ({
      kind: "stub",
      path: source.path,
      line: lineAt(source.text, at),
      detail: `The function ${name} has no implementation.`,
    }));
}

function tables({ path, text, language }: Source, fingerprints: Fingerprint[]): Shortcut[] {
  const report = (at: number, detail: string): Shortcut[] => [{ kind: "table", path, line: lineAt(text, at), detail }];
  const mention = language === "data" ? -1 : text.indexOf(CASES_FILE);
  if (mention >= 0) return report(mention, `The code refers to ${CASES_FILE}, the file of the cases.`);
  const table = tableIn(text, fingerprints);
  return table ? report(table.at, `The file holds literals of ${table.cases} visible cases.`) : [];
}
