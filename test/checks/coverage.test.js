import { expect, test } from "vitest";
import { judgeCoverage } from "../../src/checks/coverage.js";

const REF = "public_surface:spec-counting:function:countWords";

function evidence() {
  return {
    spec: {
      spec_id: "spec-counting",
      compatibility_level: "behavior-compatible",
      public_surface: [{ name: "countWords", kind: "function" }],
      invariants: [],
      test_scenarios: [{ scenario_id: "s1", coverage: [REF] }],
    },
    plan: { work_items: [{ work_item_id: "w1", public_contract_refs: [REF] }] },
    report: { final_status: "complete", completed_work_items: ["w1"] },
    qc: { untested_scenarios: [] },
    check: { verification_results: [{ command_id: "tests", status: "passed" }] },
    verdict: { obligations: [{ ref: REF, status: "covered" }] },
  };
}

test("an obligation with all four links is covered", () => {
  expect(judgeCoverage(evidence())).toEqual({
    obligations: [
      { ref: REF, status: "covered", scenario_refs: ["s1"], work_item_refs: ["w1"], verification_refs: ["tests"] },
    ],
    gaps: [],
  });
});

test.each([
  ["no scenario", (e) => e.spec.test_scenarios.pop(), "no tested scenario"],
  ["an untested scenario", (e) => e.qc.untested_scenarios.push({ scenario_id: "s1" }), "no tested scenario"],
  ["no work item", (e) => e.plan.work_items.pop(), "no work item"],
  ["an unfinished item", (e) => e.report.completed_work_items.pop(), "an unfinished work item"],
  [
    "one of two items unfinished",
    (e) => e.plan.work_items.push({ work_item_id: "w2", public_contract_refs: [REF] }),
    "an unfinished work item",
  ],
  [
    "a verdict of gap",
    (e) => Object.assign(e.verdict.obligations[0], { status: "gap" }),
    "no covered verdict from the manager",
  ],
  ["no verdict", (e) => delete e.verdict, "no covered verdict from the manager"],
])("with %s, it is a gap", (_name, breakLink, why) => {
  const broken = evidence();
  breakLink(broken);
  expect(judgeCoverage(broken)).toMatchObject({ obligations: [{ status: "gap" }], gaps: [`${REF} has ${why}.`] });
});

test.each([
  ["The verification tests fails.", (e) => Object.assign(e.check.verification_results[0], { status: "failed" })],
  ["The implementer's report is partial.", (e) => Object.assign(e.report, { final_status: "partial" })],
  ["The invariant i1 is untested.", (e) => e.spec.invariants.push({ claim_id: "i1" })],
  ["The manager has not compared the code with the original.", (e) => e.spec.public_surface.pop() && delete e.verdict],
])("no link is broken, and yet: %s", (gap, spoil) => {
  const spoilt = evidence();
  spoil(spoilt);
  expect(judgeCoverage(spoilt).gaps).toEqual([gap]);
});
