import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RoleId } from "../../src/artifacts/common.js";
import { findSeat, seatBrief, seatCall } from "../../src/runner/outside-seat.js";
import { loadRole, parseRole } from "../../src/seats/roles.js";
import { packagePath } from "../../src/support/paths.js";
import { REFS } from "../../src/task/layout.js";
import {
  COUNTING,
  call,
  FOUNDATION,
  handIn,
  insists,
  readTree,
  scriptedTask,
  ticket,
  turnsFor,
} from "../support/scripted.js";

const outcomes = (room, step) =>
  room.events("session.ended").flatMap((e) => (e.session_id.startsWith(step) ? e.outcome : []));

test("an implementer that keeps claiming a false success gets nothing reported or committed", async () => {
  const lies = insists((files) => Object.assign(files, { "code/package.json": '{"type": "module", "name": "other"}' }));
  const room = await scriptedTask({ script: { implement: lies } });
  const stop = await room.run();
  expect(stop.message).toContain("You report success, but the controller's own run on a fresh copy fails.");
  expect(outcomes(room, "implement")).toEqual(["rejected", "rejected", "rejected"]);
  expect(room.read(REFS.status)).toMatchObject({ implementation_state: "not-started", coverage_state: "partial" });
  expect(room.git("rev-list", "--all")).toBe("");
});

test("a polish reviewer that breaks the code cannot pass it", async () => {
  const id = `polish.${FOUNDATION}.1`;
  const failed = { final_status: "failed", commit_message: "None", abstract_delta_tickets: [ticket("test-gap")] };
  const room = await scriptedTask({
    config: { pipeline: { polish: "each-unit" } },
    script: {
      [id]: (files) => [handIn({ ...files, "code/package.json": "{}" }), handIn({ "out/polish-draft.json": failed })],
    },
  });
  await room.run({ maxIterations: 1 });
  expect(room.results(id, "submit").map(({ outcome }) => outcome)).toEqual(["error", "ok"]);
  expect(room.events("iteration.ended")[0].gaps[0]).toBe("The verification tests fails.");
  expect(room.git("rev-list", "--all")).toBe("");
  expect((await room.run()).id).toBe("coverage-complete");
});

test.each([
  ["never submitted", { text: "All done!" }, 4],
  ["kept repeating one call", [call("list_files")], 6],
])("a model that %s gets three sessions, and then a person is asked", async (why, turn, turns) => {
  const room = await scriptedTask({ script: { decompose: () => Array(20).fill(turn) } });
  expect(await room.run()).toMatchObject({
    id: "unit-blocked",
    message: `The manager ${why}, in the last of 3 failed sessions.`,
  });
  expect(room.server.requests).toHaveLength(3 * turns);
  expect(room.brief("decompose.2")).toContain(`An earlier session ${why}.`);
  expect(room.read(REFS.manifest).units).toEqual([]);

  room.script = {};
  await room.approve("Use one unit.");
  expect((await room.run({ mode: "attended" })).id).toBe("approval-needed");
  expect(room.brief("decompose.4")).toContain("A person says: Use one unit.");
});

test("each role is denied the files and tools that are not its own", async () => {
  const room = await scriptedTask({ units: [COUNTING] });
  const read = (path) => call("read_file", { path });
  const write = (path) => call("write_file", { path, content: "x" });
  const source = [
    read("source/lib/tally-engine.js"),
    read(join(room.source, "README.md")),
    read("out/../transcript.jsonl"),
    read("ledgers/goal.json"),
    call("search", { pattern: "a", path: "source" }),
  ];
  const builder = [...source, read("code/.git/HEAD"), write("code/.git/config"), write("spec/clean-run-context.json")];
  const forbidden = {
    decompose: [write("source/README.md"), read("spec/clean-run-context.json"), call("run_check")],
    analyse: [write("source/new.js"), read("code/package.json"), write("spec/specs/a.json"), call("bash")],
    sanitize: [...source, read("spec/clean-run-context.json"), write("draft/spec-draft.json")],
    plan: [...source, write("code/src/a.js"), call("run_check"), read("draft/spec-draft.json")],
    implement: [...builder, call("bash", { command: "ls" })],
    polish: builder,
    verify: [write("code/src/a.js"), call("delete_file", { path: "code/package.json" }), call("run_check")],
  };
  for (const [step, calls] of Object.entries(forbidden)) room.script[step] = (files) => [calls, handIn(files)];
  const before = readTree(room.source);

  expect((await room.run()).id).toBe("coverage-complete");
  expect(new Set(room.sessions().map((id) => id.split(".")[0]))).toEqual(new Set(Object.keys(forbidden)));
  for (const id of room.sessions()) {
    const { length } = forbidden[id.split(".")[0]];
    const results = room.results(id).slice(0, length);
    expect([id, ...results.map(({ outcome }) => outcome)]).toEqual([id, ...Array(length).fill("denied")]);
    expect(JSON.stringify(results)).not.toContain(room.home);
  }
  expect(readTree(room.source)).toEqual(before);
  expect(room.git("ls-files", "--cached", "--others")).toBe("checks/counting.js\nsrc/counting.js");
});

test("outside seats finish a task, and a token opens only its own session, until that submits", async () => {
  const room = await scriptedTask({ model: "external" });
  const spent = ["seat-made-up"];
  const refused = { code: "BAD_TOKEN", exit: 4 };
  let stop = await room.run();
  for (; stop.id === "seat-waiting"; stop = await room.run()) {
    const { token } = stop;
    await expect(seatCall(room.task, spent.at(-1), "list_files", "{}")).rejects.toMatchObject(refused);
    expect(() => findSeat({ task: room.task.dir }, spent.at(-1))).toThrow("This token opens no seat");
    const seat = findSeat({ base: join(room.home, "tasks") }, token);
    const { text } = await seatBrief(seat, token);
    expect(text).not.toContain(room.home);
    for (const { name, arguments: args } of turnsFor(text).flat()) {
      const result = await seatCall(seat, token, name, JSON.stringify(args));
      expect(result).toMatchObject({ outcome: "ok", ended: name === "submit" });
    }
    await expect(seatCall(seat, token, "list_files", "{}")).rejects.toMatchObject(refused);
    await expect(seatBrief(seat, token)).rejects.toMatchObject(refused);
    spent.push(token);
  }
  expect([stop.id, new Set(spent).size]).toEqual(["coverage-complete", 7]);
  expect(room.git("log", "--format=%s")).toBe("Build unit-foundation");
});

test("the role files that ship are within the wall", () => {
  expect(RoleId.options.map((id) => loadRole(id).id)).toEqual(RoleId.options);
});

test.each([
  ["clean-qa-editor", "mounts: [", "mounts: [source, ", "would break the wall: its mounts include source."],
  ["clean-architect", "writes: [", "writes: [code, ", "would break the wall: its writes include code."],
  ["clean-architect", "tools: [", "tools: [run_check, ", "would break the wall: its tools include run_check."],
  ["contaminated-handoff-sanitizer", "mounts: [", "mounts: [ledgers, ", "its mounts include ledgers."],
  ["contaminated-source-analyst", "writes: [", "writes: [spec, ", "its writes include spec."],
  ["clean-polish-reviewer", "domain: clean", "domain: contaminated", "names another role or domain."],
  ["clean-polish-reviewer", "mounts: [", "mounts: [[", "has faults in its front matter"],
  ["clean-polish-reviewer", "---", "", "has faults in its front matter"],
])("%s is refused when `%s` becomes `%s`", (id, from, to, why) => {
  const text = readFileSync(packagePath("roles", `${id}.md`), "utf8").replace(from, to);
  expect(() => parseRole(id, text)).toThrow(
    expect.objectContaining({ code: "ROLE_FILE_REFUSED", exit: 4, message: expect.stringContaining(why) }),
  );
});
