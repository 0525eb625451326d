import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pendingReviews } from "../../src/runner/answer.js";
import { REFS, ticketRef } from "../../src/task/layout.js";
import { laneFolder } from "../../src/workspace/places.js";
import { writeTree } from "../support/files.js";
import { blocks, COUNTING, FOUNDATION, ORIGINAL, readTree, scriptedTask, sets, ticket } from "../support/scripted.js";

const APPROVE = { decision: "approve" };
const REASON = "Blank text must give zero.";
const UNPOLISHED = { pipeline: { polish: false } };
const addsManual = (files) => void Object.assign(files, { "code/docs/use.md": "Call it.\n" });
const rejection = (reason) => ({ decision: "reject", reason });
const steps = (room) => room.sessions().map((id) => id.split(".")[0]);

/** Runs attended with a person who approves all, but gives `answers["<pause> <n>"]` the nth time that it comes up. */
async function attend(room, answers) {
  const asked = [];
  const ask = async ({ pause }) => {
    asked.push(pause);
    const key = `${pause} ${asked.filter((name) => name === pause).length}`;
    return key in answers ? answers[key] : APPROVE;
  };
  return { stop: await room.run({ mode: "attended", ask }), asked: asked.join(" ").replaceAll("review-", "") };
}

/** The code may not change between the question and the answer. */
async function expectVoidOnEdit(room, pause) {
  const code =
    pause === "review-coverage" ? room.task.roots.implementation : join(laneFolder(room.task, COUNTING), "code");
  writeTree(code, { "src/late.js": "export const late = 1;\n" });
  await expect(room.approve()).rejects.toMatchObject({ code: "APPROVAL_VOID" });
  const progress = room.read(REFS.progress);
  expect((progress.lanes[0] ?? progress).approvals[pause]).toBeUndefined();
  rmSync(join(code, "src/late.js"));
}

test("without a terminal, a run stops at each of the six pauses, and `approve` lets unchanged work go on", async () => {
  const room = await scriptedTask({
    units: [COUNTING],
    config: { pipeline: { polish: true } },
    script: { [`plan.${COUNTING}.1`]: blocks("unit-blocked"), polish: addsManual },
  });
  await expect(room.approve()).rejects.toMatchObject({ code: "NOTHING_TO_ANSWER", exit: 2 });
  for (const [pause, id, lastStep] of [
    ["review-scope", "approval-needed", "decompose"],
    ["review-handoff", "approval-needed", "sanitize"],
    ["blocked", "unit-blocked", "plan"],
    ["review-implementation", "approval-needed", "implement"],
    ["review-polish", "approval-needed", "polish"],
    ["review-coverage", "approval-needed", "polish"],
  ]) {
    const stop = await room.run({ mode: "attended" });
    expect(stop).toMatchObject({ id, next_command: `cleanroom approve --task ${room.task.dir}` });
    const waiting = (await pendingReviews(room.task)).map(({ question }) => question.pause);
    expect([waiting, steps(room).at(-1)]).toEqual([[pause], lastStep]);
    if (pause === "review-handoff") expect(Object.keys(readTree(room.task.roots.clean))).toHaveLength(1);
    if (pause === "review-implementation") expect(room.git("rev-list", "--all")).toBe("");
    if (pause === "review-polish") expect(room.git("ls-files", "-co", "docs")).toBe("");
    if (["implement", "polish"].includes(lastStep)) await expectVoidOnEdit(room, pause);
    await expect(room.reject(" ")).rejects.toMatchObject({ code: "REASON_NEEDED" });
    expect((await room.approve()).next_command).toBe(`cleanroom resume --task ${room.task.dir}`);
    await expect(room.approve()).rejects.toMatchObject({ code: "NOTHING_TO_ANSWER" });
  }
  expect((await room.run({ mode: undefined })).id).toBe("coverage-complete");
  expect([room.events("person.answered").length, room.git("ls-files", "docs")]).toEqual([6, "docs/use.md"]);
});

test("a rejection at each pause reaches the role that can act on it, and the person is asked again", async () => {
  const readers = {
    "review-scope": "decompose.2",
    "review-handoff": `analyse.${COUNTING}.2`,
    "review-implementation": `implement.${COUNTING}.2`,
    "review-polish": `implement.${COUNTING}.3`,
    "review-coverage": `implement.${COUNTING}.4`,
  };
  const reasonAt = (pause) => `${REASON} Said at ${pause}.`;
  const room = await scriptedTask({
    units: [COUNTING],
    config: { pipeline: { polish: true } },
    script: { polish: addsManual },
  });
  const rejections = Object.keys(readers).map((pause) => [`${pause} 1`, rejection(reasonAt(pause))]);
  const { stop, asked } = await attend(room, Object.fromEntries(rejections));
  expect(stop.id).toBe("coverage-complete");
  const repair = "sanitize implement verify";
  expect(steps(room).join(" ")).toBe(
    `decompose decompose analyse sanitize analyse sanitize plan implement ${repair} polish ${repair} ${repair}`,
  );
  const again = "handoff implementation";
  expect(asked).toBe(`scope scope handoff ${again} ${again} polish ${again} coverage ${again} coverage`);
  for (const [pause, reader] of Object.entries(readers)) expect(room.brief(reader)).toContain(reasonAt(pause));
  expect([room.git("rev-list", "--count", "HEAD"), room.git("ls-files", "-co", "docs")]).toEqual(["1", ""]);
});

test("where each unit is polished, rejected code is polished again, also for a revised spec", async () => {
  const gap = sets("coverage-verdict", { abstract_delta_tickets: [ticket("ambiguity")] });
  const room = await scriptedTask({
    units: [COUNTING],
    config: { pipeline: { polish: "each-unit" } },
    script: { [`verify.${COUNTING}.1`]: gap },
  });
  await attend(room, { "review-polish 1": rejection(REASON), "review-implementation 3": rejection(REASON) });
  const repair = "sanitize implement polish verify";
  expect(steps(room).slice(4).join(" ")).toBe(`implement polish ${repair} analyse sanitize implement ${repair}`);
  expect(room.brief(`implement.${COUNTING}.2`)).toContain(REASON);
});

test("rejecting a blocked unit sets it aside with its code, and --unit takes it up again", async () => {
  const room = await scriptedTask({
    units: [FOUNDATION, COUNTING],
    config: UNPOLISHED,
    script: { [`verify.${COUNTING}.1`]: blocks("unit-blocked") },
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
  expect(room.git("log", "--format=%s")).toBe(`Build ${COUNTING}\nBuild ${FOUNDATION}`);
});

test("a reason for the clean side is refused if it holds a private name, and may hold a public one", async () => {
  const room = await scriptedTask({ config: UNPOLISHED });
  await attend(room, { "review-implementation 1": undefined });
  const before = readTree(room.task.dir);
  await expect(room.reject("Use splitIntoChunks.")).rejects.toMatchObject({ code: "REASON_LEAKS", exit: 4 });
  expect(readTree(room.task.dir)).toEqual(before);
  await room.reject("Say more of wordtally.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.read(ticketRef("ticket-foundation-001")).requested_clean_change).toBe("Say more of wordtally.");
});

const copies = (files) => void Object.assign(files, { "code/src/copy.js": ORIGINAL["lib/tally-engine.js"] });

test("copied code is quarantined; a rejection rebuilds it in a session that is told nothing", async () => {
  const room = await scriptedTask({ config: UNPOLISHED, script: { [`implement.${FOUNDATION}.1`]: copies } });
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
  const room = await scriptedTask({ config: UNPOLISHED, script: { implement: copies } });
  await room.run();
  await expect(room.approve()).rejects.toMatchObject({ code: "REASON_NEEDED" });
  await room.approve("That file is ours to reuse.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(steps(room).join(" ")).toBe("decompose analyse sanitize plan implement verify");
  expect(room.git("ls-files")).toBe("checks/foundation.js\npackage.json\nsrc/copy.js");
});

test.each(["sanitize", "plan"])("a draft that looked like source at %s is not reused in the rebuild", async (step) => {
  const room = await scriptedTask({
    config: UNPOLISHED,
    script: { [`${step}.${FOUNDATION}.1`]: blocks("contamination-suspected") },
  });
  expect((await room.run()).id).toBe("contamination-suspected");
  await room.reject("Write it again.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain("Write the spec spec-foundation");
});
