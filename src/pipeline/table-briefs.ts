import type { SourceIndex } from "../artifacts/source-index.js";
import type { SourceTable, TableOrigin } from "../artifacts/tables.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { membersOf, originsOf, usedTables } from "../engine/tables.js";
import { dataMounts } from "../engine/transaction.js";
import { readSourceText } from "../source/files.js";
import { sampleOf } from "../source/tables/fold.js";
import { tableRef } from "../source/tables/tables.js";
import { plural, someOf } from "../support/text.js";
import { REFS } from "../task/layout.js";

const LIST = "ledgers/tables.md";
/** With more tables than this, the list has no samples. */
const MAX_SAMPLED = 300;

const TO_MANAGER = [
  `${LIST} lists the source's tables. read_file shows only their start, and sizes leave them out. Give each an origin under \`tables\`, a family in one entry.`,
  "standard: its values follow from a public standard or from mathematics, so a builder derives them from a reference or the platform. Name the standard in the purpose.",
  "trained: the authors measured, tuned or chose the values. A builder writes a generator that makes new ones from the user's data. Say in the purpose what is to be learnt, for which languages or classes.",
  "exact: nothing but these very values is compatible, and they cannot be derived. A person must approve it, so choose it last.",
  "unused: the new code needs nothing like it.",
  "Builders see an entry's id, origin and purpose. Give it to the unit that uses it, or to one that all its users depend on.",
];
const TO_ANALYST =
  "Never list their values or describe their layout. Say what each is for: name the standard that it follows, or for a trained one, " +
  "what it must tell apart. The new code's trained tables will have other values, so claim no exact result that rests on them.";
const TO_BUILDER = {
  standard:
    "A standard table: use the platform's own where it has one, or compute it. If its values must stand in a file, have a generator derive them from the platform or refs/. Never type them.",
  trained: "A trained table: write a generator that learns it from the training data, in a form of your own design.",
  exact:
    "An exact table: call generate with its id and its outputs alone, and the controller writes them. Load those files, or turn them into code with a generator.",
};
const GENERATORS =
  "A generator is a program in code/, such as tools/…, that ships with the rest and always gives the same output. The implementer runs it with the " +
  "generate tool, which copies its outputs (text or binary, 20 MB each) into code/. It has no network, spec/, tests or docs, and the time of one check. " +
  "The plan lists it and its outputs as target paths, no check runs it, and no other unit shares it. Outputs are not edited, and their data has no line limit.";

/** For the manager's split. */
export function tablesToPlace(view: Snapshot) {
  const index = view.read(REFS.index);
  const { tables = [] } = index;
  if (tables.length === 0) return { lines: [], inputs: {} };
  const data = view.config.training_data?.length ? "The user has given training data." : [];
  const rows = tables.map((table) => describeTable(index, table, tables.length <= MAX_SAMPLED));
  return { lines: [TO_MANAGER, data].flat(), inputs: { [LIST]: `# Tables\n\n${rows.join("\n")}\n` } };
}

function describeTable(index: SourceIndex, table: SourceTable, withSample: boolean): string {
  const hasSample = withSample && table.form !== "binary-file";
  const sample = hasSample ? sampleOf(readSourceText(index, table).slice(table.start, table.end)) : "";
  const parts = [
    JSON.stringify(tableRef(index, table)),
    table.name,
    `(${table.shape})`,
    sample && JSON.stringify(sample),
  ];
  return `- ${parts.filter(Boolean).join(" ")}`;
}

export function tablesForAnalyst(view: Snapshot): string[] {
  const lines = originsOf(view).map(
    ({ table_id, origin, unit_id, refs, purpose }) =>
      `${table_id} (${origin}${unit_id ? `, made by ${unit_id}` : ""}; ${someOf(refs, 3)}): ${purpose}`,
  );
  return lines.length > 0 ? [TO_ANALYST, ...lines] : [];
}

/** Only ids and purposes, which have passed the gate, and for an exact table the shape of what is carried over. */
export function tablesForBuilder(work: Work): string[] {
  const all = usedTables(work);
  const own = all.filter(({ unit_id }) => work.lane.whole || unit_id === work.unit.unit_id);
  const others = all.filter((entry) => !own.includes(entry)).map(({ table_id, unit_id }) => `${table_id} (${unit_id})`);
  const origins = new Set(own.map(({ origin }) => origin as keyof typeof TO_BUILDER));
  const data = dataMounts(work).map(
    ({ name, files }) =>
      `${name}/ holds training data: ${plural(files.size, "file")}. A generator finds it at ../${name}.`,
  );
  return [
    ...own.map((entry) => `${entry.table_id} (${entry.origin}): ${entry.purpose}${outputsOf(work, entry)}`),
    ...[...origins].map((origin) => TO_BUILDER[origin]),
    ...(origins.has("trained") ? data : []),
    ...(own.length > 0 ? [GENERATORS] : []),
    ...(others.length > 0 ? [`Other units make ${someOf(others, 40)}. Never type a large table.`] : []),
  ];
}

function outputsOf(view: Snapshot, entry: TableOrigin): string {
  if (entry.origin !== "exact") return "";
  const shapes = membersOf(view, entry).map(({ form, shape }) => (form === "literal" ? `JSON of ${shape}` : shape));
  return ` Its outputs, in order: ${shapes.join("; ")}. A map becomes a list of [key, value].`;
}
