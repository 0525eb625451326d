import { expect } from "vitest";
import { outcomeOf } from "./crash.js";
import { readTree } from "./scripted.js";
import { goodFiles } from "./scripted-roles.js";

const STEPS = ["analyse", "sanitize", "plan", "implement"];
const SESSIONS = ["decompose.1", ...STEPS.map((step) => `${step}.unit-foundation.1`), "polish.1"];

export function expectFinished(room) {
  expect(outcomeOf(room)).toMatchObject({
    stop: "coverage-complete",
    commits: expect.stringMatching(/^\w+ Build unit-foundation\n$/),
    commitsAreJournaled: true,
    uncommitted: "",
    edited: [],
    sessions: SESSIONS.map((id) => `${id} submitted`),
  });
  const written = goodFiles({ step: "implement", unit: "unit-foundation", brief: "" });
  for (const [path, text] of Object.entries(readTree(room.task.roots.implementation))) {
    if (!path.startsWith(".git/")) expect(text).toBe(written[`code/${path}`]);
  }
}
