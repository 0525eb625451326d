import { expect, test } from "vitest";
import { FOUNDATION, scriptedTask } from "./support/scripted.js";
import { hasTmux, inTerminal } from "./support/terminal.js";

test.skipIf(!hasTmux)("an attended run asks at each pause, and takes a rejection back to the implementer", async () => {
  const room = await scriptedTask();
  const { screen, shows, answer } = inTerminal(room.home, ["run", "--attended", "--task", room.task.dir]);
  // An answered prompt is drawn with a hollow diamond, and the open one with a filled one.
  const sinceLastAnswer = () => screen().split("◇  What do you decide").at(-1);
  const decide = async (title, ...keys) => {
    await expect.poll(sinceLastAnswer, { timeout: 60_000 }).toMatch(new RegExp(`${title}[^]*◆  What do you decide`));
    await answer(title, ...keys);
  };

  await decide("Scope: 1 unit", "Enter");
  await decide(`Handoff of ${FOUNDATION}`, "Enter");
  await decide(`Implementation of ${FOUNDATION}`, "Down", "Enter");
  await answer("What is wrong?", "The README lacks an example.", "Enter");
  await decide("The README lacks an example", "Enter");
  await decide(`Implementation of ${FOUNDATION}`, "Enter");
  await decide("Polish of", "Enter");
  await decide("Final coverage", "Enter");
  await shows("coverage-complete");
  await shows("exit 0");

  expect(
    room
      .events("person.answered")
      .map(({ decision }) => decision)
      .join(" "),
  ).toBe("approve approve reject approve approve approve approve");
  expect(room.brief(`implement.${FOUNDATION}.2`)).toContain("The README lacks an example.");
});
