// Makes the manual's pictures again, from the demo: node scripts/pictures.js
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createDemoTask } from "../dist/src/admin/replay.js";
import { renderReport } from "../dist/src/report/report.js";
import { runTask } from "../dist/src/runner/run.js";
import { packagePath } from "../dist/src/support/paths.js";
import { openDashboard } from "../dist/src/ui/dashboard/server.js";
import { launchBrowser } from "../test/support/browser.js";

const base = mkdtempSync(join(tmpdir(), "cleanroom-pictures-"));
const browser = await launchBrowser();
try {
  const task = createDemoTask({ base });
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
  const save = (name) => page.screenshot({ path: packagePath("docs", "images", `${name}.png`) });
  const dashboard = await openDashboard(task, 0);
  const show = async (view) => {
    await page.goto(dashboard.urls[view]);
    await page.getByText("Live", { exact: true }).waitFor();
    await save(view);
  };

  let handoffs = 0;
  const ask = ({ pause }) =>
    pause === "review-handoff" && ++handoffs === 2 ? undefined : { decision: "approve", user: "reviewer" };
  await runTask(task, { mode: "attended", ask });
  await show("bridge");
  await runTask(task, { mode: "unattended" });
  await show("dirty");
  await show("clean");
  await dashboard.close();

  const demo = createDemoTask({ base });
  await runTask(demo, { mode: "unattended" });
  await page.goto("about:blank");
  await page.setViewportSize({ width: 1040, height: 900 });
  await page.setContent(renderReport(demo));
  await save("report");
} finally {
  await browser.close();
  rmSync(base, { recursive: true, force: true });
}
