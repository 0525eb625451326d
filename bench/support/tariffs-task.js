import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { createTask } from "../../dist/src/admin/init/create-task.js";
import { startLoopback } from "../../test/support/loopback-server.js";
import { write } from "./files.js";
import { tariffs } from "./tariffs.js";

/**
 * A task in `home` on a generated original of that `size`, with every default. A loopback server plays its model, and
 * takes `delayMs` over each reply.
 */
export async function servedTariffs(home, size, delayMs) {
  const { original, turnsFor } = tariffs(size);
  for (const [path, text] of Object.entries(original)) write(join(home, "tariffs", path), text);
  const server = await startLoopback(async ({ messages }) => {
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const summary = `The script ran out after: ${messages.at(-1).text}`.slice(0, 2000);
    const givingUp = [{ name: "block", arguments: { reason: "unit-blocked", summary } }];
    await setTimeout(delayMs);
    return { calls: turnsFor(messages[0].text)[turn] ?? givingUp };
  });
  const task = createTask({
    base: join(home, "tasks"),
    sources: [join(home, "tariffs")],
    language: "JavaScript",
    success: "Callers get the same results.",
    requester: "The maintainer",
    authorization: "We own this code.",
    allowUnattended: true,
    seed: "0123456789abcdef",
    model: "compatible:scripted",
    baseUrl: server.url,
  });
  return { task, server, home, lines: Object.values(original).join("").split("\n").length - 1 };
}
