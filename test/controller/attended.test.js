import { expect, test } from "vitest";
import { pendingReview } from "../../src/runner/answer.js";
import { REFS, ticketRef } from "../../src/task/layout.js";
import { writeTree } from "../support/files.js";
import { blocks, COUNTING, FOUNDATION, ORIGINAL, readTree, scriptedTask, sets, ticket } from "../support/scripted.js";

const APPROVE = { decision: "approve" };
const REASON = "Blank text must give zero.";
const steps = (room) => room.sessions().map((id) => id.split(".")[0]);

/** Runs attended with a person who approves all, but for the `nth` time that `pause` comes up. */
async function attend(room, pause, answer, nth = 1) {
  const asked = [];
  const ask = async (question) => {
    asked.push(question.pause);
    return question.pause === pause && asked.filter((name) => name === pause).length === nth ? answer : APPROVE;
  };
  return { stop: await room.run({ mode: "attended", ask }), asked };
}

test("without a terminal, a run stops at each of the six pauses, and `approve` lets it go on", async () => {
  const room = await scriptedTask({ script: { [`plan.${FOUNDATION}.1`]: blocks("unit-blocked") } });
  await expect(room.approve()).rejects.toMatchObject({ code: "NOTHING_TO_ANSWER", exit: 2 });
  for (const [pause, id, lastStep] of [
    ["review-scope", "approval-needed", "decompose"],
    ["review-handoff", "approval-needed", "sanitize"],
    ["blocked", "unit-blocked", "plan"],
    ["review-implementation", "approval-needed", "implement"],
    ["review-polish", "approval-needed", "polish"],
    ["review-coverage", "approval-needed", "verify"],
  ]) {
    const stop = await room.run({ mode: "attended" });
    expect(stop).toMatchObject({ id, next_command: `cleanroom approve --task ${room.task.dir}` });
    expect([(await pendingReview(room.task)).question.pause, steps(room).at(-1)]).toEqual([pause, lastStep]);
    if (pause === "review-handoff") expect(Object.keys(readTree(room.task.roots.clean))).toHaveLength(1);
    if (pause === "review-polish") expect(room.git("rev-list", "--all")).toBe("");
    await expect(room.reject(" ")).rejects.toMatchObject({ code: "REASON_NEEDED" });
    expect((await room.approve()).next_command).toBe(`cleanroom resume --task ${room.task.dir}`);
    await expect(room.approve()).rejects.toMatchObject({ code: "NOTHING_TO_ANSWER" });
  }
  expect((await room.run({ mode: undefined })).id).toBe("coverage-complete");
  expect(room.events("person.answered")).toHaveLength(6);
});

test.each([
  ["review-scope", "decompose.2", "decompose decompose analyse sanitize plan implement polish verify"],
  [
    "review-handoff",
    `analyse.${FOUNDATION}.2`,
    "decompose analyse sanitize analyse sanitize plan implement polish verify",
  ],
  [
    "review-implementation",
    `implement.${FOUNDATION}.2`,
    "decompose analyse sanitize plan implement sanitize implement polish verify",
  ],
  [
    "review-polish",
    `implement.${FOUNDATION}.2`,
    "decompose analyse sanitize plan implement polish sanitize implement polish verify",
  ],
  [
    "review-coverage",
    `implement.${FOUNDATION}.2`,
    "decompose analyse sanitize plan implement polish verify sanitize implement verify",
  ],
])("a rejection at %s reaches %s, and the person is asked again", async (pause, reader, sessions) => {
  const room = await scriptedTask();
  const { stop, asked } = await attend(room, pause, { decision: "reject", reason: REASON });
  expect(stop.id).toBe("coverage-complete");
  expect(steps(room).join(" ")).toBe(sessions);
  expect(room.brief(reader)).toContain(REASON);
  expect(asked.filter((name) => name === pause)).toHaveLength(2);
  expect(room.git("rev-list", "--count", "HEAD")).toBe("1");
});

test("code for a revised spec is still polished after a rejection", async () => {
  const gap = sets("coverage-verdict", { abstract_delta_tickets: [ticket("ambiguity")] });
  const room = await scriptedTask({ script: { [`verify.${FOUNDATION}.1`]: gap } });
  await attend(room, "review-implementation", { decision: "reject", reason: REASON }, 2);
  expect(steps(room).slice(7).join(" ")).toBe("analyse sanitize implement sanitize implement polish verify");
});

test("rejecting a blocked unit sets it aside with its code, and --unit takes it up again", async () => {
  const room = await scriptedTask({
    units: [FOUNDATION, COUNTING],
    script: { [`polish.${COUNTING}.1`]: blocks("unit-blocked") },
  });
  await room.run();
  await room.reject("Not now.");
  expect(room.git("status", "--porcelain")).toBe("");
  expect(Object.keys(readTree(room.task.roots.quarantine)).map((path) => path.split("/code/")[1])).toEqual([
    "checks/counting.js",
    "src/counting.js",
  ]);
  expect((await room.run()).id).toBe("spec-slice-blocked");
  expect((await room.run({ units: [COUNTING] })).id).toBe("coverage-complete");
  expect(room.git("log", "--format=%s")).toBe("Add counting\nAdd foundation");
});

test("a reason for the clean side is refused if it holds a private name, and may hold a public one", async () => {
  const room = await scriptedTask();
  await attend(room, "review-implementation", undefined);
  const before = readTree(room.task.dir);
  await expect(room.reject("Use splitIntoChunks.")).rejects.toMatchObject({ code: "REASON_LEAKS", exit: 4 });
  expect(readTree(room.task.dir)).toEqual(before);
  await room.reject("Say more of wordtally.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.read(ticketRef("ticket-001")).requested_clean_change).toBe("Say more of wordtally.");
});

test.each(["review-implementation", "review-polish", "review-coverage"])(
  "an approval at %s is void once the code has changed",
  async (pause) => {
    const room = await scriptedTask();
    await attend(room, pause, undefined);
    writeTree(room.task.roots.implementation, { "src/late.js": "export const late = 1;\n" });
    await expect(room.approve()).rejects.toMatchObject({ code: "APPROVAL_VOID" });
    expect(room.read(REFS.progress).approvals[pause]).toBeUndefined();
  },
);

const copies = (files) => void Object.assign(files, { "code/src/copy.js": ORIGINAL["lib/tally-engine.js"] });

test("copied code is quarantined; a rejection rebuilds it in a session that is told nothing", async () => {
  const room = await scriptedTask({ script: { [`implement.${FOUNDATION}.1`]: copies } });
  expect((await room.run()).id).toBe("contamination-suspected");
  expect(room.git("status", "--porcelain")).toBe("");
  expect(readTree(room.task.roots.quarantine)["incidents/incident-001/code/src/copy.js"]).toContain("splitIntoChunks");
  await room.reject("It is a copy.");
  expect((await room.run()).id).toBe("coverage-complete");
  const [first, second] = [1, 2].map((n) => room.brief(`implement.${FOUNDATION}.${n}`).replace(/^Session \S+/m, ""));
  expect(second).toBe(first);
  expect(room.git("ls-files")).toBe("checks/foundation.js\npackage.json");
});

test("accepting an incident needs a reason, and brings the work back", async () => {
  const room = await scriptedTask({ script: { implement: copies } });
  await room.run();
  await expect(room.approve()).rejects.toMatchObject({ code: "REASON_NEEDED" });
  await room.approve("That file is ours to reuse.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(steps(room).join(" ")).toBe("decompose analyse sanitize plan implement polish verify");
  expect(room.git("ls-files")).toBe("checks/foundation.js\npackage.json\nsrc/copy.js");
});

test.each(["sanitize", "plan"])("a draft that looked like source at %s is not reused in the rebuild", async (step) => {
  const room = await scriptedTask({ script: { [`${step}.${FOUNDATION}.1`]: blocks("contamination-suspected") } });
  expect((await room.run()).id).toBe("contamination-suspected");
  await room.reject("Write it again.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain("Write the spec spec-foundation");
});
