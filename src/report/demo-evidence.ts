import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Task } from "../task/task.js";
import { makePackage } from "./package/make.js";
import { renderReport } from "./report.js";
import { makeKey } from "./signing.js";
import { verifyPackage } from "./verify.js";

/** Writes the report and the package into the task's folder. The key is made for this alone, and then thrown away. */
export async function demoEvidence(task: Task): Promise<{ report: string; package: string; verified: boolean }> {
  const folder = mkdtempSync(join(tmpdir(), "cleanroom-demo-"));
  try {
    const [report, key] = [join(task.dir, "report.html"), join(folder, "key.pem")];
    writeFileSync(report, renderReport(task));
    makeKey(key);
    const made = await makePackage(task, { out: join(task.dir, "evidence.tar"), shareable: false, key });
    return { report, package: made.file, verified: (await verifyPackage(made.file, made.key.id)).ok };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
