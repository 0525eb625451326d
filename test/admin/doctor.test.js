import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { diagnose } from "../../src/admin/doctor/doctor.js";
import { showDiagnosis } from "../../src/ui/doctor.js";
import { tempFolder } from "../support/files.js";
import { readTree, scriptedTask } from "../support/scripted.js";

const faults = ({ checks }) => Object.values(checks).flatMap((group) => group.filter((one) => one.status === "failed"));

afterEach(() => vi.unstubAllEnvs());

test("a sound task passes, with no model called, no key shown and nothing written", async () => {
  const room = await scriptedTask({ config: { pipeline: { polish: false } } });
  await room.run();
  const before = [readTree(room.task.dir), room.server.requests.length];
  const diagnosis = await diagnose(room.task);
  expect(diagnosis).toMatchObject({ ok: true, task_id: room.task.id, backend: expect.any(String) });
  expect(diagnosis.checks.toolchains).toMatchObject([{ status: "ok", detail: expect.stringContaining("node --test") }]);
  expect(JSON.stringify(diagnosis)).not.toContain(process.env.ANTHROPIC_API_KEY);
  expect([readTree(room.task.dir), room.server.requests.length]).toEqual(before);
});

test("a task's missing key, mount and denylist are faults, each with a remedy", async () => {
  const gone = join(tempFolder(), "gone");
  const { task } = await scriptedTask({ model: "openai:some", config: { sandbox: { mounts: [gone] } } });
  vi.stubEnv("OPENAI_API_KEY", "");
  vi.stubEnv("CLEAN_ROOM_PRIVATE_IDENTIFIER_DENYLIST", gone);
  const diagnosis = await diagnose(task);
  expect(faults(diagnosis)).toMatchObject([
    { name: "denylist", remedy: expect.stringContaining("DENYLIST") },
    { name: "openai:some", remedy: expect.stringContaining("OPENAI_API_KEY") },
    { name: "JavaScript", detail: expect.stringContaining(gone), remedy: expect.any(String) },
  ]);
  expect(showDiagnosis(diagnosis).exit).toBe(1);
});

test("without a task, missing git is a fault and a missing toolchain is not", async () => {
  vi.stubEnv("PATH", tempFolder());
  const diagnosis = await diagnose();
  expect(faults(diagnosis).map(({ name }) => name)).toEqual(["git"]);
  expect(diagnosis.checks.toolchains.find(({ name }) => name === "Rust")).toMatchObject({ status: "absent" });
  expect(diagnosis.checks.original).toMatchObject([{ status: "absent", detail: expect.stringContaining("mvn") }]);
});
