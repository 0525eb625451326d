import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, utimesSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { acquire } from "../../src/task/lock.js";
import { tempFolder } from "../support/files.js";

const HERE = encodeURIComponent(hostname());

function heldBy(name, touched = new Date()) {
  const lock = join(tempFolder({ [`lock/${name}`]: "" }), "lock");
  utimesSync(join(lock, name), touched, touched);
  return lock;
}

test("a live holder is named in the refusal, and a release leaves nothing", async () => {
  const folder = tempFolder();
  const release = await acquire(join(folder, "lock"), "Task t");
  await expect(acquire(join(folder, "lock"), "Task t", 0.1)).rejects.toMatchObject({
    code: "LOCKED",
    exit: 3,
    message: `Task t is in use by another cleanroom (process ${process.pid} on ${HERE}).`,
  });
  await release();
  expect(readdirSync(folder)).toEqual([]);
});

test("another process keeps its lock while it lives; once it is killed, those who wait take turns", async () => {
  const child = spawn(process.execPath, ["-e", "setInterval(() => {}, 1000)"], { stdio: "ignore" });
  onTestFinished(() => child.kill());
  const lock = heldBy(`${child.pid} ${HERE} nonce`);
  await expect(acquire(lock, "It")).rejects.toMatchObject({ code: "LOCKED" });

  const steps = [];
  const waiting = [1, 2, 3].map(async () => {
    const release = await acquire(lock, "It", 60);
    steps.push("in");
    await setImmediate();
    steps.push("out");
    await release();
  });
  child.kill("SIGKILL");
  await Promise.all([once(child, "exit"), ...waiting]);
  expect(steps).toEqual(["in", "out", "in", "out", "in", "out"]);
});

test("a holder on another machine is believed while it touches its lock", async () => {
  await expect(acquire(heldBy("7 elsewhere nonce"), "It")).rejects.toThrow("process 7 on elsewhere");
});

test.each([
  ["a machine that fell silent", "7 elsewhere nonce", new Date(Date.now() - 11 * 60_000)],
  ["a process from before the machine started", `${process.ppid} ${HERE} nonce`, new Date(0)],
  ["an earlier process with this one's id", `${process.pid} ${HERE} nonce`, new Date(performance.timeOrigin - 5000)],
  ["a stray file", ".DS_Store", new Date()],
])("a lock held by %s is taken over", async (_, name, touched) => {
  const lock = heldBy(name, touched);
  const release = await acquire(lock, "It");
  expect(readdirSync(lock)).toEqual([expect.stringMatching(`^${process.pid} ${HERE} [\\w-]{36}$`)]);
  await release();
});

test("a second release does not free the next holder's lock", async () => {
  const lock = join(tempFolder(), "lock");
  const first = await acquire(lock, "It");
  await first();
  const second = await acquire(lock, "It");
  await first();
  await expect(acquire(lock, "It")).rejects.toMatchObject({ code: "LOCKED" });
  await second();
});
