import { sectionsOf } from "../engine/question.js";
import { giveFeedback } from "../engine/rounds.js";
import { membersOf, unapprovedTables } from "../engine/tables.js";
import { hostPath } from "../source/files.js";
import { tableRef } from "../source/tables/tables.js";
import { digestOf } from "../support/hash.js";
import { REFS } from "../task/layout.js";
import type { Pause } from "./pause.js";

/** Whether tables of the original may be carried into the new code as they are. */
export const exactTables: Pause = {
  describe(view) {
    const index = view.read(REFS.index);
    const entries = unapprovedTables(view).map((entry) => ({ ...entry, members: membersOf(view, entry) }));
    const sections = entries.map(({ table_id, purpose, reason, members }) => [
      table_id,
      [purpose, `Why exactly: ${reason}`, ...members.map((table) => `${tableRef(index, table)} is ${table.shape}`)],
    ]);
    return {
      title: "Tables of the original are to be carried over exactly",
      sections: sectionsOf(Object.fromEntries(sections)),
      files: [...new Set(entries.flatMap(({ members }) => members.map((table) => hostPath(index, table))))],
      onApprove: "Their values are copied into the new code, and the report lists them for counsel.",
      onReject: "The manager gives them another origin, with your reason.",
      reasonNeeded: true,
      subject: entries,
    };
  },
  approve: () => (tx) => {
    for (const entry of unapprovedTables(tx)) entry.approved = digestOf(membersOf(tx, entry));
  },
  reject(tx, { reason }) {
    const ids = unapprovedTables(tx).map(({ table_id }) => table_id);
    giveFeedback(tx, "decompose", `A person refused to have ${ids.join(", ")} carried over exactly: ${reason}`);
    tx.state.progress.rescope = true;
  },
};
