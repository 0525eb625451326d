import { appendFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { renderReport } from "../../src/report/report.js";
import { addMember } from "../../src/report/team.js";
import { decideIncident } from "../../src/runner/incidents.js";
import { call, handIn, ORIGINAL, scriptedTask } from "../support/scripted.js";

const HOSTILE = `"'><script>alert(1)</script><img src=x onerror=alert(2)>`;
const firstScreenOf = (page) => /<header>.*<\/header>/s.exec(page)[0];

test("the report tells each stage as it is, shows a match beside the original, and keeps hostile text as text", async () => {
  const recalled = `${ORIGINAL["lib/tally-engine.js"]}// ${HOSTILE}\n`;
  const script = {
    plan: (files) => [[call("read_file", { path: `source/${HOSTILE}` })], handIn(files)],
    implement: (files) => void Object.assign(files, { "code/src/<i>recalled.js": recalled }),
  };
  const room = await scriptedTask({
    script,
    requester: HOSTILE,
    authorization: `We own it. \u202e\u001b[2J${HOSTILE}`,
  });
  expect(firstScreenOf(renderReport(room.task))).toContain("has not been laid out yet");
  expect(renderReport(room.task)).not.toContain("✓ Yes");

  await room.run();
  expect(firstScreenOf(renderReport(room.task))).toMatch(
    /not complete.*contamination-suspected.*1 incident: 0 rebuilt, 0 accepted by a person, 1 open/s,
  );
  await decideIncident(room.task, "accept", HOSTILE);
  await addMember(room.task, { name: HOSTILE, side: "clean", role: HOSTILE });
  await room.run();

  const page = renderReport(room.task);
  expect(firstScreenOf(page)).toMatch(/The work is complete.*chose to keep it.*✗ No.*no legal opinion/s);
  const [, ours, theirs] = /class="pair">.*?<pre>(.*?)<\/pre>.*?<pre>(.*?)<\/pre>/s.exec(page);
  expect([ours, theirs]).toEqual([
    expect.stringContaining("splitIntoChunks"),
    expect.stringContaining("splitIntoChunks"),
  ]);
  expect(page).toContain("Quarantined, then kept by a person. Their reason: &quot;&#39;&gt;&lt;script&gt;");
  expect(page).toMatch(/Refused calls.*source\/.*&lt;script&gt;/s);
  expect(page).not.toMatch(/<(script|img|i|link|iframe)\b|href="(?!#)|url\(/);
  expect([page.includes("\u202e"), page.includes("\u001b")]).toEqual([false, false]);

  rmSync(room.source, { recursive: true });
  expect(renderReport(room.task)).toContain("This text has changed or gone");
  appendFileSync(room.task.store.pathOf("contaminated/public-names.json"), " ");
  expect(() => renderReport(room.task)).toThrow(/public-names\.json/);
});
