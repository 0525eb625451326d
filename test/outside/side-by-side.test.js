import { expect, test } from "vitest";
import { verifyTask } from "../../src/report/verify-task.js";
import { loadTask } from "../../src/task/task.js";
import { paint } from "../../src/ui/output.js";
import { nextLines } from "../../src/ui/summary.js";
import { summarize } from "../../src/views/summary.js";
import { cleanroom } from "../support/cli.js";
import { COUNTING, FOUNDATION, INITIALS, scriptedTask, turnsFor } from "../support/scripted.js";
import { as, play, serve } from "./clients.js";

const LENGTHS = "unit-lengths";
const unitOf = (brief) => /^Session sanitize\.([a-z-]+)\./m.exec(brief)[1];

test("seats are filled at once through the command and MCP, beside a resume, and each question is answered by its unit", async () => {
  const role_overrides = [{ role: "contaminated-handoff-sanitizer", model: "external" }];
  const room = await scriptedTask({
    units: [FOUNDATION, COUNTING, INITIALS, LENGTHS],
    config: { model_preferences: { role_overrides } },
  });
  const cli = (args, options) => cleanroom([...args, "--task", room.task.dir], options);
  const sanitizer = (user) => serve(["--role", "sanitizer", "--user", user, "--task", room.task.dir]);
  const [lead, ...clients] = await Promise.all([as(room.task, "lead", "head"), sanitizer("one"), sanitizer("two")]);
  const approving = { mode: "attended", jobs: 4, ask: () => ({ decision: "approve" }) };
  await room.run(approving);
  const first = await clients[0].call("take_seat");
  expect(await clients[1].call("take_seat")).toEqual({
    isError: true,
    text: expect.stringContaining("Other clients have taken"),
  });
  await play(clients[0], first.text);
  const { seats } = await room.run(approving);

  const { stop } = await lead.json("advance");
  expect(stop.seats.map(({ unit_id }) => unit_id).sort()).toEqual([COUNTING, INITIALS, LENGTHS]);
  expect(JSON.stringify([stop, await lead.json("status")])).not.toMatch(/seat-[0-9a-f]{32}/);
  const status = nextLines(room.task, summarize(room.task))
    .map((line) => paint(line, {}))
    .join("\n");
  for (const { token } of seats) expect(status).toContain(`seat brief --token ${token}`);

  const briefs = await Promise.all(clients.map(async (client) => (await client.call("take_seat")).text));
  const left = seats.filter(({ unit_id }) => !briefs.map(unitOf).includes(unit_id));
  expect(left).toHaveLength(1);
  expect((await clients[0].call("take_seat")).text).toBe(briefs[0]);
  expect((await clients[0].call("take_seat", { unit: FOUNDATION })).text).toMatch(/No seat of that unit/);
  expect((await (await as(room.task, left[0].token, "three")).call("take_seat")).text).toContain(left[0].session_id);

  const input = turnsFor(`Session ${left[0].session_id}. `)
    .flat()
    .map(({ name, arguments: args }) => `@@@ ${name} ${JSON.stringify(args)}\n`)
    .join("");
  const [batch, resumed] = await Promise.all([
    cli(["seat", "call", "--batch", "--token", left[0].token], { input }),
    cli(["resume"]),
    ...clients.map((client, at) => play(client, briefs[at])),
  ]);
  expect([batch.exitCode, resumed.exitCode]).toEqual([0, 3]);

  const asking = await cli(["resume"]);
  for (const { unit_id } of seats) expect(asking.stdout).toContain(`approve --unit ${unit_id}`);
  const { digest, question, waiting } = await lead.json("review", { unit: INITIALS });
  expect([question.unit_id, waiting.length]).toEqual([INITIALS, 3]);
  expect((await lead.call("approve", { digest, unit: COUNTING })).text).toMatch(/has changed/);
  await lead.call("approve", { digest, unit: INITIALS });
  expect((await lead.call("hand_off", { unit: COUNTING })).isError).toBe(true);
  expect((await lead.call("hand_off", { unit: INITIALS })).text).toMatch(/has crossed/);
  expect((await lead.json("review")).waiting).toHaveLength(2);
  expect(verifyTask(loadTask(room.task.dir)).faults).toEqual([]);
});
