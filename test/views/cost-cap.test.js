import { expect, test } from "vitest";
import { Narrator } from "../../src/ui/narrator.js";
import { scriptedTask } from "../support/scripted.js";

const script = { decompose: () => [{ fault: "billing" }] };

/** What the terminal says as the latest run starts. */
function saidAtStart(room) {
  const lines = new Narrator().read(room.events("run.started").at(-1));
  return lines.map((line) => line.at(-1).replace(/^ budget +/, ""));
}

test("a cap is carried into the command that goes on, and a run that drops it says so", async () => {
  const prices = { "compatible:scripted": { input: 1, output: 1 } };
  const room = await scriptedTask({ script, config: { model_preferences: { prices } } });
  const stop = await room.run({ maxCostUsd: 2.5 });
  expect(stop).toMatchObject({ id: "provider-unavailable", next_command: expect.stringContaining("--max-cost 2.5") });
  expect(saidAtStart(room)).toEqual([]);
  expect((await room.run()).next_command).not.toContain("--max-cost");
  expect(saidAtStart(room)).toEqual(["This run has no cost cap: --max-cost 2.5 bound only the last one."]);
});

test("a run says at its start which models have no price, and which seats no cap binds", async () => {
  const room = await scriptedTask({
    script,
    config: { model_preferences: { domain_overrides: { clean: "external" } } },
  });
  await room.run();
  expect(saidAtStart(room)).toEqual(["compatible:scripted has no known price. Set it in model_preferences.prices."]);
  await room.run({ maxCostUsd: 1 });
  expect(saidAtStart(room)).toEqual([
    expect.stringContaining("no known price. The cap counts it at $10 in and $50 out"),
    expect.stringContaining("No cap on cost or tokens binds external"),
  ]);
});

test("max_minutes ends an agent that makes no call", async () => {
  const room = await scriptedTask({ model: "agent:sleep 600", goal: { controller_policy: { max_minutes: 5 } } });
  // The time is read as the run begins and before the agent starts. At any later reading it is up.
  const times = [0, 0];
  const stop = await room.run({ clock: { now: () => times.shift() ?? 300_000 } });
  expect(stop).toMatchObject({ id: "budget-exhausted", message: expect.stringContaining("max_minutes") });
});
