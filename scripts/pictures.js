// Makes the manual's pictures again, from the demo: node scripts/pictures.js
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createDemoTask } from "../dist/src/controller/replay.js";
import { runTask } from "../dist/src/controller/run.js";
import { renderReport } from "../dist/src/report/report.js";
import { packagePath } from "../dist/src/support/paths.js";
import { launchBrowser } from "../test/support/browser.js";

const base = mkdtempSync(join(tmpdir(), "cleanroom-pictures-"));
const browser = await launchBrowser();
try {
  const task = createDemoTask({ base });
  await runTask(task, { mode: "unattended" });
  const page = await browser.newPage({ viewport: { width: 1040, height: 900 } });
  await page.setContent(renderReport(task));
  await page.screenshot({ path: packagePath("docs", "images", "report.png") });
} finally {
  await browser.close();
  rmSync(base, { recursive: true, force: true });
}
