import { homedir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { baseFolder, findTask, listTasks, rootsOf, withTaskLock } from "../../src/task/task.js";
import { tempFolder } from "../support/files.js";

const ROOTS = { contaminated: "contaminated", clean: "clean", implementation: "/work-tree", quarantine: "quarantine" };
const pointer = (task_id, created_at, format_version = 1) =>
  JSON.stringify({ format_version, task_id, created_at, roots: ROOTS });

const someTasks = () =>
  tempFolder({
    "late/task.json": pointer("late", "2026-01-01T11:00:00Z"),
    "late/contaminated/.keep": "",
    "prior/task.json": pointer("prior", "2026-01-01T12:00:00+02:00"),
    "future/task.json": pointer("future", "2026-01-02T00:00:00Z", 99),
    "damaged/task.json": "null",
    "notes.txt": "",
  });

test("the base is the flag, else the variable, else a folder in the home", () => {
  onTestFinished(() => vi.unstubAllEnvs());
  expect(baseFolder()).toBe(join(homedir(), "Documents/CleanRoom"));
  vi.stubEnv("CLEAN_ROOM_BASE", "/from/env");
  expect([baseFolder(), baseFolder("~/flag/")]).toEqual(["/from/env", join(homedir(), "flag")]);
});

test("tasks are listed by time, passing over what does not open", () => {
  const base = someTasks();
  expect(listTasks(base).map(({ id }) => id)).toEqual(["prior", "late"]);
  expect([listTasks(join(base, "absent")), listTasks(join(base, "notes.txt"))]).toEqual([[], []]);
});

test("a task is found as the latest, by id or by folder, and its relative roots start at its folder", () => {
  const base = someTasks();
  expect(
    [{ base }, { base, task: "prior" }, { base: tempFolder(), task: join(base, "prior") }].map(
      (selector) => findTask(selector).id,
    ),
  ).toEqual(["late", "prior", "prior"]);
  const config = { root_preferences: { source_roots: ["../src"], approved_public_reference_roots: ["/refs"] } };
  expect(rootsOf(findTask({ base }), config)).toEqual({
    contaminated: join(base, "late/contaminated"),
    clean: join(base, "late/clean"),
    quarantine: join(base, "late/quarantine"),
    implementation: "/work-tree",
    sources: [join(base, "src")],
    references: ["/refs"],
  });
});

test.each([
  ["nope", "UNKNOWN_TASK", 2],
  ["future", "TASK_TOO_NEW", 2],
  ["damaged", "TASK_DAMAGED", 4],
])("the task %s is %s", (task, code, exit) => {
  expect(() => findTask({ base: someTasks(), task })).toThrow(expect.objectContaining({ code, exit }));
});

test("an empty base has no latest task", () => {
  expect(() => findTask({ base: tempFolder() })).toThrow(expect.objectContaining({ code: "NO_TASK" }));
});

test("writers take turns, see each other's work, and release the lock when they fail", async () => {
  const base = someTasks();
  const [one, other] = [findTask({ base }), findTask({ base })];
  const publish = (task, ref) => withTaskLock(task, async () => task.store.publish({ [ref]: "" }, []));
  await publish(one, "clean/a");
  await expect(withTaskLock(one, () => publish(other, "clean/never"))).rejects.toMatchObject({ code: "LOCKED" });
  await publish(other, "clean/b");
  await publish(one, "clean/c");
  expect([...one.store.inventory.keys()]).toEqual(["clean/a", "clean/b", "clean/c"]);
});
