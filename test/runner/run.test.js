import { expect, test } from "vitest";
import { previewRun } from "../../src/runner/preview.js";
import { isRendering, REFS } from "../../src/task/layout.js";
import { loadTask } from "../../src/task/task.js";
import { summarize } from "../../src/views/summary.js";
import { COUNTING, FOUNDATION, INITIALS, ORIGINAL, readTree, scriptedTask, unitDraft } from "../support/scripted.js";

const STEPS = ["analyse", "sanitize", "plan", "implement"];
const PRIVATE = /tally-engine|splitIntoChunks|GAP_BETWEEN_WORDS|keptChunks|phantom|source-index/;
const addsIgnore = (files) => void Object.assign(files, { "code/.gitignore": "*.log\n" });
const statuses = ({ task }) => summarize(task).units.map(({ unit_id, status }) => `${unit_id} ${status}`);

test("an unattended run builds the foundation first, commits each iteration and the polish, and leaves sound records", async () => {
  const room = await scriptedTask({
    units: [COUNTING, FOUNDATION],
    config: {
      pipeline: { polish: true },
      user_rules: { clean_safe: ["Prefer short files."], contaminated_only: ["Ignore the zebra branch."] },
    },
    script: { polish: addsIgnore },
  });
  const stop = await room.run();
  expect(stop).toEqual({ id: "coverage-complete", message: "Coverage is complete: 2 units.", next_command: null });
  expect(room.sessions()).toEqual([
    "decompose.1",
    ...[FOUNDATION, COUNTING].flatMap((unit) => STEPS.map((step) => `${step}.${unit}.1`)),
    `verify.${COUNTING}.1`,
    "polish.1",
  ]);

  const commits = room.git("rev-list", "--reverse", "HEAD").split("\n");
  expect(commits.map((commit) => room.git("show", "--name-only", "--format=%s", commit).split(/\n+/))).toEqual([
    [`Build ${FOUNDATION}`, "checks/foundation.js", "package.json"],
    [`Build ${COUNTING}`, "checks/counting.js", "src/counting.js"],
    ["Add the last touches", ".gitignore"],
  ]);
  expect(room.git("status", "--porcelain")).toBe("");
  expect(room.read("clean/iterations/polish/polish-report.json").git).toEqual({
    commit_status: "committed",
    include_paths: [".gitignore"],
    commit_hash: commits[2],
  });

  const { store, roots, id } = loadTask(room.task.dir);
  expect([...store.journal.entries()].at(-1)).toMatchObject({ type: "run.stopped", stop: "coverage-complete" });
  for (const ref of store.inventory.keys()) if (!isRendering(ref)) store.read(ref);
  const clean = readTree(roots.clean);
  expect(Object.keys(clean).map((path) => `clean/${path}`)).toEqual(
    [...store.inventory.keys()].filter((ref) => ref.startsWith("clean/")).sort(),
  );
  for (const text of [JSON.stringify(clean), room.sentToDenied()]) {
    expect(text).toContain("Prefer short files.");
    expect(text).not.toContain(room.home);
    expect(text).not.toContain("zebra");
  }
  expect(JSON.stringify(clean)).not.toMatch(PRIVATE);
  expect(room.sentToDenied()).not.toMatch(PRIVATE);
  expect(readTree(room.source)).toEqual(ORIGINAL);
  expect(readTree(roots.quarantine)).toEqual({});

  expect(store.read(REFS.result)).toEqual({
    task_id: id,
    result: "spec-slice-complete",
    spec_slice_ref: COUNTING,
    coverage_state: "complete",
    terminal_report_ref: "clean/iterations/unit-counting.1/implementation-report.json",
    qc_report_ref: "clean/iterations/unit-counting.1/qc-report.json",
    polish_report_ref: "clean/iterations/polish/polish-report.json",
    abstract_delta_tickets: [],
    returned_at: expect.any(String),
    goal_sha256: store.read(REFS.manifest).preflight_goal_sha256,
    tree_sha256: expect.stringMatching(/^[0-9a-f]{64}$/),
    not_checked_since: [],
  });
  expect(store.read(REFS.status)).toMatchObject({
    coverage_state: "complete",
    implementation_state: "complete",
    qc_state: "passed",
    blockers: [],
    next_safe_action: null,
    stop,
  });
  expect(store.read(REFS.coverage).source_units[0]).toMatchObject({
    assurance: "self-tested",
    commits: [commits[1]],
    public_surface_coverage: [
      { ref: "public_surface:spec-counting:function:countWords", status: "covered", scenario_refs: ["s1"] },
    ],
  });

  const requests = room.server.requests.length;
  expect(await room.run()).toEqual(stop);
  expect(room.server.requests).toHaveLength(requests);
});

test("with polish off, the controller writes the commit message", async () => {
  const room = await scriptedTask({ config: { pipeline: { polish: false } } });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.sessions().filter((id) => id.startsWith("polish"))).toEqual([]);
  expect(room.git("log", "--format=%B")).toBe(
    `Build ${FOUNDATION}\n\nProvide the foundation part.\n\nCleanroom-Task: ${room.task.id}\nCleanroom-Unit: ${FOUNDATION}`,
  );
  expect(room.read(REFS.result).polish_report_ref).toBe(null);
});

test("with commits off, the code stays in the work tree", async () => {
  const room = await scriptedTask({
    units: [FOUNDATION, COUNTING],
    config: { pipeline: { commit: false, polish: true } },
    script: { polish: addsIgnore },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.git("rev-list", "--all")).toBe("");
  expect(room.git("status", "--porcelain")).toBe("?? .gitignore\n?? checks/\n?? package.json\n?? src/");
  expect(room.read("clean/iterations/polish/polish-report.json").git).toEqual({
    commit_status: "not-needed",
    include_paths: [".gitignore"],
    commit_hash: null,
  });
});

test("--unit builds that unit and what it depends on, and no other", async () => {
  const units = [FOUNDATION, COUNTING, "unit-spare"].map(unitDraft);
  units.push({ ...unitDraft(INITIALS), depends_on: [COUNTING] });
  const room = await scriptedTask({
    config: { pipeline: { polish: false, commit: false } },
    script: { decompose: (files) => void Object.assign(files["out/units.json"], { units }) },
  });
  await expect(room.run({ units: [INITIALS] })).rejects.toMatchObject({ code: "UNKNOWN_UNIT" });
  await room.run({ mode: "attended" });
  expect(await room.run({ units: [INITIALS] })).toEqual({
    id: "spec-slice-complete",
    message: "The chosen units are covered. Still to do: unit-spare.",
    next_command: `cleanroom resume --task ${room.task.dir}`,
  });
  expect(statuses(room)).toEqual([
    `${FOUNDATION} complete`,
    `${COUNTING} complete`,
    "unit-spare pending",
    `${INITIALS} complete`,
  ]);
  expect((await previewRun(room.task, {})).next).toBe("analyse unit-spare");
});

test("a dry run says what would happen, changes nothing and calls no model", async () => {
  const room = await scriptedTask();
  const look = async () => {
    const before = [readTree(room.home), room.server.requests.length];
    const { next, steps, stop } = await previewRun(room.task, { mode: "unattended" });
    expect([readTree(room.home), room.server.requests.length]).toEqual(before);
    return { next, steps: steps.join(" "), stop };
  };
  expect(await look()).toEqual({ next: "survey", steps: "survey decompose", stop: null });
  await room.run({ mode: "attended" });
  expect(await look()).toEqual({
    next: `analyse ${FOUNDATION}`,
    steps: "analyse sanitize hand-off branch plan check-paths implement screen weigh verify merge commit settle",
    stop: null,
  });
});
