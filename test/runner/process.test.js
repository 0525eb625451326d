import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { REFS, specRef } from "../../src/task/layout.js";
import { blocks, COUNTING, call, FOUNDATION, handIn, scriptedTask } from "../support/scripted.js";

const POLISHED = { pipeline: { polish: true } };
const briefOf = (room, id) => room.read(`contaminated/sessions/${id}/role-session-brief.json`);

test("the manifest, each brief and each handoff record what the process asks of them", async ({ onTestFinished }) => {
  vi.stubEnv("CLEAN_ROOM_ALLOWED_READ_ROOTS", "/inherited");
  onTestFinished(() => vi.unstubAllEnvs());
  const room = await scriptedTask({ units: [COUNTING], config: POLISHED });
  await room.run();
  const { store, roots } = room.task;
  const hashOf = (ref) => sha256(readFileSync(store.pathOf(ref)));

  expect(room.read(REFS.manifest)).toMatchObject({
    authorization: { requester: "The maintainer", scope_statement: "We own this code." },
    preflight_goal_sha256: hashOf(REFS.goal),
    initialization_snapshot: room.read(REFS.config),
    run_state: { generation: 1 },
    role_pipeline: expect.arrayContaining(["contaminated-handoff-sanitizer"]),
    handoff_sequence: expect.arrayContaining([expect.objectContaining({ next: null })]),
  });

  for (const { session_id, role, wall, brief_sha256 } of room.events("session.started")) {
    const ref = `contaminated/sessions/${session_id}/role-session-brief.json`;
    expect(brief_sha256).toBe(hashOf(ref));
    expect(wall).toEqual({
      CLEAN_ROOM_ROLE: role,
      CLEAN_ROOM_SOURCE_ROOTS: room.source,
      CLEAN_ROOM_CONTAMINATED_ARTIFACT_ROOTS: roots.contaminated,
      CLEAN_ROOM_CLEAN_ROOTS: roots.clean,
      CLEAN_ROOM_IMPLEMENTATION_ROOTS: roots.implementation,
      CLEAN_ROOM_SCHEMA_DIR: expect.stringMatching(/schemas$/),
      CLEAN_ROOM_ALLOWED_READ_ROOTS: "",
      CLEAN_ROOM_SESSION_BRIEF_PATH: store.pathOf(ref),
      CLEAN_ROOM_ROLE_SESSION_ID: session_id,
      CLEAN_ROOM_FRESH_CONTEXT_REQUIRED: "1",
    });
  }
  expect(room.sentToDenied()).not.toContain("CLEAN_ROOM_");
  const sanitizer = briefOf(room, `sanitize.${COUNTING}.1`);
  expect(sanitizer.forbidden_inputs).toEqual(expect.arrayContaining(["source/", "ledgers/", "code/"]));
  expect(sanitizer.allowed_artifacts.map(({ path }) => path.split("/")[0])).toEqual(
    sanitizer.allowed_artifacts.map(() => "draft"),
  );

  const { artifacts, leakage_review } = room.read("clean/handoffs/handoff-counting-001/handoff-package.json");
  expect(artifacts.map(({ artifact_type }) => artifact_type)).toEqual([
    "clean-run-context",
    "behavior-spec",
    "coverage-ledger-summary",
  ]);
  for (const { path, sha256: listed } of artifacts) expect(listed).toBe(hashOf(`clean/${path}`));
  expect(leakage_review).toMatchObject({ status: "passed", reviewer_role: "contaminated-handoff-sanitizer" });
  expect(room.read(specRef(COUNTING, 1)).leakage_review).toEqual(leakage_review);
});

test("a clean role that notices source material stops the run, and its incident holds no detail on the clean side", async () => {
  const room = await scriptedTask({
    script: { implement: blocks("contamination-suspected", "The spec holds a zebra.") },
  });
  expect((await room.run()).id).toBe("contamination-suspected");
  const [{ incident_id, cause }] = room.events("incident.opened");
  const incident = room.read(`clean/incidents/${incident_id}/contamination-incident.json`);
  expect([cause, incident.reported_by_role]).toEqual(["role-report", "clean-qa-editor"]);
  expect(JSON.stringify(incident)).not.toContain("zebra");
});

test("nothing is committed over a spec that changed during the run", async () => {
  const room = await scriptedTask({ units: [COUNTING] });
  room.script.verify = () => appendFileSync(room.task.store.pathOf(specRef(COUNTING, 1)), " ");
  expect((await room.run()).id).toBe("schema-validation-failed");
  expect(room.events("code.committed")).toEqual([]);
});

test("a manifest without its goal ref or handoff sequence is not run", async () => {
  const room = await scriptedTask();
  const { preflight_goal_ref: _ref, handoff_sequence: _sequence, ...rest } = room.read(REFS.manifest);
  writeFileSync(room.task.store.pathOf(REFS.manifest), JSON.stringify(rest));
  expect([(await room.run()).id, room.sessions()]).toEqual(["schema-validation-failed", []]);
});

test("only the polish reviewer may write AGENTS.md outside the plan", async () => {
  const writesNotes = (files) => [
    [call("write_file", { path: "code/AGENTS.md", content: "Run the checks.\n" })],
    handIn(files),
  ];
  const room = await scriptedTask({ config: POLISHED, script: { implement: writesNotes, polish: writesNotes } });
  await room.run();
  const outcomeOf = (id) => room.results(id)[0].outcome;
  expect([outcomeOf(`implement.${FOUNDATION}.1`), outcomeOf("polish.1")]).toEqual(["denied", "ok"]);
  expect(room.git("ls-files")).toContain("AGENTS.md");
});
