import { appendFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { amendTask } from "../../src/admin/amend.js";
import { refocusTask } from "../../src/admin/refocus.js";
import { seatCall } from "../../src/runner/outside-seat.js";
import { runTask } from "../../src/runner/run.js";
import { REFS } from "../../src/task/layout.js";
import { loadTask } from "../../src/task/task.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { blocks, COUNTING, FOUNDATION, readTree, scriptedTask } from "../support/scripted.js";

const UNPOLISHED = { pipeline: { polish: false } };
const agree = async () => {};
const amend = (room, request = {}) => amendTask(room.task, request, agree);
const stepsAfter = (room, count) =>
  room
    .sessions()
    .slice(count)
    .map((id) => id.replace(/\.\d+$/, ""));

function editJson({ task }, ref, edit) {
  const value = JSON.parse(readFileSync(task.store.pathOf(ref), "utf8"));
  edit(value);
  writeFileSync(task.store.pathOf(ref), JSON.stringify(value));
}

describe("amend", () => {
  test("an edited goal stops the run until it is confirmed, and its requirement is specified and planned before any code", async () => {
    const room = await scriptedTask({ units: [FOUNDATION, COUNTING], config: UNPOLISHED });
    await room.run();
    const before = room.sessions().length;
    editJson(room, REFS.goal, (goal) => goal.feature_policy.add_features.push("Count hyphenated words once."));
    expect((await room.run()).id).toBe("preflight-invalid");

    const flags = ["amend", "--task", room.task.dir, "--unit", COUNTING, "--reason", "Asked for.", "--json"];
    const unconfirmed = await cleanroom(flags);
    expect([unconfirmed.exitCode, unconfirmed.json.error.code]).toEqual([2, "CONFIRMATION_NEEDED"]);
    expect(unconfirmed.stderr).toContain('goal.feature_policy.add_features: [] -> ["Count hyphenated words once."]');
    expect((await cleanroom([...flags, "--yes"])).json.units.map(({ status }) => status)).toEqual([
      "complete",
      "in-progress",
    ]);

    expect((await room.run()).id).toBe("coverage-complete");
    expect(stepsAfter(room, before)).toEqual([
      "decompose",
      ...["analyse", "sanitize", "plan", "implement", "verify"].map((step) => `${step}.${COUNTING}`),
    ]);
    expect(room.read(REFS.context).goal_contract.feature_policy.add_features).toEqual(["Count hyphenated words once."]);
    expect(room.events("task.amended")).toMatchObject([{ reason: "Asked for." }]);
  });

  test("a new model or budget winds nothing back, and no seat is served before the gate has seen the change", async () => {
    const room = await scriptedTask({ model: "external", config: UNPOLISHED });
    const { token } = await room.run();
    const { consequences } = await amend(room, { maxCostUsd: 5, maxIterations: 3 });
    expect(consequences).toEqual(["No work is done again."]);
    await expect(seatCall(room.task, token, "list_files", "{}")).rejects.toMatchObject({ code: "SEAT_UNAVAILABLE" });
    expect((await room.run()).token).toBe(token);

    await amend(room, { model: "compatible:scripted", baseUrl: room.server.url, success: "Keep splitIntoChunks." });
    expect((await room.run()).id).toBe("leakage-scan-failed");
    await amend(room, { success: "Callers get the same results." });
    expect((await room.run()).id).toBe("coverage-complete");
    expect(room.read(REFS.manifest).controller_policy.max_iterations).toBe(3);
    expect(room.sentToDenied()).not.toContain("splitIntoChunks");
  });

  test("a changed source is indexed again, with each unit's refs carried over by path", async () => {
    const room = await scriptedTask({ config: UNPOLISHED });
    await room.run();
    const before = room.sessions().length;
    appendFileSync(join(room.source, "lib/tally-engine.js"), "exports.more = 1;\n");
    writeTree(room.source, { "a-first.js": "exports.first = 1;\n" });
    expect((await room.run()).id).toBe("scope-change");

    expect((await amend(room)).changes).toEqual(["source files: a-first.js, lib/tally-engine.js"]);
    const { files } = room.read(REFS.index);
    const paths = room
      .read(REFS.manifest)
      .units[0].source_index_refs.map((ref) => files.find(({ file_id }) => ref.endsWith(file_id)).path);
    expect(paths).toEqual(["README.md", "lib/tally-engine.js", "package.json", "test/tally-engine.test.js"]);
    expect((await room.run()).id).toBe("coverage-complete");
    expect(stepsAfter(room, before).slice(0, 2)).toEqual(["decompose", `analyse.${FOUNDATION}`]);
  });

  test("a new rule has the unit in progress planned again", async () => {
    const room = await scriptedTask({
      config: UNPOLISHED,
      script: { [`implement.${FOUNDATION}.1`]: blocks("unit-blocked") },
    });
    await room.run();
    const before = room.sessions().length;
    await amend(room, { config: { user_rules: { clean_safe: ["Use short names."] } } });
    expect((await room.run()).id).toBe("coverage-complete");
    expect(stepsAfter(room, before).slice(0, 3)).toEqual(
      ["sanitize", "plan", "implement"].map((step) => `${step}.${FOUNDATION}`),
    );
    expect(room.brief(`implement.${FOUNDATION}.2`)).toContain("Use short names.");
  });

  test.for([
    [
      "FILE_INVALID",
      /init-config.json:\d+:\d+.*did you mean "pipeline"/s,
      (config) => Object.assign(config, { pipelin: {} }),
    ],
    ["ROOTS_ARE_FIXED", /clean_root/, (config) => Object.assign(config.root_preferences, { clean_root: "elsewhere" })],
    ["BAD_ROOTS", /overlap/, (config) => Object.assign(config.root_preferences, { source_roots: ["implementation"] })],
  ])("%s changes nothing", async ([code, message, edit]) => {
    const room = await scriptedTask();
    editJson(room, REFS.config, edit);
    const before = readTree(room.task.dir);
    await expect(amend(room)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
    expect(readTree(room.task.dir)).toEqual(before);
  });
});

describe("refocus", () => {
  test("restores what was edited or removed, and keeps the edits and the strays in the quarantine", async () => {
    const room = await scriptedTask({ config: UNPOLISHED });
    await room.run();
    const { store, roots } = room.task;
    const spec = room.read(REFS.coverage).source_units[0].spec_ref;
    const published = readTree(roots.clean);
    writeFileSync(store.pathOf(spec), "mine");
    writeFileSync(join(roots.clean, "notes.txt"), "stray");
    rmSync(store.pathOf(REFS.progress));
    expect((await room.run()).id).toBe("schema-validation-failed");

    const { json } = await cleanroom(["refocus", "--dry-run", "--task", room.task.dir, "--json"]);
    expect(json.refocus).toMatchObject({
      changed_artifacts: [REFS.progress, spec],
      unlisted_files: ["clean/notes.txt"],
    });
    expect(readFileSync(store.pathOf(spec), "utf8")).toBe("mine");

    expect((await refocusTask(room.task, false)).next_step).toBe("coverage-complete");
    expect(readTree(roots.clean)).toEqual(published);
    expect(Object.values(readTree(roots.quarantine)).sort()).toEqual(["mine", "stray"]);
    expect((await room.run()).id).toBe("coverage-complete");
    expect((await refocusTask(room.task, false)).actions).toEqual([]);
  });

  test("has a covered unit verified again after its code was edited by hand", async () => {
    const room = await scriptedTask({ config: UNPOLISHED });
    await room.run();
    const before = room.sessions().length;
    appendFileSync(join(room.task.roots.implementation, "checks/foundation.js"), "// Mine.\n");
    expect(await room.run()).toMatchObject({
      id: "approval-needed",
      message: expect.stringContaining("checks/foundation.js"),
    });

    expect(await refocusTask(room.task, false)).toMatchObject({
      outside_scope: ["checks/foundation.js was edited by hand."],
      actions: [`Have ${FOUNDATION} verified again.`],
    });
    room.git("-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qam", "Mine");
    await room.run();
    await room.approve();
    room.script.implement = (files) => void delete files["code/checks/foundation.js"];
    expect((await room.run()).id).toBe("coverage-complete");
    expect(stepsAfter(room, before)).toEqual(
      ["sanitize", "implement", "verify"].map((step) => `${step}.${FOUNDATION}`),
    );
    expect(room.git("show", "HEAD:checks/foundation.js")).toContain("// Mine.");
  });
});

describe("start-over", () => {
  test("needs confirming, deletes nothing, keeps the answers, and leaves no unfinished work in a shared destination", async () => {
    const implementation = join(tempFolder(), "app");
    const room = await scriptedTask({
      implementation,
      license: "Apache-2.0",
      units: [COUNTING],
      config: UNPOLISHED,
      script: { verify: blocks("unit-blocked") },
    });
    await room.run();
    const kept = Object.keys(readTree(room.task.dir));
    const flags = ["start-over", "--task", room.task.dir, "--reason", "contamination", "--json"];
    expect((await cleanroom(flags)).json.error.remedy).toContain("--yes");

    const { json } = await cleanroom([...flags, "--yes"]);
    const successor = loadTask(json.task_dir);
    expect(successor.store.read(REFS.manifest)).toMatchObject({
      units: [],
      authorization: { scope_statement: "We own this code." },
      run_state: { generation: 2, previous_generation_ref: room.task.id, restart_reason: "contamination" },
    });
    expect(successor.store.read(REFS.goal).license_policy.destination_license).toBe("Apache-2.0");
    expect(Object.keys(readTree(room.task.dir))).toEqual(
      expect.arrayContaining([...kept, `lanes/${COUNTING}/code/src/counting.js`]),
    );
    expect(Object.keys(readTree(implementation)).filter((path) => !path.startsWith(".git/"))).toEqual([]);
    await expect(room.run()).rejects.toMatchObject({ code: "TASK_ARCHIVED" });

    room.script = {};
    expect((await runTask(successor, { mode: "unattended" })).id).toBe("coverage-complete");
  });

  test("works on a task whose journal is broken", async () => {
    const room = await scriptedTask();
    writeFileSync(join(room.task.roots.contaminated, "journal.jsonl"), "{}\n");
    expect((await cleanroom(["resume", "--task", room.task.dir])).exitCode).toBe(4);
    const { json } = await cleanroom(["start-over", "--yes", "--task", room.task.dir, "--json"]);
    const listed = await cleanroom(["list", "--base", join(room.home, "tasks"), "--json"]);
    expect(listed.json.map(({ archived_for }) => archived_for)).toEqual([json.task_id, null]);
  });
});

test("a run of chosen units that ends on an edit by hand is not widened to the others", async () => {
  const room = await scriptedTask({ units: [FOUNDATION, COUNTING], config: UNPOLISHED });
  await room.run({ maxIterations: 1 });
  const before = room.sessions();
  writeTree(room.task.roots.implementation, { "mine.txt": "Mine.\n" });
  expect((await room.run({ units: [FOUNDATION] })).id).toBe("approval-needed");
  await room.approve();
  expect((await room.run()).id).toBe("spec-slice-complete");
  expect(room.sessions()).toEqual(before);
});
