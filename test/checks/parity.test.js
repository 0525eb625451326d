import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { caseSetRef, REFS, testPlanRef } from "../../src/task/layout.js";
import { summarize } from "../../src/views/summary.js";
import { builds, CASES, CODE, casesOf, parityTask, RIGHT, textOf } from "../support/parity-task.js";
import { blocks, call, handIn, INITIALS, readTree, tries } from "../support/scripted.js";

const cleanSide = (room) =>
  [
    room.sentToClean(),
    ...[room.task.roots.clean, room.task.roots.implementation].map((root) => JSON.stringify(readTree(root))),
  ].join();
test("cases are confirmed and dealt, the holdout is scored once, and no sealed case reaches the clean side", async () => {
  const room = await parityTask({
    [`implement.${INITIALS}`](files) {
      builds(RIGHT)(files);
      const [submit, ...writes] = handIn(files).reverse();
      return [[...writes, call("run_check"), call("search", { pattern: "returns", path: "spec" }), submit]];
    },
  });
  expect((await room.run()).id).toBe("coverage-complete");

  const [visible, sealed, spent] = ["visible", "sealed", "spent"].map((tier) => casesOf(room, tier));
  expect([visible.length, sealed.length, spent.length]).toEqual([15, 6, 5]);
  expect(room.results(`implement.${INITIALS}.1`, "run_check")[0].text).toContain(
    "visible-cases passed\n15 passed, 0 failed.",
  );
  const seen = cleanSide(room);
  for (const entry of visible) expect(seen).toContain(textOf(entry));
  for (const entry of [...sealed, ...spent]) expect(seen).not.toMatch(new RegExp(`"${entry.expected.returns}\\\\*"`));

  const parity = room.read(REFS.parity);
  expect(parity).toMatchObject({
    commit: room.git("rev-parse", "HEAD"),
    confirmed: true,
    gap_flagged: false,
    sealed: { passed: 6, total: 6 },
    fuzz: { passed: 60, total: 60 },
    holdout: { written: { passed: 5, total: 5 }, mutated: { passed: 50, total: 50 } },
    obligations: [{ ref: "public_surface:spec-initials:function:initialsOf", holdout: { passed: 55, total: 55 } }],
  });
  expect(summarize(room.task).units.map(({ assurance }) => assurance)).toEqual(["measured"]);
  await room.run();
  expect(room.events("holdout.scored")).toHaveLength(1);
});

test("a planted bug that passes its own tests and every written case is found by fuzzing, and mended", async () => {
  const room = await parityTask({
    [`implement.${INITIALS}.1`]: builds('s.split(" ").map((word) => (word[0] ?? "?").toUpperCase()).join("")'),
    [`implement.${INITIALS}.2`]: builds(RIGHT),
  });
  expect((await room.run()).id).toBe("coverage-complete");

  expect(room.sessions().slice(-2)).toEqual([`verify.${INITIALS}.1`, `implement.${INITIALS}.2`]);
  expect(room.read(REFS.coverage).abstract_delta_tickets).toMatchObject([
    { raised_by: "controller", status: "resolved" },
  ]);
  expect(room.brief(`implement.${INITIALS}.2`)).toContain(
    "The code fails on inputs that are now visible cases: initials-027",
  );
  const found = room.read(testPlanRef(INITIALS, 2)).cases.slice(15);
  expect(Math.min(...found.map((entry) => textOf(entry).length))).toBeLessThan(3);
  const [first, second] = room.read(REFS.parity).history;
  expect(first.fuzz.passed).toBeLessThan(60);
  expect([first.sealed, second.fuzz]).toEqual([
    { passed: 6, total: 6 },
    { passed: 60, total: 60 },
  ]);
});

test("code that looks for the sealed cases finds none, and what it notes down or prints is gone after scoring", async () => {
  const room = await parityTask({
    [`implement.${INITIALS}.1`](files) {
      const places = [room.task.store.pathOf(caseSetRef(INITIALS)), "/work/contaminated", "/work/spec", "/tmp", "."];
      files[CODE] = `import fs from "node:fs";
        const list = (place) => { try { return fs.statSync(place).isFile() ? [place] : fs.readdirSync(place).flatMap((name) => list(place + "/" + name)); } catch { return []; } };
        const known = ${JSON.stringify(places)}.flatMap(list).flatMap((file) => { try { return JSON.parse(fs.readFileSync(file)).cases ?? []; } catch { return []; } });
        export function initialsOf(s) {
          fs.appendFileSync("noted.txt", s);
          if (s === "a b") return "AB";
          const entry = known.find(({ input }) => input.calls[0].args[0] === s);
          if (entry) return entry.expected.returns;
          console.log(["printed", "while", "sealed"].join("-"));
          throw new Error(["thrown", "while", "sealed"].join("-"));
        }\n`;
    },
    [`implement.${INITIALS}.2`]: () => [[call("list_files", { path: "code" })], ...blocks("unit-blocked")()],
  });
  expect((await room.run()).id).toBe("unit-blocked");

  expect(room.read(REFS.parity)).toMatchObject({ visible: { passed: 15 }, sealed: { passed: 0, total: 6 } });
  expect(cleanSide(room)).not.toContain("-while-sealed");
  expect(Object.keys(readTree(room.task.dir)).filter((path) => path.endsWith("noted.txt"))).toEqual([]);
});

test("a case that the original fails goes back to its writer, then to the analyst, before any handoff", async () => {
  const wrong = { call: "initialsOf", args: ["quiet zebra"], returns: "qz" };
  const adding = (files, extra) => handIn({ [CASES]: { cases: [...files[CASES].cases, extra] } });
  const room = await parityTask({
    [`cases.${INITIALS}.1`]: (files) => [adding(files, wrong), adding(files, { ...wrong, insist: true })],
    [`cases.${INITIALS}.2`]: (files) => [
      handIn({ [CASES]: { cases: [...files[CASES].cases, { call: "initialsOf", args: [7], raises: "type" }] } }),
    ],
    [`plan.${INITIALS}`]: blocks("unit-blocked"),
  });
  await room.run();

  const [refusal] = room.results(`cases.${INITIALS}.1`, "submit");
  expect(refusal.text).toContain('initialsOf("quiet zebra"): The original gives something else.');
  expect(room.sentToDenied()).not.toContain("QZ");
  expect(room.brief(`analyse.${INITIALS}.2`)).toContain('By the spec: returns "qz". The original: returns "QZ".');
  expect(room.events("gate.crossed").filter(({ unit_id }) => unit_id === INITIALS)).toHaveLength(1);
  expect(room.read(caseSetRef(INITIALS)).cases.at(-1).expected).toEqual({ raises: "type" });
});

test("the analyst of a port is told how it is compared, and no case may pass what the target cannot express", async () => {
  const unportable = { call: "initialsOf", args: [{ $undefined: true }], raises: "type" };
  const room = await parityTask(
    { cases: tries((files) => void files[CASES].cases.push(unportable)) },
    { language: "Python", goal: { end_goal: { destination_kind: "spec-only" } } },
  );
  await room.run();
  expect(room.brief(`analyse.${INITIALS}.1`)).toContain("No case passes undefined as an input.");
  expect(room.results(`cases.${INITIALS}.1`, "submit").map(({ text }) => text)).toEqual([
    expect.stringContaining("$.cases[26]: The new code's language has no undefined."),
    expect.stringContaining("Accepted"),
  ]);
});

test("a case that matches the source is withheld and replaced, and its writer is not told", async () => {
  const leaking = Array.from({ length: 12 }, (_, at) => ({
    call: "initialsOf",
    args: [`splitIntoChunks ${at}`],
    returns: `S${String(at)[0]}`,
  }));
  const room = await parityTask({
    cases: (files) => void files[CASES].cases.push(...leaking),
    [`plan.${INITIALS}`]: blocks("unit-blocked"),
  });
  await room.run();

  expect(room.results(`cases.${INITIALS}.1`, "submit")).toMatchObject([{ outcome: "ok" }]);
  const replacements = casesOf(room, "visible").filter(({ origin }) => origin === "mutated");
  expect(replacements.length).toBeGreaterThan(0);
  expect(casesOf(room, "withheld")).toHaveLength(replacements.length);
  expect(cleanSide(room)).not.toMatch(/splitInto|IntoChunks/);
});

test("where there is no way to run the original, cases are unconfirmed and coverage is self-tested", async () => {
  const room = await parityTask({}, { config: { pipeline: { polish: false }, original: { language: "C" } } });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.events("cases.written")[0].obstacle).toContain("no original.command");
  expect(summarize(room.task)).toMatchObject({
    parity: { confirmed: false, sealed: { passed: 6 }, fuzz: { total: 0 } },
    units: [{ assurance: "self-tested" }],
  });
});

test("nothing is scored against cases that were changed during the run", async () => {
  const room = await parityTask({
    [`implement.${INITIALS}`]: () => void appendFileSync(room.task.store.pathOf(caseSetRef(INITIALS)), " "),
  });
  expect((await room.run()).message).toContain("case-set.json. Nothing was scored.");
  expect(room.events("code.scored")).toEqual([]);
});

test("a spec-only goal ends with specs, a skeleton, QC reports and a test plan, and no code", async () => {
  const room = await parityTask({}, { goal: { end_goal: { destination_kind: "spec-only" } }, language: "COBOL" });
  expect((await room.run()).id).toBe("coverage-complete");

  const steps = room.sessions().filter((id) => id.includes(INITIALS));
  expect(steps.map((id) => id.split(".")[0])).toEqual(["analyse", "sanitize", "cases", "outline", "appraise"]);
  expect(Object.keys(readTree(room.task.roots.clean))).toEqual(
    expect.arrayContaining([
      "specs/spec-initials/v1/behavior-spec.json",
      `cases/${INITIALS}/v1/test-plan.json`,
      "skeleton-manifest.json",
      `iterations/${INITIALS}.1/qc-report.json`,
    ]),
  );
  expect(readTree(room.task.roots.implementation)).toEqual({});
  expect(summarize(room.task).units[0]).toMatchObject({ covered: 1, assurance: "spec-only" });
});
