import type { TableOrigin } from "../../artifacts/tables.js";
import { approvalOf, generatedIn, membersOf, originsOf } from "../../engine/tables.js";
import { tableRef } from "../../source/tables/tables.js";
import { digestOf } from "../../support/hash.js";
import { type Content, html } from "../../support/html.js";
import { code, small, table } from "../../support/page.js";
import { plural, shellLine } from "../../support/text.js";
import { REFS } from "../../task/layout.js";
import { currentTree } from "../../workspace/tree.js";
import type { Dossier } from "../dossier.js";
import { codeChecksOf } from "../matches.js";
import { entriesOf } from "../seating.js";
import { shortDigest } from "./words.js";

const ORIGINS = {
  standard: "Derived from a public standard",
  trained: "Trained afresh on the user's data",
  exact: "Carried over exactly",
  unused: "Not needed in the new code",
};

/** Each table of the original with its origin, and how the new code got its own. */
export function tables(dossier: Dossier): Content {
  const { run } = dossier;
  if (originsOf(run).length === 0) return undefined;
  const index = run.read(REFS.index);
  const generated = [...generatedIn(run, currentTree(run))];
  const rows = originsOf(run).map((entry) => [
    [code(entry.table_id), small(entry.purpose)],
    membersOf(run, entry).map((member) => [code(tableRef(index, member)), small(`${member.name} ${member.shape}`)]),
    [ORIGINS[entry.origin], small(entry.reason), approvalWords(dossier, entry)],
    generated
      .filter(([, made]) => made.tables.some(({ table_id }) => table_id === entry.table_id))
      .map(([path, { generator }]) => [
        code(path),
        small(generator ? `made by ${generator.path}: ${shellLine(generator.command)}` : "copied by the controller"),
      ]),
  ]);
  const passed = codeChecksOf(dossier).flatMap(({ place, check }) =>
    (check.passed_tables ?? []).map(({ path, source_ref, length }) => [
      [code(path), small(place)],
      code(source_ref),
      length,
    ]),
  );
  const data = run.find(REFS.references)?.data;
  const files = data?.flatMap((folder) => Object.keys(folder.files)) ?? [];
  return html`<h3>Tables</h3>
<p>The manager, a model, gave each large table of the original its origin. No program can check that a table follows a standard.
${data && html`The training data is ${plural(files.length, "file")}, with the digest ${shortDigest(digestOf(data))}.`}</p>
${table(["Table", "In the original", "Origin", "In the new code"], rows)}
<p>These generated files equal a table of the original, and passed because it is standard or approved.</p>
${table(["File", "Equals", "Values in a row"], passed)}`;
}

function approvalWords({ run, entries }: Dossier, entry: TableOrigin): Content {
  if (entry.origin !== "exact") return undefined;
  const approval = approvalOf(run, entry);
  if (approval !== "person") return small(approval ? "The goal approves it." : "Nobody has approved it yet.");
  return entriesOf(entries, "person.answered")
    .filter(({ question, decision }) => question === "tables" && decision === "approve")
    .map(({ user, reason, seq }) => small(`${user} approved exact tables at #${seq}: ${reason}`));
}
