// Makes a checkout runnable: installs and builds, each only when it is missing or out of date.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];

if (
  !modified("node_modules/typescript") ||
  modified("package-lock.json") > modified("node_modules/.package-lock.json")
) {
  // The flags undo what `npm install --global <git URL>` passes down to this script.
  execSync("npm ci --global=false --include=dev --ignore-scripts --prefix .", { stdio: ["ignore", 2, 2] });
}

const built = modified("oclif.manifest.json");
if (["package.json", ...within("src"), ...within("commands")].some((path) => modified(path) > built)) {
  await import("./build.js");
}
