import { appendFileSync, chmodSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { amendTask } from "../../src/admin/amend.js";
import { refocusTask } from "../../src/admin/refocus.js";
import { Engine } from "../../src/engine/transaction.js";
import { dossierOf } from "../../src/report/dossier.js";
import { makePackage } from "../../src/report/package/make.js";
import { renderReport } from "../../src/report/report.js";
import { verifyLiveTask, verifyPackage } from "../../src/report/verify.js";
import { REFS } from "../../src/task/layout.js";
import { Board } from "../../src/ui/dashboard/board.js";
import { showPackage, showVerification } from "../../src/ui/evidence.js";
import { showTasks } from "../../src/ui/list.js";
import { summarize } from "../../src/views/summary.js";
import { environmentFolder } from "../../src/wall/dependencies/environment.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { FOUNDATION, INITIALS, ORIGINAL, readTree, scriptedTask } from "../support/scripted.js";

const RIGHT =
  'export const initialsOf = (s) => s.split(/\\s+/).filter(Boolean).map((w) => w[0].toUpperCase()).join("");\n';

async function finished(request) {
  const room = await scriptedTask({ config: { pipeline: { polish: false } }, ...request });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(summarize(room.task).not_checked).toBeNull();
  return Object.assign(room, {
    code: (path = "") => join(room.task.roots.implementation, path),
    since: () => summarize(room.task).not_checked?.since.map(({ what, paths }) => [what, ...paths].join(": ")),
    claim: (wanted) => dossierOf(room.task).claims.find(({ id }) => id === wanted),
    amend: (changes) => amendTask(room.task, changes, async () => {}),
    commit: () => room.git("-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-qam", "Mine"),
  });
}

const measured = () =>
  finished({
    units: [INITIALS],
    withCases: true,
    goal: { parity_policy: { fuzz_inputs: 10 } },
    script: { [`implement.${INITIALS}`]: (files) => void Object.assign(files, { "code/src/initials.js": RIGHT }) },
  });

test("a committed throw shows in every view, and the command that they name gives the true result", async () => {
  const room = await measured();
  const { task } = room;
  const [sessions, before] = [room.sessions(), summarize(task).parity];
  appendFileSync(room.code("src/initials.js"), 'throw new Error("broken");\n');
  room.commit();

  const files = readTree(task.dir);
  const { stdout } = await cleanroom(["status", "--task", task.dir]);
  expect(stdout).toMatch(/holdout .*100%.*not checked since/);
  expect(stdout).toContain("not checked since the code was changed by hand (src/initials.js)");
  expect(stdout).toContain(`Next: cleanroom recheck --task ${task.dir}`);
  expect(readTree(task.dir)).toEqual(files);

  const made = await makePackage(task, { out: join(room.home, "evidence.tar"), shareable: true });
  const sealed = await verifyPackage(made.file);
  const views = [
    showPackage(made).lines,
    showVerification(sealed).lines,
    showVerification(await verifyLiveTask(task)).lines,
    renderReport(task),
    await new Board(task).panels("bridge"),
    await new Board(task).panels("dirty"),
  ];
  for (const view of views) expect(JSON.stringify(view)).toContain("not checked since");
  expect(JSON.stringify(showTasks(join(room.home, "tasks")).lines)).toContain("not-checked");
  const held = sealed.package.claims.filter(({ holds }) => holds).map(({ id }) => id);
  expect(held).toContain("gate");
  for (const id of ["tests", "parity", "no-copy", "no-hand-edits"]) expect(held).not.toContain(id);

  const { exitCode, json } = await cleanroom(["recheck", "--task", task.dir, "--json"]);
  task.store.recover();
  expect([exitCode, json.stop.id, json.not_checked]).toEqual([3, "checks-failed", null]);
  expect(json.parity).toMatchObject({
    commit: room.git("rev-parse", "HEAD"),
    visible: { passed: 0, total: before.visible.total },
    holdout: { passed: 0, written: { total: before.holdout.written.total }, again: true },
  });
  expect(json.units[0]).toMatchObject({ status: "in-progress", covered: 0, assurance: null });
  expect(room.read(REFS.result)).toMatchObject({ result: "spec-slice-blocked", coverage_state: "partial" });
  for (const id of ["tests", "parity"]) expect(room.claim(id)).toMatchObject({ basis: "observed", holds: false });
  expect(room.claim("order").holds).toBe(true);

  writeFileSync(room.code("src/initials.js"), RIGHT);
  expect((await room.run({ recheck: true })).id).toBe("coverage-complete");
  expect(summarize(task).parity).toMatchObject({
    commit: null,
    fuzz: before.fuzz,
    holdout: { passed: before.holdout.total },
  });
  expect([room.claim("parity").holds, room.sessions()]).toEqual([true, sessions]);

  await room.amend({ config: { original: { module: "test/tally-engine.test.js" } } });
  expect(room.since()).toEqual(["an amendment changed original.module"]);
  expect(await room.run()).toMatchObject({ id: "checks-failed", message: expect.stringContaining("no longer gives") });
  expect((await refocusTask(task, false)).actions).toEqual([`Take ${INITIALS} back to its analyst.`]);
});

test("each change on disk is seen, and undoing it makes the claims good again", async () => {
  const references = writeTree(join(tempFolder(), "docs"), { "guide.md": "Nothing much.\n" });
  const room = await finished({ references: [references] });
  const file = room.code("checks/foundation.js");
  const edit = (path) => {
    const text = readFileSync(path);
    return [() => appendFileSync(path, "\n\n"), () => writeFileSync(path, text)];
  };
  const move = (path) => [
    () => renameSync(path, join(room.home, "away")),
    () => renameSync(join(room.home, "away"), path),
  ];
  const branch = () => {
    room.git("checkout", "-qb", "other");
    appendFileSync(file, "// Mine.\n");
    room.commit();
  };
  const byHand = "the code was changed by hand";
  for (const [since, change, undo] of [
    [`${byHand}: checks/foundation.js`, ...edit(file)],
    [`${byHand}: checks/foundation.js`, ...move(file)],
    [`${byHand}: checks/foundation.js`, branch, () => room.git("checkout", "-q", "main")],
    [`${byHand}: new.js`, () => writeFileSync(room.code("new.js"), "1"), () => rmSync(room.code("new.js"))],
    ["a file's mode was changed: checks/foundation.js", () => chmodSync(file, 0o755), () => chmodSync(file, 0o644)],
    ["the code's folder went missing", ...move(room.code())],
    ["the original changed: lib/tally-engine.js", ...edit(join(room.source, "lib/tally-engine.js"))],
    ["the references changed: guide.md", ...edit(join(references, "guide.md"))],
    ["the goal or the config was edited", ...edit(room.task.store.pathOf(REFS.goal))],
    [undefined, ...move(room.source)],
  ]) {
    change();
    expect(room.since()).toEqual(since && [since]);
    undo();
    expect(summarize(room.task)).toMatchObject({ not_checked: null, stop: { id: "coverage-complete" } });
  }
});

test("an amendment makes stale only the claims that it bears on, and installed packages are judged again", async () => {
  const room = await finished();
  await room.amend({
    maxCostUsd: 5,
    maxIterations: 9,
    config: { model_preferences: { default_model: "compatible:other" } },
  });
  expect(room.since()).toBeUndefined();

  await room.amend({ publicNames: ["countWords"] });
  expect([room.claim("no-copy").detail, room.claim("tests").holds]).toEqual([
    expect.stringContaining("not checked since"),
    true,
  ]);
  expect(room.read(REFS.result)).toMatchObject({ not_checked_since: ["an amendment changed public_names"] });
  await room.amend({ goal: { parity_policy: { threshold: 1 } } });
  expect(summarize(room.task).not_checked.topics).toEqual(["no-copy", "coverage", "parity"]);
  expect((await room.run()).id).toBe("coverage-complete");
  expect([room.since(), room.events("task.rechecked").length]).toEqual([undefined, 1]);

  const installed = { requested: [{ name: "tiny" }], packages: [{ name: "tiny", version: "1.0.0", license: "ISC" }] };
  new Engine(room.task).transact((tx) => tx.put(REFS.environment, installed));
  mkdirSync(environmentFolder(room.task.dir), { recursive: true });
  const { consequences } = await room.amend({ goal: { license_policy: { dependency_license_blocklist: ["ISC"] } } });
  const refusal = "is installed, and the goal does not allow its licence, ISC.";
  expect(consequences.join()).toContain(refusal);
  expect(summarize(room.task).not_checked.command).toContain("resume");
  await expect(room.run({ recheck: true })).rejects.toMatchObject({ code: "TASK_UNFINISHED" });
  expect(await room.run()).toMatchObject({ id: "checks-failed", message: expect.stringContaining(refusal) });
  rmSync(environmentFolder(room.task.dir), { recursive: true });
  expect((await room.run({ recheck: true })).id).toBe("coverage-complete");
});

test("approved edits are checked before the run ends, and refocus sends a failure to the builders", async () => {
  const room = await finished();
  writeFileSync(room.code("copy.js"), ORIGINAL["lib/tally-engine.js"]);
  await room.run();
  await room.approve();
  expect(room.since()).toEqual(["edits by hand were taken in: copy.js"]);
  expect((await room.run()).id).toBe("contamination-suspected");
  expect(room.claim("no-copy")).toMatchObject({ basis: "observed", holds: false });

  expect(renderReport(room.task)).toContain("In the last recheck");

  rmSync(room.code("copy.js"));
  writeFileSync(room.code("packed.gz"), gzipSync(ORIGINAL["lib/tally-engine.js"]));
  expect(await room.run({ recheck: true })).toMatchObject({
    id: "contamination-suspected",
    message: expect.stringContaining("packed.gz"),
  });

  rmSync(room.code("packed.gz"));
  appendFileSync(room.code("checks/foundation.js"), "process.exit(1);\n");
  room.commit();
  expect(await room.run({ recheck: true })).toMatchObject({
    id: "checks-failed",
    next_command: expect.stringContaining("refocus"),
  });
  await room.amend({ publicNames: ["countWords"] });
  expect(summarize(room.task).units[0].status).toBe("in-progress");
  expect((await refocusTask(room.task, false)).actions).toEqual([`Have ${FOUNDATION} mended.`]);
  expect((await room.run()).id).toBe("coverage-complete");
  expect(summarize(room.task)).toMatchObject({ not_checked: null, failed_checks: [] });
});
