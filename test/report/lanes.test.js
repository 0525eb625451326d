import { expect, test } from "vitest";
import { stateOf } from "../../src/report/attestation.js";
import { claimsOf } from "../../src/report/claims.js";
import { renderReport } from "../../src/report/report.js";
import { showDecision, showIncidents } from "../../src/ui/incidents.js";
import { paint } from "../../src/ui/output.js";
import { COUNTING, FOUNDATION, INITIALS, ORIGINAL, scriptedTask } from "../support/scripted.js";

const journal = (...events) => events.map((event, at) => ({ ...event, seq: at + 1 }));
const claim = (entries, id) => claimsOf(entries).find((one) => one.id === id);
const checks = (unit_id, tree_sha256, passed, verdict = "clear") => [
  { type: "step.taken", unit_id },
  { type: "code.verified", unit_id, tree_sha256, passed, unlanded: true },
  { type: "code.screened", unit_id, tree_sha256, verdict, gaps: 0 },
];
const LANDED = [...checks("a", "one", true), { type: "code.landed", unit_id: "a", tree_sha256: "one" }];

test("a lane's checks say nothing of the implementation until its code lands", () => {
  expect(claim(journal(...checks("a", "one", true)), "tests").basis).toBe("not tested");
  const entries = journal(...LANDED, ...checks("a", "polished", false), {
    type: "holdout.scored",
    tree_sha256: "one",
    passed: 3,
    total: 3,
  });
  expect([claim(entries, "tests").holds, claim(entries, "parity").holds]).toEqual([true, true]);
  expect(stateOf(entries)).toEqual([{ name: "code", sha256: "one" }]);
});

test("another lane's clear code does not hide a match that awaits a decision", () => {
  const opened = { type: "incident.opened", incident_id: "i", unit_id: "b", cause: "code-match" };
  expect(claim(journal(...checks("b", "two", true, "block"), opened, ...LANDED), "no-copy").holds).toBe(false);
});

test("two incidents are decided by their units, and the report says where the checks alone gave a verdict", async () => {
  const implement = (files, { unit }) => {
    if (unit !== FOUNDATION) files[`code/src/${unit}.js`] = ORIGINAL["lib/tally-engine.js"];
  };
  const room = await scriptedTask({ units: [FOUNDATION, COUNTING, INITIALS], script: { implement } });
  await room.run({ jobs: 4 });
  const task = room.task.dir;
  const listing = showIncidents({ task })
    .lines.map((line) => paint(line, {}))
    .join("\n");
  for (const unit of [COUNTING, INITIALS]) expect(listing).toContain(`incident rebuild --unit ${unit}`);
  await expect(showDecision({ task }, "rebuild")).rejects.toMatchObject({ code: "UNIT_NEEDED" });
  await showDecision({ task, unit: INITIALS }, "rebuild");
  const open = showIncidents({ task }).json.incidents.filter(({ decision }) => decision === "open");
  expect(open).toMatchObject([{ unit_id: COUNTING }]);

  const page = renderReport(room.task);
  expect(page.match(/last verdict by the checks alone/g)).toHaveLength(1);
  expect(page).not.toContain("NaN");
});
