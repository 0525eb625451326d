import { describe, expect, onTestFinished, test, vi } from "vitest";
import { amendTask } from "../../src/admin/amend.js";
import { REFS } from "../../src/task/layout.js";
import { estimateLines } from "../../src/ui/estimate.js";
import { paint } from "../../src/ui/output.js";
import { costLines } from "../../src/ui/spending.js";
import { costsOf } from "../../src/views/costs.js";
import { estimateTask } from "../../src/views/estimate-task.js";
import { summarize } from "../../src/views/summary.js";
import { COUNTING, call, FOUNDATION, handIn, INITIALS, readTree, scriptedTask } from "../support/scripted.js";

const PRICE = { input: 3, output: 15, cache_read: 0.3 };
const pipeline = { polish: false, commit: false };
const priced = (price = PRICE) => ({ pipeline, model_preferences: { prices: { "compatible:scripted": price } } });
const bounded = (controller_policy) => ({ goal: { controller_policy } });
const attended = { mode: "attended" };
/** The manager takes five turns. */
const script = { decompose: (files) => [...Array(4).fill([call("list_files")]), handIn(files)] };

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const charges = (room) => room.events("model.replied").map(({ cost_usd }) => cost_usd);
const shown = (lines) => lines.map((line) => paint(line, {})).join("\n");

async function expectToGoOn(room, options) {
  expect(await room.run({ ...attended, ...options })).toMatchObject({ id: "approval-needed" });
  expect(room.sessions()).toEqual(["decompose.1"]);
  expect(room.server.requests).toHaveLength(5);
}

describe("budgets", () => {
  // Only output has a price, so that a cap can fall between two turns.
  const config = priced({ input: 0, output: 1000 });

  test.each([
    ["--max-cost", {}, { maxCostUsd: 0.02 }],
    ["the goal's cap", { maxCostUsd: 0.02 }, {}],
  ])("%s is passed by one call at most, and the suggested amount goes on in mid-session", async (_, task, options) => {
    const room = await scriptedTask({ script, config, ...task });
    const stop = await room.run({ ...attended, ...options });
    expect(stop.id).toBe("budget-exhausted");
    expect(sum(charges(room))).toBeGreaterThanOrEqual(0.02);
    expect(sum(charges(room).slice(0, -1))).toBeLessThan(0.02);

    const amount = Math.ceil((await estimateTask(room.task)).cost_usd.expected);
    expect(stop.next_command).toContain(`resume --max-cost ${amount} `);
    await expectToGoOn(room, { maxCostUsd: amount });
  });

  test("the goal's cap spans runs, and a model of unknown price counts against it", async () => {
    const room = await scriptedTask({ script, maxCostUsd: 0.001 });
    await room.run();
    expect((await room.run()).message).toContain("compatible:scripted has no known price");
    expect(charges(room)).toEqual([null]);
    const { costs } = summarize(room.task);
    expect(costs.total.cost_usd).toBeNull();
    expect(shown(costLines(costs))).toMatch(/^Total .* unknown$/m);
    expect(shown(estimateLines(await estimateTask(room.task)))).not.toContain("$");
  });

  test("max_tokens stops, and goes on once it is amended", async () => {
    const room = await scriptedTask({ script, ...bounded({ max_tokens: 10 }) });
    expect((await room.run(attended)).message).toContain("max_tokens of 10");
    expect(room.server.requests).toHaveLength(1);
    await amendTask(room.task, { ...bounded({ max_tokens: 1e7 }), reason: "More." }, async () => {});
    await expectToGoOn(room);
  });

  test("max_turns_per_session stops, and each resume allows as many again", async () => {
    const room = await scriptedTask({ script, ...bounded({ max_turns_per_session: 3 }) });
    expect((await room.run(attended)).message).toContain("has used its 3 turns");
    await expectToGoOn(room);
  });

  test("max_minutes stops, and the clock starts again with the next run", async () => {
    vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
    onTestFinished(() => vi.useRealTimers());
    const slow = (files) => vi.setSystemTime(Date.now() + 3_600_000) && script.decompose(files);
    const room = await scriptedTask({ script: { decompose: slow }, ...bounded({ max_minutes: 30 }) });
    expect((await room.run(attended)).message).toContain("max_minutes of 30");
    expect(room.server.requests).toHaveLength(1);
    room.script = script;
    await expectToGoOn(room);
  });
});

test("cost rows add up to the journal's usage at the config's price, and sharpen the estimate", async () => {
  const room = await scriptedTask({ config: priced(), units: [FOUNDATION, COUNTING, INITIALS] });
  const files = readTree(room.home);
  const before = await estimateTask(room.task);
  expect(readTree(room.home)).toEqual(files);
  expect(before).toMatchObject({ split: false, units: 1, measured_units: 0, iterations: { low: 1, high: 2 } });

  await room.run({ maxIterations: 2 });
  const replies = room.events("model.replied");
  const used = (kind) => sum(replies.map(({ usage }) => usage[kind]));
  const { costs } = summarize(room.task);
  for (const rows of [costs.rows, costs.by_role, costs.by_unit, costs.by_model, [costs.total]]) {
    const total = (field) => sum(rows.map((row) => row[field]));
    expect(["turns", "input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens"].map(total)).toEqual([
      replies.length,
      ...["input", "cacheRead", "cacheWrite", "output"].map(used),
    ]);
    expect(total("cost_usd")).toBeCloseTo((used("input") * 3 + used("cacheRead") * 0.3 + used("output") * 15) / 1e6, 9);
  }

  const after = await estimateTask(room.task);
  expect(after).toMatchObject({ split: true, units: 1, measured_units: 2 });
  expect(after.tokens.high / after.tokens.low).toBeLessThan(before.tokens.high / before.tokens.low);
  // The unit that is left is as small as the last one.
  const last = costs.by_unit.find(({ unit_id }) => unit_id === COUNTING).cost_usd;
  expect(after.cost_usd.expected).toBeGreaterThan(last * 0.75);
  expect(after.cost_usd.expected).toBeLessThan(last * 1.25);
});

test("the scope pause shows the estimate and a low cap, and its approval holds under another cap", async () => {
  const room = await scriptedTask({ config: priced() });
  const asked = [];
  const ask = async (question) => void asked.push(question);
  await room.run({ ...attended, maxCostUsd: 0.1, ask });
  expect(asked[0].sections.at(-1).lines.join("\n")).toMatch(/^1 unit to do, in 1 to 2 iterations\n.* tokens.*\n\$0/);
  expect(asked[0].onApprove).toContain("The cost cap leaves $0.10, which is below the estimate of $");
  await room.approve();
  await room.run({ ...attended, maxCostUsd: 1e-6, ask });
  expect(asked).toHaveLength(1);
  expect(room.read(REFS.progress).lanes).toMatchObject([{ unit_id: FOUNDATION }]);
});

test.each(["external", "replay"])("turns of %s have no cost, not a cost of zero", (model) => {
  const counts = { input_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 0, estimated: false };
  const row = { role: "clean-architect", unit_id: null, model, sessions: 1, turns: 3, cost_usd: 0, ...counts };
  expect(costsOf([row]).total).toMatchObject({ cost_usd: null, unmetered_turns: 3 });
  expect(shown(costLines(costsOf([row])))).not.toContain("$");
  const mixed = costsOf([row, { ...row, model: "openai:any", input_tokens: 9, cost_usd: 2 }]);
  expect(shown(costLines(mixed))).toMatch(/^Total .* \$2\.00, and 3 turns not metered$/m);
});
