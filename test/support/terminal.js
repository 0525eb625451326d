import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { shellLine } from "../../src/support/text.js";
import { BIN } from "./cli.js";

export const hasTmux = spawnSync("tmux", ["-V"]).status === 0;

/** Runs the CLI in a real terminal, in `folder`. The screen ends with `exit <code>`. */
export function inTerminal(folder, args, env = {}) {
  return shellInTerminal(folder, shellLine([process.execPath, BIN, ...args]), env);
}

export function shellInTerminal(folder, command, env = {}) {
  const tmux = (...words) =>
    spawnSync("tmux", ["-S", join(folder, "socket"), "-f", "/dev/null", ...words], {
      env: { ...process.env, ...env },
    }).stdout.toString();
  tmux("new-session", "-d", "-x", "160", "-y", "500", "-c", folder, "sh", "-c", `${command}; echo "exit $?"; read _`);
  onTestFinished(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  const shows = (text) => expect.poll(screen, { timeout: 60_000 }).toMatch(text);
  const answer = async (question, ...keys) => {
    await shows(question);
    tmux("send-keys", ...keys);
  };
  return { screen, shows, answer };
}
