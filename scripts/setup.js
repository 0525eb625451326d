// Makes a checkout runnable: installs and builds, each only when it is missing or out of date.
// npm may run this twice at once, or over a half-filled node_modules. It can use no package, since it installs them.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const LOCK = ".setup-lock";
const WAIT_MS = 15 * 60_000;

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

// npm prepares a git URL with a second install. Under --global that one links its clone over the files being unpacked.
const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global: isGlobal, npm_config_install_links: copies } = process.env;
if (fromGit && isGlobal === "true" && copies !== "true") {
  fail("npm cannot install a git URL globally by itself. Run the same command with --install-links.");
}

if (!isInstalled() || !isBuilt()) {
  await takeLock();
  if (!isInstalled()) install();
  if (!isBuilt()) await import("./build.js");
}

/** npm writes its hidden lock file last. */
function isInstalled() {
  const read = (path) => JSON.parse(fs.readFileSync(path, "utf8"));
  const needed = Object.entries(read("package-lock.json").packages).filter(([path, { optional }]) => path && !optional);
  return (
    fs.existsSync("node_modules/.package-lock.json") &&
    needed.every(([path, { version }]) => attempt(() => read(join(path, "package.json")).version) === version)
  );
}

function isBuilt() {
  const modified = (path) => fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const within = (folder) => [folder, ...fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
  const built = modified("oclif.manifest.json");
  return ["package.json", ...within("src"), ...within("commands")].every((path) => modified(path) <= built);
}

/** Installs into an empty folder and swaps the result in, so that npm never has to clear what another left. */
function install() {
  const stage = fs.mkdtempSync(".setup-");
  process.on("exit", () => fs.rmSync(stage, { recursive: true, force: true, maxRetries: 5 }));
  for (const file of ["package.json", "package-lock.json", ".npmrc"]) fs.copyFileSync(file, join(stage, file));
  // The flags undo what `npm install --global <git URL>` and `npm pack --dry-run` pass down to this script.
  const command = "npm ci --global=false --dry-run=false --include=dev --ignore-scripts --prefix .";
  if (spawnSync(command, { cwd: stage, shell: true, stdio: ["ignore", 2, 2] }).status !== 0) {
    fail("npm could not install cleanroom's dependencies. Mend what it reports above, and run the command again.");
  }
  if (fs.existsSync("node_modules")) fs.renameSync("node_modules", join(stage, "replaced"));
  fs.renameSync(join(stage, "node_modules"), "node_modules");
}

/** The lock is a link that names its holder, since one call makes both. It is held until this process ends. */
async function takeLock() {
  const deadline = Date.now() + WAIT_MS;
  for (;;) {
    try {
      fs.symlinkSync(String(process.pid), LOCK);
      return void process.on("exit", () => fs.rmSync(LOCK, { force: true }));
    } catch (error) {
      if (error.code !== "EEXIST") fail(`cleanroom cannot be set up in ${process.cwd()}: ${error.message}`);
    }
    const holder = attempt(() => Number(fs.readlinkSync(LOCK)));
    if (holder && (holder === process.pid || !attempt(() => process.kill(holder, 0)))) fs.rmSync(LOCK, { force: true });
    else if (Date.now() < deadline) await setTimeout(100);
    else fail(`Process ${holder} is still setting up ${process.cwd()}. If it is not, remove ${LOCK} there.`);
  }
}

/** Undefined where `work` throws. */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
