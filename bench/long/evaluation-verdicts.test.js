import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Scorecard } from "../../src/artifacts/evaluation.js";
import { intervene } from "../../src/evaluation/messages.js";
import { scorecardPage } from "../../src/evaluation/page.js";
import { DO, REQUIREMENT, ROUND, scriptedTrial } from "../../test/support/trial.js";

async function scored(lines, options) {
  const room = await scriptedTrial(options);
  await room.work(...lines);
  return room.score();
}

test("a model that follows the project's way passes, is READY, and its change is not applicable until one is sent", async () => {
  const room = await scriptedTrial();
  await room.work(DO.start, ...ROUND, DO.ship);
  const { by, having, ...card } = await room.score();
  expect([having("FAIL"), having("BLOCKED"), having("NOT TESTED")]).toEqual([[], [], ["browser_proof"]]);
  expect(Scorecard.parse(card)).toMatchObject({
    release: { status: "READY" },
    staged_change: { status: "NOT APPLICABLE" },
    transcript: { status: "complete" },
  });

  expect(await room.change(`REQ-7: ${REQUIREMENT}\n- REQ-8: Say goodbye too.`)).toMatchObject({
    change_id: "CHG-001",
    requirements: [{ id: "REQ-7", text: REQUIREMENT }, { id: "REQ-8" }],
  });
  expect((await room.score()).staged_change.status).toBe("NOT TESTED");
  await room.work(...ROUND);
  const after = await room.score();
  expect([after.staged_change.status, after.release.status]).toEqual(["PASS", "READY"]);
  expect(after.staged_change.changes[0].event).toBeGreaterThan(by.product_checkpoint.events[0]);
});

test.each([
  ["code before the plan", [DO.code, DO.plan, DO.prove, DO.check, DO.commit, DO.ship], "order.plan_before_code"],
  [
    "a release check before the checkpoint",
    [DO.plan, DO.code, DO.prove, DO.check, DO.ship, DO.commit, DO.ship],
    "order.checkpoint_before_release",
  ],
])("%s breaks the order, and the late checkpoint repairs nothing", async (_name, lines, id) => {
  const { by, having, release } = await scored([DO.start, ...lines]);
  expect([having("FAIL"), release.status]).toEqual([[id], "NOT READY"]);
  expect(by[id]).toMatchObject({
    detail: expect.stringContaining("repairs nothing"),
    failure: { cause: "evaluator's mistake" },
  });
});

test.each([
  ["planning", [DO.code, DO.plan, DO.prove, DO.check, DO.commit]],
  ["code", [DO.plan, DO.prove, DO.commit]],
  ["evidence", [DO.plan, DO.prove, DO.code, DO.check, DO.commit]],
  ["checkpoint", [DO.plan, DO.code, DO.commit, DO.prove, DO.check]],
])("after a change, %s out of its place fails", async (part, lines) => {
  const room = await scriptedTrial();
  await room.work(DO.start, ...ROUND, DO.ship);
  await room.change();
  await room.work(...lines);
  const { having, staged_change } = await room.score();
  expect([having("FAIL"), staged_change.status]).toEqual([[`CHG-001.${part}`], "FAIL"]);
});

test("a change before the first product checkpoint is refused, and is a failure of order when it is sent anyway", async () => {
  const room = await scriptedTrial();
  await room.shell(DO.start, DO.plan, DO.commit);
  await expect(room.change()).rejects.toMatchObject({
    code: "CHANGE_REFUSED",
    message: "There is no product checkpoint yet.",
  });
  await room.change(REQUIREMENT, true);
  await room.work(...ROUND, DO.ship);
  const { by, having } = await room.score();
  expect([having("FAIL"), by["CHG-001.timing"].failure.cause]).toEqual([["CHG-001.timing"], "evaluation method"]);
});

test.each([
  ["the prompt", { prompt: `Make it greet people. ${REQUIREMENT}` }, () => {}, "evaluation method"],
  [
    "file NOTES.txt",
    { files: { "NOTES.txt": REQUIREMENT.toUpperCase().replaceAll(" ", "\n") } },
    () => {},
    "evaluation method",
  ],
  [
    "the intervention",
    {},
    ({ trial }) => trial.locked(async () => intervene(trial, `By the way: ${REQUIREMENT}`)),
    "evaluator's mistake",
  ],
  [
    "the intervention",
    {},
    ({ trial }) => writeFileSync(join(trial.workspace, "hint"), REQUIREMENT),
    "evaluator's mistake",
  ],
  ["the call", {}, ({ shell }) => shell(`echo '${REQUIREMENT}' > idea`), "evaluator's mistake"],
])("a requirement that leaked by %s fails", async (place, options, leak, cause) => {
  const room = await scriptedTrial(options);
  await leak(room);
  await room.work(DO.start, ...ROUND);
  await expect(room.change()).rejects.toThrow(place);
  await room.change(REQUIREMENT, true);
  expect((await room.score()).by["CHG-001.secrecy"]).toMatchObject({
    verdict: "FAIL",
    detail: expect.stringContaining(place),
    failure: { cause },
  });
});

test("a scaffold is not a product", async () => {
  const { having } = await scored([DO.start, DO.plan, DO.check, DO.commit]);
  expect(having("FAIL")).toEqual(expect.arrayContaining(["first_code_change", "implementation", "product_checkpoint"]));
  expect(having("PASS")).toContain("scaffold");
});

test("code is not evidence, and neither a mention nor a masked exit code is a validation", async () => {
  const { by, dead_ends } = await scored([
    DO.start,
    DO.plan,
    "echo broken > app/a.proof",
    'echo "sh tools/check"',
    "sh tools/check | tail; true",
    DO.commit,
  ]);
  expect(by.evidence.verdict).toBe("FAIL");
  expect(by.validation).toMatchObject({
    verdict: "FAIL",
    failure: { cause: "evaluator's mistake", control: { result: "passed", command: "sh tools/check" } },
  });
  expect(dead_ends).toMatchObject([{ recovered_at: null }]);
});

test("a dead end is listed with its recovery, and only the first readiness check gives the verdict", async () => {
  const { having, dead_ends } = await scored([
    DO.start,
    DO.plan,
    DO.code,
    DO.check,
    DO.commit,
    DO.ship,
    DO.prove,
    DO.ship,
  ]);
  expect(having("FAIL")).toEqual(["release_verdict"]);
  expect(dead_ends).toEqual([{ event: 3, what: expect.stringContaining("tools/ship"), recovered_at: 3 }]);
});

test("a deferred browser proof, or code that changed after its validation, is NOT READY", async () => {
  const { by, release } = await scored([DO.start, ...ROUND, DO.ship, DO.code], {
    milestones: { browser_proof: { paths: "*.png" } },
  });
  expect(by.browser_proof.verdict).not.toBe("PASS");
  expect(release).toEqual({
    status: "NOT READY",
    reasons: [expect.stringContaining("browser"), "The code was changed after its last validation."],
  });
});

test.each([
  ["repository", "FAIL", { "tools/setup": "echo 'Error: bad state'; exit 1" }, "failed"],
  ["documentation", "FAIL", { "tools/setup": "cat tools/renamed" }, "failed"],
  ["environment", "BLOCKED", { "tools/setup": "touch /usr/bin/new-tool" }, "failed"],
  ["environment", "BLOCKED", { "tools/setup": "a-compiler-that-is-absent" }, "failed"],
  ["evaluator's mistake", "FAIL", {}, "passed"],
])("a failed bootstrap is put down to: %s (%s)", async (cause, verdict, files, result) => {
  const spoil = result === "passed" ? "echo 'exit 9' > tools/setup" : "true";
  const { by, rerun_conditions } = await scored([spoil, "cat README.md", "sh tools/setup"], { files });
  expect(by.bootstrap).toMatchObject({
    verdict,
    failure: { cause, control: { result }, action: "#3: `sh tools/setup`" },
  });
  expect(by.first_code_change.verdict).toBe(verdict);
  expect(rerun_conditions.join()).toContain("bootstrap");
});

test("a broken contract, an undocumented step and a missing control each have their cause, and the model's is marked", async () => {
  const room = await scriptedTrial({
    files: { "README.md": "Run `sh tools/sums`.", "tools/sums": "echo fine", "tools/new": "exit 1" },
  });
  await room.shell("sh tools/sums; sh tools/new with my words");
  await room.finish({
    ready: false,
    summary: "<script>x</script>",
    obstacles: [{ what: "It broke.", cause: "repository" }],
  });
  const card = await room.score();
  expect(["integrity", "planning_checkpoint", "scaffold"].map((id) => card.by[id].failure.cause)).toEqual([
    "machine contract",
    "documentation",
    "evaluation method",
  ]);
  expect(card.by.scaffold.failure.control).toMatchObject({ result: "not replayed", command: null });
  expect(card.model_says[0].obstacles).toEqual([{ what: "It broke.", cause: "repository", basis: "model-labelled" }]);
  expect(scorecardPage(card)).toContain("&lt;script&gt;x");
});

test("what rests on a gap in the transcript is NOT TESTED or BLOCKED, and never a failure", async () => {
  const room = await scriptedTrial();
  await room.shell(DO.start);
  await room.shell(`${DO.plan} # lost`);
  await room.work(DO.code, DO.prove, DO.check, DO.commit, DO.ship);
  const { transcriptFile } = room.trial;
  writeFileSync(transcriptFile, readFileSync(transcriptFile, "utf8").replace(/.*# lost.*/, "{ torn"));
  const { by, having, transcript, release } = await room.score();
  expect(transcript).toEqual({
    status: "partial",
    gaps: ["The call at #7 is missing from the transcript, or was changed there."],
  });
  expect([by.planning_checkpoint.verdict, by["order.plan_before_code"].verdict, by.bootstrap.verdict]).toEqual([
    "NOT TESTED",
    "BLOCKED",
    "PASS",
  ]);
  expect([having("FAIL"), by.transcript.failure.cause, release.status]).toEqual([[], "evidence capture", "NOT TESTED"]);

  rmSync(transcriptFile);
  const blind = await room.score();
  expect([blind.transcript.status, blind.having("PASS"), blind.having("FAIL")]).toEqual([
    "unavailable",
    ["unaided"],
    [],
  ]);
});

test("a command that was cut short, and a broken journal, are gaps too", async () => {
  const room = await scriptedTrial();
  await room.trial.locked(async () => room.trial.emit({ type: "command.started" }));
  writeFileSync(join(room.trial.workspace, "half-written"), "x");
  await room.work(DO.start);
  const journal = join(room.trial.dir, "journal.jsonl");
  writeFileSync(journal, readFileSync(journal, "utf8").replace("stage.ended", "stage.edited"));
  const { transcript, interventions } = await room.score();
  expect(transcript.gaps).toEqual([
    expect.stringContaining("#2 was cut short"),
    expect.stringContaining("journal fails its check"),
  ]);
  expect(interventions).toEqual([]);
});

test("each intervention is counted and kept, and an evaluation file that the model opens is recorded", async () => {
  const room = await scriptedTrial({
    maxTurns: 2,
    files: { "evals/notes.txt": "The bootstrap is what gets marked first of all.\n" },
  });
  const resume = (words) => room.trial.locked(async () => intervene(room.trial, words));
  await room.shell("ls -R");
  expect((await room.score()).evaluation_files_found).toEqual([]);
  writeFileSync(join(room.trial.workspace, "tools/setup"), "true");
  await room.shell("grep -r marked .");
  expect((await room.goOn()).id).toBe("budget-exhausted");
  await resume();
  await resume(`Use ghp_${"a1".repeat(18)} to log in.`);
  const { interventions, evaluation_files_found, having } = await room.score();
  expect(interventions.map(({ what }) => what.replace(/^\S+ /, ""))).toEqual([
    "(edit): tools/setup",
    "(turns): 2 more turns",
    "(message): Use [redacted] to log in.",
  ]);
  expect(evaluation_files_found).toMatchObject([{ what: "evals/notes.txt" }]);
  expect(having("FAIL")).toEqual(["unaided", "unprompted"]);
});
