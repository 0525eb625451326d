import { expect, test } from "vitest";
import { recheckTask } from "../../src/report/recheck.js";
import { renderReport } from "../../src/report/report.js";
import { listIncidents } from "../../src/runner/incidents.js";
import { writeTree } from "../support/files.js";
import { ORIGINAL, scriptedTask } from "../support/scripted.js";

const BUILT = `function foldLedger(entries, ceiling) {
  let carried = 0;
  for (const entry of entries) if (entry.amount < ceiling && !entry.voided) carried += entry.amount * 17;
  return carried > ceiling ? carried - ceiling : carried;
}
`;
const writing = (extra) => ({ implement: (files) => void Object.assign(files, extra) });

test("a run stops at a copy of the original's build, also inside a source map", async () => {
  const map = JSON.stringify({ version: 3, sources: ["a.ts"], sourcesContent: [BUILT] });
  const original = { ...ORIGINAL, "dist/ledger.js": BUILT };
  const room = await scriptedTask({ original, script: writing({ "code/src/a.js": BUILT, "code/src/b.map": map }) });
  expect((await room.run()).id).toBe("contamination-suspected");
  const matches = listIncidents(room.task)[0].matches.map(({ path, source }) => `${path} ${source.path}`);
  expect([...new Set(matches)]).toEqual(["src/a.js dist/ledger.js", "src/b.map dist/ledger.js"]);
});

test("what a run could not read is not clear, and is in the report and the recheck", async () => {
  const room = await scriptedTask({ config: { pipeline: { polish: false } } });
  writeTree(room.source, { "old.xz": Buffer.from("fd377a585a000004", "hex"), "logo.png": Buffer.alloc(64) });
  await room.run();
  expect(new Set(room.events("code.screened").map(({ verdict }) => verdict))).toEqual(new Set(["review"]));
  expect(renderReport(room.task)).toMatch(
    /What the check could not read.*not text.*logo\.png.*could not be opened.*old\.xz/s,
  );
  expect(renderReport(room.task)).toContain("1 file that may hold text could not be read");
  const { source } = await recheckTask(room.task, { sources: [room.source], references: [] });
  expect(source).toMatchObject({ gaps: 1, unread: { "closed-archive": 1, "binary-file": 1 } });
});
