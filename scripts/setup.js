// Makes a checkout runnable: installs and builds, each only when it is missing or out of date.
import { execSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];

// npm prepares a git URL with a second install. Under --global that one links its clone over the files being unpacked.
const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
if (fromGit && isGlobal === "true" && copies !== "true") {
  console.error("npm cannot install a git URL globally by itself. Run the same command with --install-links.");
  process.exit(1);
}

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
