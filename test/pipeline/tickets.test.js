import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { REFS, specRef, ticketRef } from "../../src/task/layout.js";
import {
  blocks,
  COUNTING,
  FOUNDATION,
  INITIALS,
  scriptedTask,
  sets,
  ticket,
  tries,
  unitDraft,
} from "../support/scripted.js";

const QUICK = { pipeline: { polish: false, commit: false } };
const EACH_POLISHED = { pipeline: { polish: "each-unit" } };
const raises = (kind) => sets("coverage-verdict", { abstract_delta_tickets: [ticket(kind)] });
const addsFile = (files) => void Object.assign(files, { "code/src/blank.js": "export const blank = 0;\n" });
const splitsInto = (ids, more) => sets("units", { units: ids.map(unitDraft), ...more });
const iterations = (room) => room.events("iteration.ended").map(({ unit_id, covered }) => [unit_id, covered]);
const tickets = (room) => room.read(REFS.coverage).abstract_delta_tickets.map((t) => [t.kind, t.raised_by, t.status]);
const stepsAfter = (room, id) => {
  const ids = room.sessions();
  return ids.slice(ids.indexOf(id) + 1).map((session) => session.split(".")[0]);
};

test("an implementation gap repeats only the sanitizer, the implementer and the manager", async () => {
  const room = await scriptedTask({
    units: [COUNTING],
    config: EACH_POLISHED,
    script: { [`verify.${COUNTING}.1`]: raises("implementation-gap"), [`implement.${COUNTING}.2`]: addsFile },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(stepsAfter(room, `verify.${COUNTING}.1`)).toEqual(["sanitize", "implement", "verify"]);
  expect(room.read(ticketRef("ticket-counting-001"))).toEqual({
    ticket_id: "ticket-counting-001",
    ...ticket("implementation-gap"),
  });
  expect(room.brief(`implement.${COUNTING}.2`)).toContain(
    "- ticket-counting-001 (implementation-gap): Blank text is not handled. Wanted: Handle blank text.",
  );
  expect(tickets(room)).toEqual([["implementation-gap", "contaminated-manager-verifier", "resolved"]]);
  expect(room.git("show", "--name-only", "--format=%s")).toBe(`Mend ${COUNTING}\n\nsrc/blank.js`);
});

test("an implementer's plan gap goes back to the architect, and unfinished work is not committed", async () => {
  const partial = {
    final_status: "partial",
    completed_work_items: [],
    blocked_work_items: [{ work_item_id: "w1", reason: "No area for it." }],
    abstract_delta_tickets: [ticket("plan-gap")],
  };
  const room = await scriptedTask({
    units: [COUNTING],
    config: EACH_POLISHED,
    script: { [`implement.${COUNTING}.1`]: sets("implementation-draft", partial) },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(stepsAfter(room, `implement.${COUNTING}.1`)).toEqual(["sanitize", "plan", "implement", "polish", "verify"]);
  expect(room.git("log", "--name-only", "--format=%s")).toBe("Add counting\n\nchecks/counting.js\nsrc/counting.js");
});

test("a spec gap makes a second version of the spec, and leaves the first as it was", async () => {
  const room = await scriptedTask({
    units: [COUNTING],
    config: QUICK,
    script: {
      [`verify.${COUNTING}.1`]: raises("missing-acceptance-criterion"),
      [`analyse.${COUNTING}.2`]: sets("spec-draft", { summary: "Blank text has no words." }),
    },
  });
  await room.run({ maxIterations: 1 });
  const first = () => readFileSync(room.task.store.pathOf(specRef(COUNTING, 1)), "utf8");
  const before = first();
  expect((await room.run()).id).toBe("coverage-complete");
  expect(stepsAfter(room, `verify.${COUNTING}.1`)).toEqual(["analyse", "sanitize", "plan", "implement", "verify"]);
  expect(first()).toBe(before);
  expect(room.read(specRef(COUNTING, 2)).summary).toBe("Blank text has no words.");
  expect(room.brief(`implement.${COUNTING}.2`)).toContain("- spec/specs/spec-counting/v2/behavior-spec.json");
});

test("a revised spec with the same obligations keeps its plan, and its code is not polished again", async () => {
  const room = await scriptedTask({
    units: [COUNTING],
    config: EACH_POLISHED,
    script: { [`verify.${COUNTING}.1`]: raises("ambiguity"), [`implement.${COUNTING}.2`]: addsFile },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(stepsAfter(room, `verify.${COUNTING}.1`)).toEqual(["analyse", "sanitize", "implement", "verify"]);
});

test("a later unit's roles read the foundation's spec, and get only a line on each other spec", async () => {
  const units = [unitDraft(FOUNDATION), unitDraft(COUNTING), { ...unitDraft(INITIALS), depends_on: [COUNTING] }];
  const room = await scriptedTask({
    config: QUICK,
    script: { decompose: sets("units", { units }), [`plan.${INITIALS}`]: blocks("unit-blocked") },
  });
  await room.run();
  for (const step of ["analyse", "plan"]) {
    const brief = room.brief(`${step}.${INITIALS}.1`);
    const readFirst = brief.split("## Read first")[1].split("##")[0];
    expect([readFirst.includes("spec-foundation"), readFirst.includes("spec-counting")]).toEqual([true, false]);
    expect(brief).toContain("spec-counting/v1/behavior-spec.json: Provide the counting part. Its names: countWords.");
  }
  expect(room.brief(`plan.${INITIALS}.1`)).toContain(`It has node ${process.versions.node}.`);

  await room.approve();
  await room.run();
  expect(room.brief(`plan.${INITIALS}.2`)).toContain("known to work there: node --test");
  expect(room.events("runner.proven")).toHaveLength(1);
});

test("a unit that was set aside between its new spec and its new plan is planned when it is taken up", async () => {
  const room = await scriptedTask({
    units: [COUNTING],
    config: QUICK,
    script: { [`verify.${COUNTING}.1`]: raises("ambiguity"), [`plan.${COUNTING}.2`]: blocks("unit-blocked") },
  });
  await room.run();
  await room.reject("Later.");
  expect((await room.run({ units: [COUNTING] })).id).toBe("coverage-complete");
  expect(stepsAfter(room, `plan.${COUNTING}.2`)).toEqual(["plan", "implement", "verify"]);
});

test("a split replaces the unit by smaller ones", async () => {
  const room = await scriptedTask({
    config: QUICK,
    units: [FOUNDATION, "unit-text"],
    script: {
      "analyse.unit-text": blocks("split-required"),
      "decompose.2": tries(() => {}, splitsInto([FOUNDATION, COUNTING, INITIALS])),
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.results("decompose.2", "submit")[0].text).toContain("Replace unit-text by smaller units.");
  expect(iterations(room)).toEqual([
    [FOUNDATION, true],
    ["unit-text", false],
    [COUNTING, true],
    [INITIALS, true],
  ]);
  expect(tickets(room)).toEqual([["split-required", "contaminated-source-analyst", "resolved"]]);
});

test("the split of a chosen unit needs a person, and does not widen the run to other units", async () => {
  const room = await scriptedTask({
    config: QUICK,
    units: [FOUNDATION, "unit-text", INITIALS],
    script: {
      "analyse.unit-text": blocks("split-required"),
      "decompose.2": splitsInto([FOUNDATION, COUNTING, INITIALS]),
    },
  });
  await room.run({ mode: "attended" });
  expect((await room.run({ units: ["unit-text"] })).id).toBe("spec-delta-required");
  await room.approve();
  expect((await room.run()).message).toBe(`The chosen units are covered. Still to do: ${INITIALS}.`);
});

const LEAD = { description: "Texts can be abbreviated.", priority: "high", source_ref: "source/README.md" };
const leads = (room) => room.read(REFS.coverage).source_units.flatMap((row) => row.discovery_leads);

test("an urgent lead holds back the handoff until the manager has placed it", async () => {
  const placed = { leads: [{ lead_id: "lead-foundation-001", follow_up_unit: INITIALS, notes: "A unit of its own." }] };
  const room = await scriptedTask({
    config: QUICK,
    script: {
      [`analyse.${FOUNDATION}`]: sets("analysis", { discovery_leads: [LEAD] }),
      "decompose.2": tries(() => {}, splitsInto([FOUNDATION, INITIALS], placed)),
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.sessions().slice(1, 4)).toEqual([`analyse.${FOUNDATION}.1`, "decompose.2", `sanitize.${FOUNDATION}.1`]);
  expect(room.results("decompose.2", "submit")[0].text).toContain("Give lead-foundation-001 to one of the units");
  expect(room.brief(`analyse.${INITIALS}.1`)).toContain(LEAD.description);
  expect(room.sentToDenied()).not.toContain(LEAD.description);
  expect(leads(room)).toMatchObject([{ status: "resolved", follow_up_unit: INITIALS }]);
});

test.each([
  [FOUNDATION, [true, true, true]],
  [COUNTING, [true, false, true]],
])("an urgent lead that is given to %s, whose spec is written, has it written again", async (unit, covered) => {
  const room = await scriptedTask({
    config: QUICK,
    units: [FOUNDATION, COUNTING],
    script: {
      [`analyse.${COUNTING}.1`]: sets("analysis", { discovery_leads: [LEAD] }),
      "decompose.2": sets("units", {
        leads: [{ lead_id: "lead-counting-001", follow_up_unit: unit, notes: "It fits there." }],
      }),
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(iterations(room)).toEqual([FOUNDATION, COUNTING, unit].map((id, at) => [id, covered[at]]));
  expect(room.brief(`analyse.${unit}.2`)).toContain(LEAD.description);
});

test("an open question goes to the analyst, then to the user, whose answer only the analyst reads", async () => {
  const asks = sets("spec-draft", { open_questions: ["Is a dash a word?"] });
  const room = await scriptedTask({
    config: QUICK,
    script: { [`analyse.${FOUNDATION}.1`]: asks, [`analyse.${FOUNDATION}.2`]: asks },
  });
  expect(await room.run()).toMatchObject({
    id: "unit-blocked",
    message:
      "The spec has open questions: Is a dash a word?\nThe evidence cannot answer them. Approve with your answer as the reason.",
  });
  expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain(
    "ticket-foundation-001 (ambiguity): The spec has open questions",
  );
  await room.approve("Yes, see splitIntoChunks.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.brief(`analyse.${FOUNDATION}.3`)).toContain("A person says: Yes, see splitIntoChunks.");
  expect(room.sentToDenied()).not.toContain("splitIntoChunks");
  expect(tickets(room)).toEqual(Array(2).fill(["ambiguity", "controller", "resolved"]));
});

test("an untested scenario keeps the unit from being covered, whatever the manager says", async () => {
  const untested = sets("qc-draft", { untested_scenarios: [{ scenario_id: "s1", reason: "No time." }] });
  const room = await scriptedTask({ config: QUICK, script: { [`implement.${FOUNDATION}.1`]: untested } });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.events("iteration.ended")[0].gaps[0]).toBe(
    "public_surface:spec-foundation:package:wordtally has no tested scenario.",
  );
  expect(tickets(room)).toEqual([["test-gap", "controller", "resolved"]]);
});
