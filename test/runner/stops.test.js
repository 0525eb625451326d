import { appendFileSync, rmSync, symlinkSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { exitCodeOf, StopId } from "../../src/artifacts/stops.js";
import { REFS } from "../../src/task/layout.js";
import { Machine } from "../../src/wall/machine.js";
import { tempFolder, writeTree } from "../support/files.js";
import { blocks, COUNTING, FOUNDATION, insists, scriptedTask, sets, ticket } from "../support/scripted.js";

const run = (room) => room.run();
const edits = (ref) => (room) => {
  appendFileSync(room.task.store.pathOf(ref), " ");
  return room.run();
};
const afterScope = (act) => async (room) => {
  await room.run({ mode: "attended" });
  return act(room);
};
const neverSatisfied = {
  units: [COUNTING],
  script: { verify: sets("coverage-verdict", { abstract_delta_tickets: [ticket("implementation-gap")] }) },
};
const WHY = "approve --reason '<why>'";

/** The stop, its exit code, its next command, part of its message, the task, and what the user does. */
const CASES = [
  [
    "authorization-missing",
    3,
    "amend --authorization '<who allowed what>'",
    "who authorized",
    { authorization: "TBD" },
  ],
  ["authorization-missing", 3, WHY, "The manager says", { script: { decompose: blocks("authorization-missing") } }],
  ["preflight-invalid", 3, "amend --allow-unattended", "does not allow an unattended", { allowUnattended: false }],
  ["preflight-invalid", 3, "amend", "differs from its recorded hash", {}, edits(REFS.goal)],
  [
    "preflight-invalid",
    3,
    "amend",
    "open questions: Which locale?",
    { goal: { open_questions: [{ question_id: "q1", question: "Which locale?", blocking: false }] } },
  ],
  ["config-drift", 3, "amend", "differs from the manifest's snapshot", {}, edits(REFS.config)],
  [
    "roots-overlap",
    3,
    "resume",
    "overlap",
    {},
    (room) => {
      rmSync(room.task.roots.implementation, { recursive: true });
      symlinkSync(room.source, room.task.roots.implementation);
      return room.run();
    },
  ],
  [
    "scope-change",
    3,
    "amend",
    "README.md",
    {},
    afterScope((room) => writeTree(room.source, { "README.md": "New.\n" }) && room.run()),
  ],
  ["scope-too-large", 3, "amend", "max_brief_chars is 100", { config: { context_budget: { max_brief_chars: 100 } } }],
  [
    "contamination-suspected",
    4,
    "incident rebuild",
    "The manager suspects that src/counting.js follows the original",
    {
      units: [COUNTING],
      script: {
        verify: sets("coverage-verdict", {
          resemblance: { verdict: "suspected", paths: ["src/counting.js"], notes: "Same order." },
        }),
      },
    },
  ],
  [
    "role-violation",
    4,
    "approve",
    "This is code.",
    { script: { plan: insists(sets("plan-draft", { foundation_summary: "```js\nrun();\n```" })) } },
  ],
  [
    "schema-validation-failed",
    3,
    "approve",
    "in the last of 3 failed sessions",
    { script: { decompose: insists(sets("units", { units: [] })) } },
  ],
  ["schema-validation-failed", 3, "refocus", `outside cleanroom: ${REFS.context}`, {}, edits(REFS.context)],
  ["schema-validation-failed", 3, "refocus", `outside cleanroom: ${REFS.progress}`, {}, edits(REFS.progress)],
  [
    "schema-validation-failed",
    3,
    "refocus",
    "unlisted files: clean/notes.txt",
    {},
    (room) => writeTree(room.task.roots.clean, { "notes.txt": "Hints.\n" }) && room.run(),
  ],
  [
    "leakage-scan-failed",
    4,
    "approve",
    "private to the original",
    { script: { analyse: insists(sets("spec-draft", { summary: "It calls splitIntoChunks." })) } },
  ],
  [
    "leakage-scan-failed",
    4,
    "approve",
    "The sanitizer has refused 3 drafts",
    { script: { sanitize: sets("sanitizer-review", { status: "failed" }) } },
  ],
  ["leakage-scan-failed", 4, "amend", "$.success_definition", { success: "Keep splitIntoChunks." }],
  ["unit-blocked", 3, "approve", "It cannot be done.", { script: { analyse: blocks("unit-blocked") } }],
  [
    "spec-slice-blocked",
    3,
    "resume --unit '<unit id>'",
    `Set aside: ${FOUNDATION}. Waiting on that: ${COUNTING}.`,
    { units: [FOUNDATION, COUNTING], script: { analyse: blocks("unit-blocked") } },
    async (room) => (await room.run()) && (await room.reject("Not now.")) && room.run(),
  ],
  ["spec-delta-required", 3, "approve", "The architect of", { script: { plan: blocks("spec-delta-required") } }],
  ["counsel-needed", 3, WHY, "A patent.", { script: { analyse: blocks("counsel-needed", "A patent.") } }],
  [
    "iteration-limit-reached",
    3,
    "resume --max-iterations 5",
    `${COUNTING} unfinished`,
    { units: [FOUNDATION, COUNTING], goal: { controller_policy: { max_iterations: 1 } } },
  ],
  ["budget-exhausted", 3, "resume --max-cost 8", "The cost cap of $0.001 is reached", { maxCostUsd: 0.001 }],
  ["budget-exhausted", 3, "amend", "max_tokens of 10", { goal: { controller_policy: { max_tokens: 10 } } }],
  ["budget-exhausted", 3, "resume", "max_minutes", { goal: { controller_policy: { max_minutes: 1e-6 } } }],
  [
    "budget-exhausted",
    3,
    "resume",
    "has used its 1 turn",
    { goal: { controller_policy: { max_turns_per_session: 1 } }, script: { decompose: () => [{ text: "Hm." }] } },
  ],
  ["no-progress-detected", 3, "resume", "Iteration 2 changed nothing", neverSatisfied],
  [
    "repeated-unit-selection",
    3,
    "approve",
    `${COUNTING} comes up again`,
    neverSatisfied,
    async (room) => (await room.run()) && room.run(),
  ],
  ["approval-needed", 3, "approve", "Scope: 1 unit.", {}, (room) => room.run({ mode: "attended" })],
  ["seat-waiting", 3, "seat brief --token <token>", "The manager is an outside seat", { model: "external" }],
  ["provider-unavailable", 3, "resume", "key", { script: { decompose: () => [{ fault: "key" }] } }],
  ["sandbox-unavailable", 3, "resume", "No sandbox works", {}, onSystemWithoutSandbox],
  [
    "dependency-needed",
    3,
    "approve",
    "npm install --ignore-scripts",
    {
      goal: { dependency_policy: { allow_new_dependencies: true } },
      script: { plan: sets("plan-draft", { dependencies: [{ name: "padder", license: "MIT", reason: "Handy." }] }) },
    },
  ],
  [
    "replay-diverged",
    3,
    "amend --model external",
    "no such session.\nIt was recorded on another original",
    {},
    replayNothing,
  ],
  ["interrupted", 130, "resume", "All that was finished is saved", {}, interrupt],
  ["checks-failed", 3, "refocus", "fails, for unit-foundation", {}, breakAndRecheck],
  [
    "spec-slice-complete",
    0,
    "resume",
    `Still to do: ${COUNTING}`,
    { units: [FOUNDATION, COUNTING] },
    afterScope((room) => room.run({ units: [FOUNDATION] })),
  ],
  ["coverage-complete", 0, null, "1 unit", {}],
];

test("each stop that a run can reach has a case", () => {
  expect([...new Set(CASES.map(([id]) => id))]).toEqual(StopId.options.filter((id) => id !== "not-checked"));
});

test.for(CASES)("%s exits %i and goes on with `%s`: %s", async ([id, exit, command, message, task, act = run]) => {
  const room = await scriptedTask({ config: { pipeline: { polish: false, commit: false } }, ...task });
  const stop = await act(room);
  expect(stop).toMatchObject({
    id,
    message: expect.stringContaining(message),
    next_command: command && `cleanroom ${command.replace("<token>", stop.token)} --task ${room.task.dir}`,
  });
  expect(exitCodeOf(stop.id)).toBe(exit);
  expect(room.read(REFS.status)).toMatchObject({ stop, next_safe_action: stop.next_command });
});

async function onSystemWithoutSandbox(room) {
  const { platform } = process;
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: platform }));
  Object.defineProperty(process, "platform", { value: "aix" });
  const stop = await room.run({ machine: new Machine() });
  expect(room.server.requests).toEqual([]);
  return stop;
}

async function replayNothing(room) {
  const { pipeline } = room.read(REFS.config);
  const recording = {
    format_version: 1,
    seed: "1",
    source_digest: "0".repeat(64),
    goal: room.read(REFS.goal),
    pipeline,
  };
  const folder = tempFolder({ "recording.json": JSON.stringify(recording) });
  return Object.assign(room, await scriptedTask({ model: `replay:${folder}` })).run();
}

async function breakAndRecheck(room) {
  await room.run();
  appendFileSync(`${room.task.roots.implementation}/checks/foundation.js`, "process.exit(1);\n");
  return room.run({ recheck: true });
}

function interrupt(room) {
  const controller = new AbortController();
  room.script.analyse = () => controller.abort();
  return room.run({ signal: controller.signal });
}
