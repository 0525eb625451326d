import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makePackage } from "../../src/report/package/make.js";
import { renderReport } from "../../src/report/report.js";
import { verifyTask } from "../../src/report/verify-task.js";
import { loadTask, withTaskLock } from "../../src/task/task.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { COUNTING, scriptedTask } from "../support/scripted.js";
import { as, play, serve } from "./clients.js";

const events = (task, type) => [...loadTask(task.dir).store.journal.entries()].filter((entry) => entry.type === type);
const outside = (role) => ({ config: { model_preferences: { role_overrides: [{ role, model: "external" }] } } });

test("the official client plays a task through role-gated servers, and each role is refused the others' tools", async () => {
  const { task, source } = await scriptedTask({ model: "external", config: { pipeline: { polish: false } } });
  const names = ["lead", "monitor", "manager", "analyst", "sanitizer", "implementer"];
  const servers = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await as(task, name, `user-${name}`)])),
  );
  const { lead, monitor, analyst, implementer } = servers;
  expect((await implementer.client.listResources()).resources).toEqual([]);

  for (;;) {
    const { stop, waiting_for } = await lead.json("advance", { mode: "attended" });
    expect(JSON.stringify(stop)).not.toMatch(/seat-[0-9a-f]{32}/);
    if (stop.id === "approval-needed") {
      const { digest, question } = await monitor.json("review");
      if (question.pause === "review-handoff") expect((await monitor.call("hand_off")).text).toMatch(/not approved/);
      expect((await monitor.call("approve", { digest })).isError).toBe(false);
      if (question.pause === "review-handoff") expect((await monitor.call("hand_off")).text).toMatch(/has crossed/);
    } else if (stop.id === "seat-waiting") {
      const seat = waiting_for.startsWith("clean-")
        ? implementer
        : servers[names.find((name) => waiting_for.includes(name))];
      await play(seat, (await seat.call("take_seat")).text, [COUNTING]);
    } else {
      expect(stop.id).toBe("coverage-complete");
      break;
    }
  }

  const { resources } = await implementer.client.listResources();
  expect(resources.map(({ uri }) => uri)).toEqual(["cleanroom://specs/spec-counting/v1"]);
  expect((await implementer.client.readResource({ uri: resources[0].uri })).contents[0].text).toContain(COUNTING);
  expect((await analyst.client.listResources()).resources).toHaveLength(6);
  expect(await lead.json("compare")).toMatchObject({ verdict: "clear" });
  expect(await monitor.json("audit_verify")).toMatchObject({ ok: true });

  const forbidden = {
    analyst: ["run_check", "approve", "compare", resources[0].uri],
    implementer: ["probe", "audit_log", "review", "cleanroom://specs/../../contaminated/source-index"],
    monitor: ["write_file", "take_seat", "advance", resources[0].uri],
    lead: ["write_file", "take_seat", "switch_role", `file://${source}/README.md`],
  };
  for (const [role, asked] of Object.entries(forbidden)) {
    const { client, call, tools } = servers[role];
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual([role]);
    for (const tool of asked.slice(0, -1)) {
      expect(await tools()).not.toContain(tool);
      expect(await call(tool)).toEqual({ isError: true, text: `The ${role} has no such tool.` });
    }
    await expect(client.readResource({ uri: asked.at(-1) })).rejects.toThrow();
    const denied = events(task, "access.denied").filter(({ user }) => user === `user-${role}`);
    expect(denied.map(({ tool, path }) => path ?? tool)).toEqual(asked);
  }
  expect((await monitor.call("audit_log", { denials: true })).text).toContain(
    "(user-analyst) was denied the use of run_check",
  );
  expect(new Set(events(task, "person.answered").map(({ user }) => user))).toEqual(new Set(["user-monitor"]));
  const builders = events(task, "tool.called").filter(({ role }) => role.startsWith("clean-"));
  expect(new Set(builders.map(({ user }) => user))).toEqual(new Set(["user-implementer"]));
  expect((await lead.json("team_list")).find(({ name }) => name === "user-implementer").side).toBe("clean");
});

test("whoever has seen the source or the journal is refused the sanitizer's seat, by any way in", async () => {
  const room = await scriptedTask(outside("contaminated-handoff-sanitizer"));
  const { task } = room;
  const { token } = await room.run();
  const env = (user) => ({ env: { CLEANROOM_USER: user } });
  await (await as(task, "monitor", "Watcher")).call("status");
  await cleanroom(["audit", "log", "--task", task.dir], env("reader"));
  await cleanroom(["team", "add", "student", "--side", "contaminated", "--task", task.dir]);

  const byEnv = await serve(["--task", task.dir], { CLEANROOM_ROLE: "sanitizer", CLEANROOM_USER: " WATCHER " });
  expect(await byEnv.call("take_seat")).toEqual({
    isError: true,
    text: expect.stringContaining("has seen the journal"),
  });
  expect((await byEnv.call("list_files")).text).toMatch(/no seat/);
  expect((await (await as(task, token, "student")).call("list_files")).text).toContain("has seen the source");
  const brief = await cleanroom(["seat", "brief", "--token", token, "--task", task.dir, "--json"], env("reader"));
  expect([brief.exitCode, brief.json.error.code]).toEqual([4, "HAS_SEEN_ORIGINAL"]);
  expect(events(task, "access.denied").map(({ user }) => user)).toEqual(["WATCHER", "student", "reader"]);

  const fresh = await serve(["--token", token, "--task", task.dir]);
  expect((await fresh.call("list_files")).text).toContain("draft/");
  expect(await fresh.call("read_file", { path: "source/README.md" })).toMatchObject({ isError: true });
});

test("--solo lets one user cross, and status, report and package say that the wall was ceremonial", async () => {
  const room = await scriptedTask(outside("contaminated-handoff-sanitizer"));
  const { task } = room;
  await room.run();
  const alone = await serve(["--role", "lead", "--user", "alone", "--solo", "--task", task.dir]);
  expect(await alone.json("status")).toMatchObject({ ceremonial: false });
  await alone.call("switch_role", { role: "sanitizer" });
  expect(await alone.tools()).not.toContain("advance");
  expect((await alone.call("take_seat")).isError).toBe(false);

  expect(events(task, "role.switched")).toMatchObject([{ user: "alone", from: "lead", to: "sanitizer" }]);
  expect((await cleanroom(["status", "--task", task.dir])).stdout).toContain("the wall was ceremonial");
  expect(renderReport(loadTask(task.dir))).toContain("The wall was ceremonial");
  const out = join(room.home, "shared.tar");
  await makePackage(loadTask(task.dir), { out, shareable: true });
  expect(readFileSync(out, "utf8")).toContain("The wall was ceremonial");
  expect((await cleanroom(["audit", "verify", out])).stdout).toContain("Does not hold: No switch of roles");
});

test("the lead creates a task, and the monitor's rejection goes back as feedback", async () => {
  const room = await scriptedTask();
  const lead = await as(undefined, "lead", "head", { base: join(room.home, "other") });
  expect((await lead.call("status")).text).toMatch(/no task/);
  const request = {
    sources: [room.source],
    language: "JavaScript",
    success: "The same.",
    requester: "Us",
    authorization: "Ours.",
  };
  expect((await lead.call("init", { ...request, model: "agent:touch x" })).isError).toBe(true);
  await lead.json("init", request);
  await lead.json("team_add", { name: "head", side: "contaminated" });
  expect(await lead.json("attest")).toMatchObject({ name: "head", valid: true });
  expect(await lead.json("advance")).toMatchObject({ waiting_for: "contaminated-manager-verifier" });

  await room.run({ mode: "attended" });
  const monitor = await as(room.task, "monitor", "watcher");
  expect((await monitor.call("approve", { digest: "0".repeat(64) })).text).toMatch(/has changed/);
  await monitor.call("reject", { digest: (await monitor.json("review")).digest, reason: "Split it finer." });
  await room.run({ mode: "attended" });
  expect(room.brief("decompose.2")).toContain("Split it finer.");
});

test("a denial reaches the journal while a run holds the task", async () => {
  const { task } = await scriptedTask();
  const implementer = await serve(["--role", "implementer", "--user", "builder", "--task", task.dir]);
  await withTaskLock(task, async () => {
    await implementer.call("audit_log");
    await expect.poll(() => events(task, "access.denied"), { timeout: 30_000 }).toHaveLength(1);
  });
  expect(verifyTask(task).faults).toEqual([]);
});

test.each([
  [[], "needs a role"],
  [["--role", "boss"], "monitor, lead"],
  [["--token", "seat-0"], "opens no seat"],
])("mcp %j is refused before it serves", async (args, message) => {
  const { exitCode, stdout, stderr } = await cleanroom(["mcp", ...args, "--base", tempFolder()]);
  expect([exitCode > 1, stdout, stderr]).toEqual([true, "", expect.stringContaining(message)]);
});
