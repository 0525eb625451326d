import { expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { renderOverview } from "../../src/source/overview.js";
import { REFS } from "../../src/task/layout.js";
import { tempFolder } from "../support/files.js";
import { blocks, call, FOUNDATION, handIn, ORIGINAL, scriptedTask, unitDraft } from "../support/scripted.js";

/** A thousand files of a hundred lines. */
function largeSource() {
  const file = (at) => [
    `src/area-${at % 40}/part-${at}.js`,
    `export function step${at}(n) {\n${`  // Remark ${at}.\n`.repeat(97)}  return n + ${at};\n}\n`,
  ];
  return Object.fromEntries(Array.from({ length: 1000 }, (_, at) => file(at)));
}

test("the manager places every batch of 100,000 lines from an overview, and briefs stay small", async () => {
  const room = await scriptedTask({ original: largeSource(), script: { analyse: blocks("unit-blocked") } });
  const batches = () => room.read(REFS.index).recommended_batches.map(({ batch_id }) => `source-index:${batch_id}`);
  room.script.decompose = () => {
    const [left, ...placed] = batches();
    const units = [{ ...unitDraft(FOUNDATION), source_index_refs: placed }];
    const split = (out_of_scope) => handIn({ "out/units.json": { units, out_of_scope } });
    return [
      [call("read_file", { path: "ledgers/source-overview.md" })],
      split([]),
      split([{ ref: left, reason: "" }]),
      split([{ ref: left, reason: "Nobody calls it." }]),
    ];
  };
  await room.run();

  const [manager, analyst] = room.sessions();
  expect(room.read(REFS.index).aggregate_metrics.lines).toBe(100_000);
  const [overview] = room.results(manager, "read_file");
  expect(batches().filter((ref) => !overview.text.includes(ref))).toEqual([]);
  expect(overview.text.length).toBeLessThan(10_000);
  const [unplaced, unexplained] = room.results(manager, "submit");
  expect(unplaced.text).toContain("source-index:batch-0001 is neither in a unit nor in out_of_scope");
  expect(unexplained.text).toContain("out_of_scope[0].reason");
  expect(room.read(REFS.manifest).out_of_scope).toEqual([{ ref: batches()[0], reason: "Nobody calls it." }]);
  expect(room.brief(manager).length).toBeLessThan(10_000);
  expect(room.brief(analyst).length).toBeLessThan(20_000);
  expect(room.brief(analyst)).toMatch(/And \d+ more\. ledgers\/unit-source\.md lists them all/);
}, 120_000);

test("an overview that would pass its budget lists batches only", async () => {
  const index = await buildIndex([tempFolder(ORIGINAL)]);
  const pages = renderOverview(index, 100);
  expect(Object.keys(pages)).toEqual(["source-overview.md"]);
  expect(pages["source-overview.md"]).toContain("source-index:batch-0001");
  expect(pages["source-overview.md"]).not.toContain("source-index:file-");
});

test("a run takes any path and encoding, and no model reads a secret or an excluded file", async () => {
  const path = "lib/größe 大小/счёт.js";
  const token = `ghp_${"a1B2".repeat(9)}`;
  const hidden = { ".env": "PASSWORD=swordfish\n", "lib/keyed.js": `// ${token}\n`, "old/a.js": "// swordfish\n" };
  const peek = [...Object.keys(hidden), path].map((name) => call("read_file", { path: `source/${name}` }));
  const room = await scriptedTask({
    original: { ...ORIGINAL, ...hidden, [path]: Buffer.from("\ufeff// Größe 大小\n", "utf16le") },
    exclude: ["old/"],
    script: {
      decompose: (files) => [peek, handIn(files)],
      analyse(files) {
        files["out/analysis.json"].evidence[0].evidence_location_ref = `source/${path.normalize("NFD")}:1`;
        return [peek, handIn(files)];
      },
    },
  });
  await room.run();

  expect(room.read(REFS.manifest).units[0].status).toBe("complete");
  for (const id of room.sessions().slice(0, 2)) expect(room.results(id, "read_file")[3].text).toContain("Größe 大小");
  const { sha256 } = room.read(REFS.index).files.find((file) => file.path === path);
  expect(room.read(REFS.evidence).entries[0].source_hash).toBe(sha256);
  expect(JSON.stringify(room.server.requests)).not.toMatch(new RegExp(`swordfish|${token}`));
}, 120_000);
