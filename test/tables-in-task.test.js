import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amendTask } from "../src/admin/amend.js";
import { createReplayTask } from "../src/admin/replay.js";
import { incidentsOf } from "../src/report/matches.js";
import { renderReport } from "../src/report/report.js";
import { exportRecording } from "../src/runner/recording.js";
import { runTask } from "../src/runner/run.js";
import { dropInTask } from "./support/drop-in.js";
import { writeTree } from "./support/files.js";
import { COUNTING, call, handIn, machine, ORIGINAL, readTree, sets, tries } from "./support/scripted.js";

function seeded(count, seed) {
  let state = seed;
  return Array.from({ length: count }, () => {
    state = (state * 48271) % 2147483647;
    return state % 60000;
  });
}

const crcOf = (byte) => [...Array(8)].reduce((bits) => ((bits & 1) * 0xedb88320) ^ (bits >>> 1), byte) >>> 0;
const WEIGHTS = seeded(50_000, 7);
const LEGACY = seeded(300, 11);
const CRC = Array.from({ length: 256 }, (_, byte) => crcOf(byte));
const rows = (values) => values.map((value, at) => `${value},${at % 10 === 9 ? "\n" : ""}`).join(" ");

const original = {
  ...ORIGINAL,
  "lib/tally-engine.js": `${ORIGINAL["lib/tally-engine.js"]}
const WORD_WEIGHTS = [\n${rows(WEIGHTS)}];
const CHECK_TABLE = [${CRC.map((value) => `0x${value.toString(16)}`)}];
const OLD_CODES = [ // Never reorder these, since each stored tally of the first release depends on them.
${rows(LEGACY)}];
`,
};

const origin = (table_id, name, origin, purpose) => ({
  table_id,
  refs: [`lib/tally-engine.js:${name}`],
  origin,
  unit_id: COUNTING,
  purpose,
  reason: `It is ${origin}.`,
});
const tables = [
  origin("lengths", "WORD_WEIGHTS", "trained", "How long the words of ordinary text are."),
  origin("crc", "CHECK_TABLE", "standard", "CRC-32 of each byte."),
  origin("stored-ids", "OLD_CODES", "exact", "Ids in stored files."),
];

const FS = 'import fs from "node:fs";\n';
const TRAINER = `${FS}const text = fs.readFileSync("../refs/data-1/prose.txt", "utf8").repeat(300);
const lengths = text.match(/\\w+/g).map((word) => word.length);
fs.writeFileSync("src/lengths.js", "export default [\\n" + lengths.join(",\\n") + "];\\n");
fs.writeFileSync("src/lengths.bin", Buffer.from([0, ...lengths]));
`;
/** It makes the old table again, in another form. */
const COPIER = `${FS}${seeded}
fs.writeFileSync("src/lengths.js", "export default [];\\n");
fs.writeFileSync("src/lengths.bin", Buffer.from(Uint16Array.from(seeded(50000, 7)).buffer).swap16());
`;
const DERIVER = `${FS}const step = (n, left) => (left ? step((n % 2 ? 0xedb88320 : 0) ^ (n >>> 1), left - 1) >>> 0 : n);
fs.writeFileSync("src/crc.json", JSON.stringify([...Array(256).keys()].map((n) => step(n, 8))));
`;

const write = (path, content) => call("write_file", { path: `code/${path}`, content });
const generate = (table, path, ...outputs) =>
  call("generate", {
    tables: [table],
    outputs: outputs.map((name) => `code/src/${name}`),
    ...(path && { generator: `code/${path}`, command: ["node", path] }),
  });
const train = generate("lengths", "src/train.js", "lengths.js", "lengths.bin");

function implement(files, { attempt }) {
  const others = [write("src/derive.js", DERIVER), generate("crc", "src/derive.js", "crc.json")];
  const start = [...handIn(files).slice(0, -1), ...others, generate("stored-ids", null, "ids.json")];
  if (attempt === 1) return [[...start, write("src/train.js", COPIER), train, call("submit")]];
  return [
    [
      ...start,
      call("submit"),
      generate("lengths", null, "lengths.js"),
      write("src/train.js", `${FS}fs.symlinkSync("train.js", "src/lengths.js");`),
      train,
      write("src/train.js", `${TRAINER}\n`),
      train,
      write("src/train.js", TRAINER),
      call("submit"),
    ],
    [train, call("read_file", { path: "code/src/lengths.js" }), call("submit")],
  ];
}

test("a table of 50,000 entries is trained afresh, a copy is blocked, and standard and approved ones pass", async () => {
  const place = sets("units", { tables });
  const room = await dropInTask({
    workflow: 4,
    withCases: false,
    original,
    script: {
      decompose(files) {
        place(files);
        const echo = sets("units", { tables: [{ ...tables[0], purpose: "As WORD_WEIGHTS." }, ...tables.slice(1)] });
        const look = [
          call("read_file", { path: "source/lib/tally-engine.js" }),
          call("search", { pattern: String(WEIGHTS[25_000]), path: "source" }),
        ];
        return [look, ...tries(sets("units", { tables: tables.slice(1) }), echo)(files)];
      },
      implement,
    },
  });
  const texts = (id, tool) => room.results(id, tool).map(({ text }) => text);

  expect(await room.run()).toMatchObject({
    id: "preflight-invalid",
    next_command: expect.stringContaining("--data"),
    message: expect.stringContaining("lengths: How long"),
  });
  expect(room.sessions()).toEqual(["decompose.1"]);
  expect(room.read("contaminated/source-index.json").aggregate_metrics.lines).toBeLessThan(50);
  expect(texts("decompose.1", "read_file")[0]).toMatch(/a list of 50,000 numbers.*\n5026\t;\n5027\tconst CHECK/);
  expect(texts("decompose.1", "search")).toEqual(["No line matches."]);
  expect(texts("decompose.1", "submit").join()).toMatch(/Give an origin to lib\/tally-engine.js:25.*echoes/s);

  const data = writeTree(join(room.home, "texts"), {
    "prose.txt": "A heron stood in the shallows until dusk.",
    "found.csv": WEIGHTS.slice(900, 1200).join("\n"),
  });
  await amendTask(room.task, { data: [data] }, async () => {});
  expect((await room.run()).message).toMatch(/found.csv" holds the original's table at lib\/tally-engine.js:25/);
  rmSync(join(data, "found.csv"));
  expect(await room.run()).toMatchObject({ id: "approval-needed", message: expect.stringContaining("stored-ids") });
  await room.approve("Stored files must load.");

  expect((await room.run()).id).toBe("contamination-suspected");
  const [{ matches }] = incidentsOf(room.task);
  expect(matches).toMatchObject([{ path: "src/lengths.bin", kind: "table", length: 50_000 }]);
  await room.reject("Train it.");
  expect((await room.run()).id).toBe("coverage-complete");

  const builder = `implement.${COUNTING}.2`;
  expect(room.brief(builder)).toContain("lengths (trained): How long the words of ordinary text are.");
  expect(texts(builder, "submit").join()).toMatch(/for the table lengths.*src\/train.js, has changed/s);
  expect(texts(builder, "generate").join()).toMatch(/Only an exact table.*no regular file/s);
  expect(texts(builder, "read_file")[0]).toContain("The rest is not shown.");
  const code = readTree(room.task.roots.implementation);
  expect(code["src/train.js"]).toBe(TRAINER);
  expect(code["src/lengths.js"].split("\n")).toHaveLength(2402);
  expect([code["src/crc.json"], code["src/ids.json"]].map((text) => JSON.parse(text))).toEqual([CRC, LEGACY]);
  expect(room.sentToDenied()).not.toMatch(/WORD_WEIGHTS|CHECK_TABLE|OLD_CODES/);
  const sessions = Object.values(readTree(join(room.task.roots.contaminated, "sessions"))).join();
  for (const values of [WEIGHTS, LEGACY]) expect(sessions).not.toMatch(new RegExp(values.slice(40, 43).join("\\D+")));
  expect(renderReport(room.task)).toMatch(
    /Trained afresh.*made by src\/train.js.*Stored files must load.*passed because.*src\/crc.json.*src\/ids.json/s,
  );

  const recording = join(room.home, "recording");
  await exportRecording(room.task, recording);
  expect(Object.values(readTree(recording)).join()).not.toMatch(new RegExp(`${CRC[9]}|${LEGACY[8]}\\D+${LEGACY[9]}`));
  const replay = createReplayTask(recording, { base: join(room.home, "again"), sources: [room.source], data: [data] });
  expect((await runTask(replay, { mode: "unattended", machine })).id).toBe("coverage-complete");
  expect(readFileSync(join(replay.roots.implementation, "src/lengths.js"), "utf8")).toBe(code["src/lengths.js"]);
}, 300_000);
