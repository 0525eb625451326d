import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Debian's build, which `.ci/run` installs, or Chrome. Undefined on a machine with neither. */
export const BROWSER = ["chromium", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

export async function launchBrowser() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: BROWSER });
}
