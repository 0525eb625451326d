// Fetches the pinned original of a recorded run into a temporary folder, and replays the run: npm run replay -- qs
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

/** By recording: fills a folder, and returns the source root in it. */
const ORIGINALS = {
  "bytes-format-1": (folder) => fromNpm(folder, "bytes", "3.1.2"),
  "humanize-plus": (folder) => fromNpm(folder, "humanize-plus", "1.8.2"),
  cookie: (folder) => fromNpm(folder, "cookie", "1.0.2"),
  ini: (folder) => fromNpm(folder, "ini", "4.1.3"),
  qs: (folder) => fromNpm(folder, "qs", "6.13.0"),
  "shell-quote": (folder) => fromNpm(folder, "shell-quote", "1.8.1", "tape@5.9.0"),
  sqlparse(folder) {
    // The source distribution, since the wheel has no tests.
    run(
      folder,
      "python3",
      "-m",
      "pip",
      "download",
      "--quiet",
      "--no-deps",
      "--no-binary",
      "sqlparse",
      "sqlparse==0.4.4",
    );
    run(folder, "tar", "-xzf", "sqlparse-0.4.4.tar.gz");
    return join(folder, "sqlparse-0.4.4");
  },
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
const replay = ["recording", "replay", join(root, "fixtures/recordings", name), "--source", source, ...flags];
process.exitCode = spawnSync(process.execPath, [join(root, "bin/run.js"), ...replay], { stdio: "inherit" }).status ?? 1;

function fromNpm(into, pkg, version, ...others) {
  run(into, "npm", "install", "--silent", "--ignore-scripts", "--prefix", ".", `${pkg}@${version}`, ...others);
  return join(into, "node_modules", pkg);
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
