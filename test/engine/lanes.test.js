import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimsOf } from "../../src/report/claims.js";
import { verifyTask } from "../../src/report/verify-task.js";
import { summarize } from "../../src/views/summary.js";
import { blocks, COUNTING, call, FOUNDATION, handIn, INITIALS, scriptedTask, sets } from "../support/scripted.js";

const UNITS = [FOUNDATION, COUNTING, INITIALS];
const INDEX = "code/src/index.js";
const read = ({ task }, path) => readFileSync(join(task.roots.implementation, path), "utf8");

/** A run whose two behaviour units both branch before either lands. */
async function sideBySide(script, options) {
  const room = await scriptedTask({ units: UNITS, script, ...options });
  return { room, stop: await room.run({ jobs: 4 }) };
}

/** The foundation writes a shared file, and each other unit writes it anew with its own change. */
function sharing(change, more = {}) {
  const start = "// The entry.\nexport const name = 1;\n";
  const implement = (files, { unit }) => {
    files[INDEX] = unit === FOUNDATION ? start : change(start, unit.replace("unit-", ""));
  };
  return { implement, ...more };
}

test("units are built side by side, land one by one, and the whole is polished once", async () => {
  const polish = (files) => ({ "code/docs/use.md": "Call it.\n", ...files });
  const { room, stop } = await sideBySide({ polish: (files) => [handIn(polish(files))] });
  expect(stop.id).toBe("coverage-complete");
  const steps = (unit) => room.sessions().flatMap((id) => (id.includes(unit) ? id.split(".")[0] : []));
  expect(UNITS.map(steps)).toEqual([
    ["analyse", "sanitize", "plan", "implement"],
    ...Array(2).fill(["analyse", "sanitize", "plan", "implement", "verify"]),
  ]);
  expect(room.sessions().at(-1)).toBe("polish.1");
  expect(room.sessions().indexOf(`analyse.${INITIALS}.1`)).toBeLessThan(
    room.sessions().indexOf(`implement.${FOUNDATION}.1`),
  );
  expect(room.events("code.merged")).toMatchObject([{ conflicts: [] }]);
  expect([room.git("rev-list", "--count", "HEAD"), room.git("status", "--short")]).toEqual(["4", ""]);
  expect(summarize(room.task)).toMatchObject({ not_checked: null, lanes: [] });
  expect(verifyTask(room.task).faults).toEqual([]);
  expect(claimsOf([...room.task.store.journal.entries()]).find(({ id }) => id === "order").holds).toBe(true);
});

test("lines that two units add in one place are both kept, and cost no session", async () => {
  const { room, stop } = await sideBySide(sharing((text, stem) => `${text}export * from "./${stem}.js";\n`));
  expect(stop.id).toBe("coverage-complete");
  expect(
    read(room, "src/index.js")
      .match(/counting|initials/g)
      .sort(),
  ).toEqual(["counting", "initials"]);
  expect(room.sessions().filter((id) => id.endsWith(".2"))).toEqual([]);
});

test("a conflict goes back to the builder, who cannot hand in its markers, and the manager is not asked again", async () => {
  const mends = (files) => {
    const reports = Object.fromEntries(Object.entries(files).filter(([path]) => path.startsWith("out/")));
    return [handIn(reports), handIn({ [INDEX]: "export const name = 3;\n" })];
  };
  const again = { [`implement.${COUNTING}.2`]: mends, [`implement.${INITIALS}.2`]: mends };
  const { room, stop } = await sideBySide(sharing((text, stem) => text.replace("1", `"${stem}"`), again));
  expect(stop.id).toBe("coverage-complete");
  const [second, ...others] = room.sessions().filter((id) => id.endsWith(".2"));
  expect([second, others]).toEqual([expect.stringMatching(/^implement\./), []]);
  expect(room.brief(second)).toContain("They changed these files too: src/index.js");
  expect(room.results(second, "submit")[0].text).toContain("conflict markers");
  expect(read(room, "src/index.js")).toBe("export const name = 3;\n");
});

test("a builder sees nothing that another lane has not landed", async () => {
  const looks = (files) => [[call("list_files")], handIn(files)];
  const { room } = await sideBySide({ implement: looks });
  const [{ text }] = room.results(`implement.${INITIALS}.1`, "list_files");
  expect([text.includes("spec-foundation"), text.includes("code/package.json"), text.includes("counting")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("a lane that needs a person is parked while the others finish", async () => {
  const { room, stop } = await sideBySide({ [`implement.${COUNTING}.1`]: blocks("unit-blocked") });
  expect(stop.id).toBe("unit-blocked");
  const { units, lanes } = summarize(room.task);
  expect(units.map(({ status }) => status)).toEqual(["complete", "in-progress", "complete"]);
  expect(lanes).toMatchObject([{ unit_id: COUNTING, step: "implement", waits_for: "person" }]);
  await room.approve();
  expect((await room.run()).id).toBe("coverage-complete");
});

test("an architect's question reaches the analyst before anything is built", async () => {
  const script = { [`plan.${COUNTING}.1`]: blocks("spec-delta-required", "Does blank text count as none?") };
  const room = await scriptedTask({ units: [FOUNDATION, COUNTING], script });
  expect((await room.run()).id).toBe("coverage-complete");
  const steps = room.sessions().flatMap((id) => (id.includes(COUNTING) ? id.split(".")[0] : []));
  expect(steps).toEqual(["analyse", "sanitize", "plan", "analyse", "sanitize", "plan", "implement", "verify"]);
  expect(room.brief(`analyse.${COUNTING}.2`)).toContain("Does blank text count as none?");
});

test("with cases, a merged tree is scored on both units' cases", async () => {
  const entry = (files) => void Object.assign(files["out/skeleton-draft.json"], { entry: { module: "src/index.js" } });
  const { room, stop } = await sideBySide(
    sharing((text, stem) => `${text}export * from "./${stem}.js";\n`, { plan: entry }),
    { withCases: true },
  );
  expect(stop.id).toBe("coverage-complete");
  const totals = room.events("code.scored").map(({ visible }) => visible.total);
  expect(totals.at(-1)).toBe(totals[0] + totals[1]);
  expect(summarize(room.task).parity).toMatchObject({
    commit: room.git("rev-parse", "HEAD"),
    visible: { passed: totals.at(-1) },
  });
});

test("a lone unit lays the foundation too, its builder writes the commit message, and an idle polish is not screened", async () => {
  const script = { implement: sets("implementation-draft", { commit_message: "Count words" }) };
  const room = await scriptedTask({ units: [COUNTING], script, config: { pipeline: { polish: true } } });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.brief(`plan.${COUNTING}.1`)).toContain("It lays the foundation too.");
  expect([room.sessions().length, room.git("log", "--format=%s")]).toEqual([7, "Count words"]);
  expect(room.events("code.screened").map(({ verdict }) => verdict)).toEqual(["clear"]);
});

test("a polish that passes the tests and the visible cases, and yet scores lower, is set aside", async () => {
  const short = "export const countWords = (s) => (/^[a-z]+( [a-z]+){2,5}$/.test(s) ? s.split(' ').length : -1);\n";
  const script = { polish: (files) => [handIn({ "code/src/counting.js": short, ...files })] };
  const goal = { parity_policy: { fuzz_inputs: 100 } };
  const room = await scriptedTask({
    units: [COUNTING],
    script,
    goal,
    seed: "polish",
    withCases: true,
    config: { pipeline: { polish: true } },
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.events("step.taken").filter(({ result }) => result === "failed")).toMatchObject([
    { step: "score-whole" },
  ]);
  expect([read(room, "src/counting.js").includes("split"), room.git("rev-list", "--count", "HEAD")]).toEqual([
    false,
    "1",
  ]);
  expect(room.events("work.quarantined").at(-1).reason).toContain("The polish did not pass");
  const claims = claimsOf([...room.task.store.journal.entries()]);
  expect(claims.filter(({ id }) => ["tests", "parity", "no-copy"].includes(id)).map(({ holds }) => holds)).toEqual([
    true,
    true,
    true,
  ]);
});
