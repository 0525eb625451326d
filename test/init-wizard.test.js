import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REFS } from "../src/task/layout.js";
import { findTask } from "../src/task/task.js";
import { tempFolder } from "./support/files.js";
import { hasTmux, inTerminal } from "./support/terminal.js";

function startWizard(...flags) {
  const home = tempFolder({ "my widget/package.json": '{"name": "widget"}' });
  return { base: join(home, "tasks"), ...inTerminal(home, ["init", "--base", "tasks", ...flags]) };
}

test.skipIf(!hasTmux)("the wizard checks each answer, offers defaults and creates the task", async () => {
  const { base, shows, answer } = startWizard("--requester", "The maintainer");
  await answer("Which folder", "nowhere", "Enter");
  await answer("does not exist", "C-u", "'my widget'", "Enter");
  await answer("What allows you", "We own it.", "Enter");
  await answer("Which language", "python", "Enter");
  await answer("Which test framework", "Enter");
  await answer("success", "Enter");
  await answer("The package is called widget", "Enter");
  await answer("Which model", "Enter");
  await answer("US dollars", "lots", "Enter");
  await answer("no amount", "C-u", "$7.50", "Enter");
  await answer("unattended", "y");
  await shows("trained on the original");
  await answer("Create this task?", "Enter");
  await shows("Next: cleanroom run --unattended");
  await shows("exit 0");
  expect(findTask({ base }).store.read(REFS.goal)).toMatchObject({
    target_stack: { language: "python", test_framework: "unittest" },
    controller_policy: { max_cost_usd: 7.5, unattended_allowed_after_preflight: true },
    public_names: ["widget"],
    blocklist: ["widget"],
  });
});

test.skipIf(!hasTmux)("Ctrl-C writes nothing", async () => {
  const { base, shows, answer } = startWizard("--source", "my widget");
  await answer("Who asks", "C-c");
  await shows("exit 130");
  expect(existsSync(base)).toBe(false);
});

test.skipIf(!hasTmux)("for a folder of images, the wizard asks what they cannot tell", async () => {
  const home = tempFolder({ "pictures/first.png": "" });
  const flags = "--base tasks --source pictures --requester Me --authorization Ours --language python".split(" ");
  const more = "--test-framework unittest --success Alike --model external --allow-unattended --spec-only".split(" ");
  const { shows, answer } = inTerminal(home, ["init", ...flags, ...more, "--purpose", "Shopping"]);
  await answer("only images", "Enter");
  await answer("leave out", "None", "Enter");
  await answer("first screen", "Pay", "Enter");
  await answer("must match", "Nothing", "Enter");
  await answer("Create this task?", "Enter");
  await shows("exit 0");
  expect(findTask({ base: join(home, "tasks") }).store.read(REFS.goal)).toMatchObject({
    end_goal: { destination_kind: "spec-only" },
    screenshot_answers: { purpose: "Shopping", missing_screens: "None", journey: "Pay", must_match: "Nothing" },
    open_questions: [],
  });
});

test.skipIf(!hasTmux)("with no key, the wizard offers an agent, and asks for no cost cap", async () => {
  const home = tempFolder({ "original/main.py": "x = 1" });
  const flags = "--base tasks --source original --requester Me --authorization Ours --language python".split(" ");
  const args = ["init", ...flags, "--test-framework", "unittest", "--success", "Alike", "--allow-unattended"];
  const { shows, answer } = inTerminal(home, args, { ANTHROPIC_API_KEY: "", OPENAI_API_KEY: "" });
  await answer(/No API key is set.*Which model/s, "Enter");
  await answer("Create this task?", "Enter");
  await shows("exit 0");
  const { model_preferences } = findTask({ base: join(home, "tasks") }).store.read(REFS.config);
  expect(model_preferences.default_model).toBe("agent:claude-code");
});
