import { expect, test } from "vitest";
import { draftRef, REFS, specRef } from "../../src/task/layout.js";
import {
  COUNTING,
  call,
  FOUNDATION,
  handIn,
  INITIALS,
  readTree,
  scriptedTask,
  sets,
  ticket,
  tries,
  unitDraft,
} from "../support/scripted.js";

const QUICK = { pipeline: { polish: false, commit: false } };
const plan = (change) => (files) => void change(files["out/plan-draft.json"], files["out/skeleton-draft.json"]);
const spec = (change) => (files) => void change(files["out/spec-draft.json"]);
const surface = (name) => ({ name, kind: "function", visibility: "public", compatibility_reason: "Callers use it." });

/** Hands in each fault in turn and then good files, and returns the problems that each fault was answered with. */
async function problemsOf(step, faults, options) {
  const id = step === "decompose" ? "decompose.1" : `${step}.${options?.units?.[0] ?? FOUNDATION}.1`;
  const room = await scriptedTask({ config: QUICK, script: { [id]: tries(...faults) }, ...options });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.sentToDenied()).not.toContain("splitIntoChunks");
  return rejections(room, id);
}

function rejections(room, id) {
  const rejected = room.results(id, "submit").filter(({ outcome }) => outcome !== "ok");
  return rejected.map(({ text }) => text.replace(/^.*\n/, "").replace(/^ +/gm, ""));
}

test("a split needs one foundation, all of the source, and neutral wording", async () => {
  const units = (...list) => sets("units", { units: list });
  const base = unitDraft(FOUNDATION);
  expect(
    await problemsOf("decompose", [
      units(unitDraft(COUNTING), unitDraft(INITIALS)),
      units({ ...base, source_index_refs: ["source-index:batch-0002"] }),
      units(base, unitDraft("unit-tally-engine")),
      units({ ...base, intent: "Provide splitIntoChunks." }),
      units(base, { ...unitDraft(COUNTING), depends_on: [COUNTING] }),
    ]),
  ).toMatchInlineSnapshot(`
    [
      "- out/units.json $.units: Exactly one unit is the foundation, not 0.",
      "- out/units.json $: The index has no source-index:batch-0002. A ref looks like source-index:batch-0001.
    - out/units.json $: Some or all of source-index:batch-0001 is neither in a unit nor in out_of_scope.",
      "- out/units.json $.units[1].unit_id: It echoes a source file. Name the behaviour instead.",
      "- out/units.json $.units[0].intent: "splitIntoChunks" holds a name that is private to the original, or not listed in public_surface. Say it in other words, or with another example.",
      "- out/units.json $.units[1].depends_on: unit-counting must be listed before this unit.",
    ]
  `);
});

test("a spec may not hold a private name, a source path or a comment, and its refs come from the spec id", async () => {
  expect(
    await problemsOf("analyse", [
      sets("spec-draft", { summary: "It calls splitIntoChunks first." }),
      sets("spec-draft", { summary: "See lib/tally-engine.js for more." }),
      sets("spec-draft", {
        summary:
          "Runs of blanks collapse before anything else happens, so that a stray tab never yields a phantom empty word.",
      }),
      spec((draft) => {
        draft.public_surface.push(surface("splitIntoChunks"));
        draft.test_scenarios[0].coverage.push("public_surface:spec-foundation:function:splitIntoChunks");
      }),
      spec((draft) => draft.test_scenarios[0].coverage.splice(1, 1, `public_surface:${FOUNDATION}:package:wordtally`)),
    ]),
  ).toMatchInlineSnapshot(`
    [
      "- out/spec-draft.json $.summary: "splitIntoChunks" holds a name that is private to the original, or not listed in public_surface. Say it in other words, or with another example.",
      "- out/spec-draft.json $.summary: "lib/tally-engine.js" names a path of the original. Say it in other words, or with another example.",
      "- out/spec-draft.json $.summary: "Runs of blanks collapse before anything else happens, so that a stray tab never yields a phantom empty word" repeats a run of words from the original. Say it in other words, or with another example.",
      "- out/spec-draft.json $.public_surface[1].name: This name is neither exported, nor in the user documentation or a reference, nor in what a probe gave, so it is private. Leave it out. If callers truly need it, say so in open_questions without the name, and a person can approve it.
    - out/spec-draft.json $.public_surface[1].name: "splitIntoChunks" holds a name that is private to the original, or not listed in public_surface. Say it in other words, or with another example.",
      "- out/spec-draft.json $.test_scenarios[0].coverage: "public_surface:unit-foundation:package:wordtally" is no claim id or obligation ref. Did you mean public_surface:spec-foundation:package:wordtally?
    - out/spec-draft.json $.test_scenarios: No scenario has "public_surface:spec-foundation:package:wordtally" in its coverage.",
    ]
  `);
});

test("earned names and ordinary prose cross the wall", async () => {
  const summary =
    "Call wordtally.countWords (as on docs.example.com) with text (any length); see String.prototype.trim.";
  const room = await scriptedTask({
    config: QUICK,
    units: [FOUNDATION, COUNTING],
    script: { [`analyse.${COUNTING}`]: sets("spec-draft", { summary }) },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.read(specRef(COUNTING, 1)).summary).toBe(summary);
  expect(room.read(REFS.publicNames).names.map(({ name, basis, spec_id }) => [name, basis, spec_id])).toEqual([
    ["wordtally", "exported", "survey"],
    ["wordtally", "exported", "spec-foundation"],
    ["countWords", "exported", "spec-counting"],
  ]);
});

test("a plan owns its paths and the package manifest, and takes its refs from the spec id", async () => {
  expect(
    await problemsOf("plan", [
      plan((_draft, skeleton) => skeleton.areas[0].owned_path_prefixes.shift()),
      plan((draft) => draft.work_items[0].target_paths.push("docs/guide.md")),
      plan((draft) => draft.work_items[0].public_contract_refs.fill(`public_surface:${FOUNDATION}:package:wordtally`)),
      plan((draft) => Object.assign(draft.verification_strategy[0], { run_type: "verify" })),
      sets("plan-draft", { dependencies: [{ name: "left-pad", license: "MIT", reason: "Handy." }] }),
    ]),
  ).toMatchInlineSnapshot(`
    [
      "- out/skeleton-draft.json $.areas: No area owns the package manifest, package.json.
    - out/plan-draft.json $.work_items[0]: No area owns package.json. Add it to an area's owned_path_prefixes.",
      "- out/plan-draft.json $.work_items[0]: docs/guide.md belongs to manual, which architecture_area_refs lacks.",
      "- out/plan-draft.json $.work_items: No work item has public_surface:spec-foundation:package:wordtally in public_contract_refs.
    - out/plan-draft.json $.work_items[0].public_contract_refs: public_surface:unit-foundation:package:wordtally is no obligation of this unit. Did you mean public_surface:spec-foundation:package:wordtally?",
      "- out/plan-draft.json $.verification_strategy: One command must run tests.",
      "- out/plan-draft.json $.dependencies[0]: The goal allows no new dependencies.",
    ]
  `);
});

test("an implementer's claim counts only if the disk and the controller's own run bear it out", async () => {
  const checks = (content) => (files) => void Object.assign(files, { "code/checks/foundation.js": content });
  expect(
    await problemsOf(
      "implement",
      [
        (files) => delete files["code/package.json"],
        checks('console.log("1 passed, 0 failed");\nprocess.exitCode = 1;\n'),
        checks('console.log("All is well.");\n'),
        checks("\n;".repeat(9)),
      ],
      { goal: { code_hygiene_policy: { max_lines_per_code_file: 9, max_lines_per_test_file: 9 } } },
    ),
  ).toMatchInlineSnapshot(`
    [
      "- out/implementation-draft.json $.completed_work_items: w1 is not done: code/ has no package.json.",
      "- code/: You report success, but the controller's own run on a fresh copy fails.
    tests failed: node checks/foundation.js
    1 passed, 0 failed",
      "- code/: You report success, but the controller's own run on a fresh copy fails.
    tests failed: node checks/foundation.js
    All is well.

    [No test ran, so this counts as failed. A runner of your own must end with a line such as \`3 passed, 0 failed\`.]",
      "- code/checks/foundation.js: It has 10 lines, and the limit is 9. Split it.",
    ]
  `);
});

test("an implementer writes only in the plan's areas, and no more files than the goal allows", async () => {
  const id = `implement.${FOUNDATION}.1`;
  const write = (path) => call("write_file", { path, content: "x\n" });
  const room = await scriptedTask({
    config: QUICK,
    goal: { code_hygiene_policy: { max_files_per_iteration: 2 } },
    script: {
      [id]: (files) => [
        ["code/docs/guide.md", "code/stray.js", "code/.gitignore", "code/src/extra.js"].map(write),
        handIn(files),
        [call("delete_file", { path: "code/src/extra.js" }), call("submit")],
      ],
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  const advice = "If the work needs it, report a plan-gap ticket.";
  expect(room.results(id).slice(0, 3)).toEqual(
    [
      `You may not write code/docs/guide.md. Its area, manual, is no part of this plan. ${advice}`,
      `You may not write code/stray.js. No area owns it. ${advice}`,
      `You may not write code/.gitignore. No area owns it. ${advice}`,
    ].map((text) => ({ outcome: "denied", text })),
  );
  expect(rejections(room, id)).toMatchInlineSnapshot(`
    [
      "- code/: 3 files are changed, and one iteration may change 2. Merge some, or ask for a split.",
    ]
  `);
  expect(room.git("ls-files", "--others")).toBe("checks/foundation.js\npackage.json");
});

test("a verdict judges each obligation, and its tickets hold no private name", async () => {
  expect(
    await problemsOf(
      "verify",
      [
        sets("coverage-verdict", { obligations: [] }),
        (files) => Object.assign(files["out/coverage-verdict.json"].obligations[0], { status: "gap" }),
        sets("coverage-verdict", {
          abstract_delta_tickets: [ticket("implementation-gap", "It lacks splitIntoChunks.")],
        }),
      ],
      { units: [COUNTING] },
    ),
  ).toMatchInlineSnapshot(`
    [
      "- out/coverage-verdict.json $.obligations: public_surface:spec-counting:function:countWords has no verdict.",
      "- out/coverage-verdict.json $.abstract_delta_tickets: A gap needs a ticket that says what falls short.",
      "- out/coverage-verdict.json $.abstract_delta_tickets[0].summary: "splitIntoChunks" holds a name that is private to the original, or not listed in public_surface. Say it in other words, or with another example.",
    ]
  `);
});

test("a clean role's ticket that hits a private name loses that text, and the role is not told", async () => {
  const guess = { abstract_delta_tickets: [ticket("implementation-gap", "It lacks splitIntoChunks.")] };
  const room = await scriptedTask({
    config: QUICK,
    script: { [`implement.${FOUNDATION}.1`]: sets("implementation-draft", guess) },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(rejections(room, `implement.${FOUNDATION}.1`)).toEqual([]);
  expect(room.read("clean/tickets/ticket-foundation-001/abstract-delta-ticket.json").summary).toBe(
    "The gate withheld this text. Check the unit against its spec once more.",
  );
});

/** A task whose first draft has a second claim, which the first sanitizer takes out and reviews in each given way. */
function droppingClaim(...reviews) {
  const claim = { claim_id: "c2", claim: "It is quick.", evidence_status: "inferred", evidence_refs: ["e1"] };
  let scrubbed;
  return scriptedTask({
    config: QUICK,
    script: {
      [`analyse.${FOUNDATION}.1`]: spec((draft) => {
        scrubbed = structuredClone(draft);
        draft.edge_cases = [claim];
      }),
      [`sanitize.${FOUNDATION}.1`]: (files) =>
        tries(...reviews.map((review) => sets("sanitizer-review", review)))({
          ...files,
          "out/spec-draft.json": scrubbed,
        }),
    },
  });
}

const dropped = (kind) => ({ dropped: [{ ref: "c2", kind, reason: "It tells how." }] });

test("the sanitizer may not drop a claim silently, but may as a private detail", async () => {
  const room = await droppingClaim({}, dropped("private-detail"));
  expect((await room.run()).id).toBe("coverage-complete");
  expect(rejections(room, `sanitize.${FOUNDATION}.1`)).toMatchInlineSnapshot(`
    [
      "- out/spec-draft.json $: "c2" of the draft is gone. Keep it, or list it under dropped in your review.",
    ]
  `);
  expect(room.sessions()[3]).toBe(`plan.${FOUNDATION}.1`);
  expect(room.read(specRef(FOUNDATION, 1)).edge_cases).toEqual([]);
});

test("behaviour that the sanitizer drops goes back to the analyst before anything crosses", async () => {
  const room = await droppingClaim(dropped("behavior"));
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.sessions().slice(3, 5)).toEqual([`analyse.${FOUNDATION}.2`, `sanitize.${FOUNDATION}.2`]);
  expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain("- Say c2 again, as behaviour: It tells how.");
  expect(room.read(REFS.coverage).source_units[0].spec_version).toBe(1);
});

test("a draft that the sanitizer fails is quarantined, and the next analyst starts afresh", async () => {
  const room = await droppingClaim({ status: "failed", notes: "It reads like steps." });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain("Write the spec spec-foundation");
  expect(Object.keys(readTree(room.task.roots.quarantine)).map((path) => path.replace(/^drafts\/.*?\//, ""))).toEqual(
    ["analysis", "spec-draft"].map((kind) => draftRef(FOUNDATION, "analysed", kind)),
  );
});
