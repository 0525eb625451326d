import { expect, onTestFinished, vi } from "vitest";
import { renderReport } from "../../src/report/report.js";
import { html } from "../../src/support/html.js";
import { Board } from "../../src/ui/dashboard/board.js";
import { monitorTools } from "../../src/ui/mcp/monitor-tools.js";
import { paint } from "../../src/ui/output.js";
import { showRun } from "../../src/ui/run.js";
import { dropInTask } from "./drop-in.js";
import { machine } from "./scripted.js";

export const FULL_SCORE = /Parity +visible (\d+) of \1 \(100%\)/;
/** Runs a task as `run` does, and gives each text in which a user reads how it ended. */
export async function endingOf(script) {
  const room = await dropInTask({ script });
  const { task } = room;
  const progress = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => progress.mockRestore());
  const { json, lines } = await showRun(task, { mode: "unattended", machine }, { interactive: false });
  const panels = await new Board(task).panels("bridge");
  const status = monitorTools({ task }).find(({ name }) => name === "status");
  return {
    room,
    json,
    lastLines: lines.map((line) => paint(line, {})).join("\n"),
    report: /<header>.*<\/header>/s.exec(renderReport(task))[0],
    bridge: panels.find(({ id }) => id === "parity").markup,
    mcp: JSON.parse((await status.call("{}")).text),
  };
}

export function expectShown({ json, lastLines, report, bridge, mcp }, kind, words) {
  const shortfall = json.shortfalls.find((one) => one.kind === kind && words.test(one.message));
  expect(shortfall, JSON.stringify(json.shortfalls)).toBeDefined();
  expect(lastLines.split("It falls short:")[1]).toContain(shortfall.message);
  for (const page of [report, bridge]) expect(page).toContain(html`${shortfall.message}`.markup);
  expect(mcp.shortfalls).toContainEqual(shortfall);
}
