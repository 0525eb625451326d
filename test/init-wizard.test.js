import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { shellLine } from "../src/support/text.js";
import { REFS } from "../src/task/layout.js";
import { findTask } from "../src/task/task.js";
import { BIN } from "./support/cli.js";
import { tempFolder } from "./support/files.js";

const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

function startWizard(...flags) {
  const home = tempFolder({ "my widget/package.json": '{"name": "widget"}' });
  const tmux = (...args) =>
    spawnSync("tmux", ["-S", join(home, "socket"), "-f", "/dev/null", ...args]).stdout.toString();
  const command = shellLine([process.execPath, BIN, "init", "--base", "tasks", ...flags]);
  tmux("new-session", "-d", "-x", "160", "-y", "100", "-c", home, "sh", "-c", `${command}; echo "exit $?"; read _`);
  onTestFinished(() => tmux("kill-server"));
  const shows = (text) => expect.poll(() => tmux("capture-pane", "-p"), { timeout: 60_000 }).toContain(text);
  const answer = async (question, ...keys) => {
    await shows(question);
    tmux("send-keys", ...keys);
  };
  return { base: join(home, "tasks"), shows, answer };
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
