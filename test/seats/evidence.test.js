import { appendFileSync, chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amendTask } from "../../src/admin/amend.js";
import { seatBrief, seatCall } from "../../src/runner/outside-seat.js";
import { sha256 } from "../../src/support/hash.js";
import { REFS } from "../../src/task/layout.js";
import { blocks, call, handIn, ORIGINAL, readTree, scriptedTask, sets, tries, unitDraft } from "../support/scripted.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const PICTURE = Buffer.from(PNG, "base64");
const PATH = "source/02-tally-board.png";
const ANSWERS = { purpose: "Counting.", missing_screens: "None.", journey: "Type, then read.", must_match: "Nothing." };
const SCREENSHOTS = {
  original: { "02-tally-board.png": PICTURE, "notes.txt": "Not a screenshot." },
  evidence: "screenshots",
  screenshotAnswers: ANSWERS,
  cases: false,
};

const split = (ref, ...ids) =>
  sets("units", { units: ["unit-foundation", ...ids].map((id) => ({ ...unitDraft(id), source_index_refs: [ref] })) });

test("a task is built from screenshots, and nothing of them crosses the wall", async () => {
  const room = await scriptedTask({
    ...SCREENSHOTS,
    script: {
      decompose(files) {
        split("visual-index:batch-0001")(files);
        return tries(split("visual-index:image-000001", "unit-tally-board"), split("source-index:batch-0001"))(files);
      },
      analyse(files) {
        files["out/analysis.json"].evidence[0].evidence_location_ref = PATH;
        const looks = [call("view_image", { path: PATH }), call("read_file", { path: "source/notes.txt" })];
        return [looks, ...tries(sets("spec-draft", { summary: "It is as 02-tally-board.png shows." }))(files)];
      },
      sanitize: (files) => [[call("view_image", { path: PATH })], handIn(files)],
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");

  const analyst = "analyse.unit-foundation.1";
  const texts = (id, tool) => room.results(id, tool).map(({ text }) => text);
  expect(texts("decompose.1", "submit").join()).toMatch(/It echoes.*looks like visual-index:batch-0001/s);
  expect(texts(analyst, "submit")[0]).toContain("names a path of the original");
  expect(texts(analyst, "read_file")[0]).toContain("There is no file");
  expect(room.brief(analyst)).toContain("Do not transcribe.");
  expect(room.results("sanitize.unit-foundation.1", "view_image")[0].outcome).toBe("denied");
  expect(room.read(REFS.evidence).entries[0].source_hash).toBe(sha256(PICTURE));
  expect(JSON.stringify(room.server.requests)).toContain(PNG);
  expect(JSON.stringify(readTree(room.task.roots.contaminated))).not.toContain(PNG);

  // The one mention is the script's own call, which the wall refused.
  const sent = room.sentToDenied().replaceAll(JSON.stringify(JSON.stringify({ path: PATH })), "");
  const crossed = JSON.stringify([sent, readTree(room.task.roots.clean), readTree(room.task.roots.implementation)]);
  for (const trace of [PNG, sha256(PICTURE), "tally-board"]) expect(crossed).not.toContain(trace);

  writeFileSync(join(room.source, "more.png"), PICTURE);
  expect((await room.run()).id).toBe("scope-change");
});

test("no work begins before the questions are answered, and an outside seat gets the picture", async () => {
  const { journey, ...screenshotAnswers } = ANSWERS;
  const room = await scriptedTask({ ...SCREENSHOTS, screenshotAnswers, model: "external" });
  expect((await room.run()).id).toBe("preflight-invalid");
  await amendTask(room.task, { screenshotAnswers: { journey } }, async () => {});
  await room.run();

  const { token } = room.read(REFS.progress).session;
  const view = (file) => seatCall(room.task, token, "view_image", JSON.stringify({ path: PATH }), { saveTo: file });
  expect((await seatBrief(room.task, token)).text).toContain("--save");
  expect(await view()).toEqual({
    text: `${PATH}, 1 by 1 pixels.`,
    outcome: "ok",
    ended: false,
    image: { media_type: "image/png", base64: PNG },
  });
  await view(join(room.home, "seen.png"));
  expect(readFileSync(join(room.home, "seen.png"))).toEqual(PICTURE);
  await expect(view(join(room.home, "seen.png"))).rejects.toThrow("it exists");
  await expect(view(join(room.task.roots.implementation, "seen.png"))).rejects.toThrow("belongs to the task");
});

test("no role opens a black box, whose text the leak check still knows", async () => {
  const looks = [call("read_file", { path: "source/lib/tally-engine.js" }), call("list_files", { path: "source" })];
  const room = await scriptedTask({
    evidence: "black-box",
    originalCommand: "node ./lib/tally-engine.js",
    cases: false,
    script: {
      decompose: (files) => split("black-box:program")(files) ?? [looks, handIn(files)],
      analyse(files) {
        sets("spec-draft", { summary: "It uses splitIntoChunks." })(files);
        return [looks, handIn(files)];
      },
    },
  });
  await room.run({ maxIterations: 1 });
  for (const id of ["decompose.1", "analyse.unit-foundation.1"]) {
    expect(room.results(id).slice(0, 2)).toEqual([
      { outcome: "error", text: expect.stringContaining("There is no file") },
      { outcome: "ok", text: "No files." },
    ]);
    expect(room.brief(id)).toContain("source/ (empty)");
  }
  const [{ text }] = room.results("analyse.unit-foundation.1", "submit");
  expect(text).toMatch(/"splitIntoChunks" holds a name that is private.*runtime-observation/s);
  expect(JSON.stringify(room.server.requests)).not.toContain(ORIGINAL["lib/tally-engine.js"].slice(3, 40));
});

test("a black box may be one binary, and a change to it stops the run", async () => {
  const room = await scriptedTask({
    original: { prog: readFileSync("/usr/bin/true") },
    evidence: "black-box",
    originalCommand: `./prog --name "two words"`,
    cases: false,
    script: { decompose: blocks("unit-blocked") },
  });
  chmodSync(join(room.source, "prog"), 0o755);
  await room.run();
  expect(room.read(REFS.config).original.command).toEqual(["./prog", "--name", "two words"]);
  expect(room.sessions()).toContain("decompose.1");
  appendFileSync(join(room.source, "prog"), Buffer.of(0));
  expect((await room.run()).id).toBe("scope-change");
});
