// Fetches the pinned original of a recorded run into a temporary folder, and replays the run: npm run replay -- qs
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fromDebianSource } from "./debian-source.js";
import { writeTrainingTexts } from "./training-texts.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const SEED = join(root, "fixtures/json-server-seed");

/** By recording: fills a folder, and returns the source root in it. */
const ORIGINALS = {
  "bytes-format-1": (folder) => fromNpm(folder, "bytes", "3.1.2"),
  "humanize-plus": (folder) => fromNpm(folder, "humanize-plus", "1.8.2"),
  cookie: (folder) => fromNpm(folder, "cookie", "1.0.2"),
  ini: (folder) => fromNpm(folder, "ini", "4.1.3"),
  qs: (folder) => fromNpm(folder, "qs", "6.13.0"),
  "shell-quote": (folder) => fromNpm(folder, "shell-quote", "1.8.1", "tape@5.9.0"),
  cjson: (folder) => fromDebianSource(folder, "cjson", "1.7.15"),
  libcsv: (folder) => fromDebianSource(folder, "libcsv", "3.0.3"),
  "json-server"(folder) {
    const source = fromNpm(folder, "json-server", "0.17.4");
    copyFileSync(join(SEED, "db.json"), join(source, "db.json"));
    return source;
  },
  sqlparse: (folder) => fromPypi(folder, "sqlparse", "0.4.4"),
  chardet: (folder) => fromPypi(folder, "chardet", "5.2.0"),
  mutagen: (folder) => fromPypi(folder, "mutagen", "1.47.0"),
  num2words(folder) {
    run(folder, "apt-get", "download", "-qq", "python3-num2words=0.5.10-2");
    run(folder, "dpkg-deb", "--extract", readdirSync(folder)[0], ".");
    return join(folder, "usr/lib/python3/dist-packages");
  },
};

const [name, ...flags] = process.argv.slice(2);
if (!Object.hasOwn(ORIGINALS, name)) fail(`Name a recording: ${Object.keys(ORIGINALS).join(", ")}.`);
// The task goes on pointing at its source, so the folder stays.
const folder = join(mkdtempSync(join(tmpdir(), "cleanroom-original-")), "files");
mkdirSync(folder);
const source = ORIGINALS[name](folder);
const replay = ["recording", "replay", join(root, "fixtures/recordings", name), "--source", source];
if (name === "chardet") replay.push("--data", trainingTexts(join(folder, "../texts")));
// Its tests import hypothesis.
if (name === "mutagen") replay.push("--fetch");
process.exitCode = cleanroom([...(name === "json-server" ? withSeedApproved(replay) : replay), ...flags]).status ?? 1;

/** The seed is a reference that the source holds too, so the replay waits for approval. Returns how it goes on. */
function withSeedApproved(start) {
  const others = flags.filter((flag) => flag !== "--json");
  const { stdout } = cleanroom([...start, "--reference", SEED, "--json", ...others], ["ignore", "pipe", 2]);
  const { stop, task_dir, error } = JSON.parse(stdout);
  if (stop?.id !== "approval-needed") fail((stop ?? error).message);
  cleanroom(["approve", "--task", task_dir, "--reason", "The seed is this project's own."], ["ignore", 2, 2]);
  return ["resume", "--unattended", "--task", task_dir];
}

function cleanroom(args, stdio = "inherit") {
  return spawnSync(process.execPath, [join(root, "bin/run.js"), ...args], { stdio });
}

function fromNpm(into, pkg, version, ...others) {
  run(into, "npm", "install", "--silent", "--ignore-scripts", "--prefix", ".", `${pkg}@${version}`, ...others);
  return join(into, "node_modules", pkg);
}

/** The source distribution, since a wheel has no tests. */
function fromPypi(into, pkg, version) {
  run(into, "python3", "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", pkg, `${pkg}==${version}`);
  run(into, "tar", "-xzf", `${pkg}-${version}.tar.gz`);
  return join(into, `${pkg}-${version}`);
}

function trainingTexts(into) {
  try {
    return writeTrainingTexts(into);
  } catch (error) {
    fail(`The training texts could not be fetched. ${error.message}`);
  }
}

function run(cwd, program, ...args) {
  try {
    execFileSync(program, args, { cwd, stdio: ["ignore", 2, 2] });
  } catch {
    fail(
      `\`${program} ${args.join(" ")}\` failed. Fetch the original yourself, and name it to \`cleanroom recording replay\`.`,
    );
  }
}

function fail(message) {
  console.error(message);
  process.exit(2);
}
