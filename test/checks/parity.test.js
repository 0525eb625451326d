import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { caseSetRef, REFS, testPlanRef } from "../../src/task/layout.js";
import { summarize } from "../../src/views/summary.js";
import { blocks, call, handIn, INITIALS, readTree, scriptedTask, tries } from "../support/scripted.js";

const CODE = "code/src/initials.js";
const VERDICT = "out/coverage-verdict.json";
const CASES = "out/cases.json";

const parityTask = (script, request) =>
  scriptedTask({
    units: [INITIALS],
    withCases: true,
    goal: { parity_policy: { fuzz_inputs: 60 } },
    config: { pipeline: { polish: false } },
    script,
    ...request,
  });
const casesOf = (room, ...tiers) => room.read(caseSetRef(INITIALS)).cases.filter(({ tier }) => tiers.includes(tier));
const textOf = ({ input }) => input.calls[0].args[0];
const cleanSide = (room) =>
  [
    room.sentToClean(),
    ...[room.task.roots.clean, room.task.roots.implementation].map((root) => JSON.stringify(readTree(root))),
  ].join();
const RIGHT = 's.split(/\\s+/).filter(Boolean).map((word) => word[0].toUpperCase()).join("")';
const builds = (body) => (files) =>
  void Object.assign(files, { [CODE]: `export const initialsOf = (s) => ${body};\n` });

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

test("the manager's counterexample is tried on both programs, and one that holds is repaired in one session", async () => {
  const showing = (files, text) =>
    handIn({ [VERDICT]: { ...files[VERDICT], counterexamples: [{ call: "initialsOf", args: [text] }] } });
  const room = await parityTask({
    [`implement.${INITIALS}.1`]: builds(`s === "9 lives" ? "" : ${RIGHT}`),
    [`verify.${INITIALS}.1`]: (files) => [showing(files, "8 lives"), showing(files, "9 lives")],
  });
  expect((await room.run()).id).toBe("coverage-complete");

  expect(room.results(`verify.${INITIALS}.1`, "submit")[0].text).toContain("Both programs give the same.");
  expect(room.sessions().slice(-2)).toEqual([`verify.${INITIALS}.1`, `implement.${INITIALS}.2`]);
  expect(room.read(testPlanRef(INITIALS, 2)).cases.at(-1).expected).toEqual({ returns: "9L" });
});

test("code that answers from a table of the visible cases is flagged, and each failed sealed case is replaced", async () => {
  const room = await parityTask({
    [`implement.${INITIALS}`](files, { attempt }) {
      const { cases } = room.read(testPlanRef(INITIALS, attempt));
      const table = Object.fromEntries([
        ["a b", "AB"],
        ...cases.map((entry) => [textOf(entry), entry.expected.returns]),
      ]);
      builds(`(${JSON.stringify(table)})[s]`)(files);
    },
  });
  expect((await room.run({ maxIterations: 2 })).id).toBe("iteration-limit-reached");

  const { history, holdout } = room.read(REFS.parity);
  expect(history.map(({ sealed, gap_flagged }) => [sealed, gap_flagged])).toEqual(
    Array(2).fill([{ passed: 0, total: 6 }, true]),
  );
  expect(holdout).toBeNull();
  expect(casesOf(room, "sealed").map(({ origin }) => origin)).toEqual(Array(6).fill("mutated"));
  expect(summarize(room.task).units[0].gaps.join("\n")).toMatch(/^src\/initials\.js:1: /m);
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

test("what the goal changes is not run on the original, and the manager may exclude a mismatch only on a listed ground", async () => {
  const change = "Text of more than six words gives the word many.";
  const goal = { feature_policy: { add_features: [change] }, parity_policy: { fuzz_inputs: 60, threshold: 1 } };
  const room = await parityTask(
    {
      cases: (files) =>
        void files[CASES].cases.push({
          call: "initialsOf",
          args: ["a b c d e f g"],
          returns: "many",
          goal_change: change,
        }),
      [`implement.${INITIALS}`]: builds(`((all) => (all.length > 6 ? "many" : all))(${RIGHT})`),
      [`verify.${INITIALS}`]: (files, { brief }) =>
        ["I like it", "goal-1"].map((ground) => {
          const excluded_mismatches = brief.match(/(?<=^- )found-\d+/gm).map((case_id) => ({ case_id, ground }));
          return handIn({
            "out/coverage-verdict.json": { ...files["out/coverage-verdict.json"], excluded_mismatches },
          });
        }),
    },
    { goal },
  );
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.results(`verify.${INITIALS}.1`, "submit")[0].text).toContain("The ground is one of: goal-1.");
  expect(room.read(REFS.parity).excluded[0].ground).toBe(`The goal changes or leaves out: ${change}`);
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
