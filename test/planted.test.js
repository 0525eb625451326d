import { expect, test } from "vitest";
import { sift } from "../bench/planted-sift.js";

test("mutants that run together are each blamed for what they do alone, also where one hides another", async () => {
  const [hider, hidden, left, right, idle] = [1, 3, 5, 7, 9].map((line) => ({ path: "a", line, removed: ["x"] }));
  const items = Array.from({ length: 2500 }, (_, input) => ({ input }));
  const differs = (group, input) =>
    (group.includes(hider) && input < 50) ||
    (group.includes(hidden) && input === 49) ||
    (group.includes(left) && group.includes(right) && input === 2400) ||
    input === 1500;
  const found = await sift([hider, hidden, left, right, idle], items, {
    linesApart: 0,
    prepare: (batch) => batch,
    differing: (group, batch) => batch.filter(({ input }) => differs(group, input)),
    sound: (batch) => batch.filter(({ input }) => input !== 1500),
  });
  expect([...found]).toEqual([
    [hider, { input: 0 }],
    [hidden, { input: 49 }],
  ]);
});
