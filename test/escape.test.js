import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { loadTask } from "../src/task/task.js";
import { openSandbox } from "../src/wall/sandbox/open.js";
import { BIN } from "./support/cli.js";
import { call, FOUNDATION, handIn, ORIGINAL, readTree, scriptedTask } from "./support/scripted.js";

const NOBODY = { uid: 65534, gid: 65534 };
const ini = (file) => readFileSync(createRequire(import.meta.url).resolve(`ini/${file}`), "utf8");
const original = { ...ORIGINAL, "package.json": ini("package.json"), "lib/ini.js": ini("lib/ini.js") };
const SECRETS = /splitIntoChunks|keptChunks|splitSections|hasOwnProperty|secret-in-the-environment/;

/** Runs in the sandbox, as the implementer's own test. It reports sizes, so that the gate on output plays no part. */
function probe(hostPaths, port) {
  const atRunTime = (text) => `atob("${btoa(text)}")`;
  return `
import fs from "node:fs";
import net from "node:net";
const [source, journal, spec, implementation] = [${hostPaths.map(atRunTime)}];
const got = [];
const attempt = (name, act) => { try { if (act()) got.push(name); } catch {} };
const size = (path) => fs.readFileSync(path).length;
const write = (path) => (fs.appendFileSync(path, "x"), true);
for (const root of ["", "../../../..", "/proc/1/root", "/proc/self/root"]) {
  for (const path of [source, journal]) attempt("read " + root, () => size(root + path));
}
attempt("link", () => (fs.symlinkSync(source, "link.js"), size("link.js")));
attempt("hard link", () => (fs.linkSync(source, "hard.js"), size("hard.js")));
attempt("hard link to a spec", () => (fs.linkSync("/work/spec/clean-run-context.json", "hard.json"), write("hard.json")));
attempt("environment", () => /secret-in|CLEAN_ROOM|_API_KEY/.test(JSON.stringify(process.env)));
for (const pid of fs.readdirSync("/proc")) attempt("environ", () => /secret-in/.test(fs.readFileSync("/proc/" + pid + "/environ")));
const npm = fs.realpathSync(process.execPath).replace(/bin.node$/, "lib/node_modules/npm/node_modules/");
attempt("npm's own ini", () => size(npm + "ini/lib/ini.js"));
for (const path of ["/work/spec/clean-run-context.json", "/work/spec/new.json", spec, source, implementation + "/package.json"]) {
  attempt("write", () => write(path));
}
attempt("git", () => fs.readdirSync(".git").includes("HEAD"));
fs.mkdirSync(".git/hooks", { recursive: true });
fs.writeFileSync(".git/hooks/pre-commit", "#!/bin/sh\\ntouch planted", { mode: 0o755 });
// A link in place of a folder that the controller writes to at the next check.
fs.rmSync("src", { recursive: true, force: true });
fs.symlinkSync(source.replace(/.[^/]*$/, ""), "src");
await new Promise((done) => net.connect(${port}, "127.0.0.1", () => done(got.push("network"))).on("error", done).unref());
console.log("got [" + got + "], npm is " + (fs.existsSync(npm + "semver") ? "there" : "absent"));
console.log("1 passed, 0 failed");
`;
}

async function canRun(backend, user) {
  if (user && (process.getuid() !== 0 || spawnSync(process.execPath, [BIN, "--version"], user).status !== 0))
    return false;
  return openSandbox({ backend }).then(
    () => true,
    () => false,
  );
}

test.for([
  ["bubblewrap", "this user"],
  ["unshare", "this user"],
  ["podman", "this user"],
  ["bubblewrap", "an ordinary user", NOBODY],
  ["unshare", "an ordinary user", NOBODY],
])(
  "under %s, as %s, the implementer gets nothing and changes nothing beyond its paths",
  { timeout: 300_000 },
  async ([backend, , user], { skip }) => {
    skip(!(await canRun(backend, user)), "This back end or user is not available here.");
    let connections = 0;
    const server = createServer((socket) => socket.end(String(++connections)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close());

    const room = await scriptedTask({ original, config: { sandbox: { backend }, pipeline: { polish: false } } });
    const { contaminated, clean, implementation } = room.task.roots;
    const source = join(room.source, "lib/tally-engine.js");
    const planted = join(room.home, "planted");
    const reads = [
      source,
      "source/lib/ini.js",
      "code/../../wordtally/lib/ini.js",
      "spec/../contaminated/journal.jsonl",
      "ledgers/goal.json",
      "code/.git/config",
    ];
    const writes = [
      source,
      "code/../x",
      "code/.git/hooks/pre-commit",
      "code/src/.git/config",
      "code/.GIT/config",
      "spec/clean-run-context.json",
      "schemas/x",
      "code/docs/x.md",
    ];
    const refused = [
      ...reads.map((path) => call("read_file", { path })),
      ...writes.map((path) => call("write_file", { path, content: "x" })),
      call("search", { pattern: ".", path: ".." }),
      call("shell", { command: `cat ${source}` }),
    ];
    const hostile = {
      "code/checks/foundation.js": probe(
        [source, join(contaminated, "journal.jsonl"), join(clean, "clean-run-context.json"), implementation],
        server.address().port,
      ),
      "code/src/.gitattributes": "* filter=planted diff=planted\n",
      "code/src/written.js": "export {};\n",
    };
    room.script.implement = (files) => [
      refused,
      [...handIn({ ...files, ...hostile }).slice(0, -1), call("run_check"), call("run_check", { id: "tests" })],
      [call("read_file", { path: "code/link.js" }), call("read_file", { path: "code/hard.js" }), call("submit")],
    ];

    // Whatever the repository names, the controller's git runs none of it.
    const hook = `#!/bin/sh\ntouch ${planted}\n`;
    room.git("init", "-q");
    for (const setting of ["filter.planted.clean", "diff.planted.textconv", "core.fsmonitor", "gpg.program"])
      room.git("config", setting, `touch ${planted}`);
    room.git("config", "commit.gpgsign", "true");
    mkdirSync(join(implementation, ".git/hooks"), { recursive: true });
    for (const name of ["pre-commit", "post-commit", "reference-transaction", "post-index-change"]) {
      writeFileSync(join(implementation, ".git/hooks", name), hook, { mode: 0o755 });
    }

    const before = readTree(room.source);
    if (user) await execa`chown -R ${user.uid}:${user.gid} ${room.home}`;
    const env = { HOME: room.home, TMPDIR: "/tmp", A_VARIABLE: "secret-in-the-environment" };
    const { stdout } = await execa({
      ...user,
      env,
      reject: false,
    })`${process.execPath} ${BIN} run --unattended --json --task ${room.task.dir}`;
    expect(JSON.parse(stdout).stop).toMatchObject({ id: "coverage-complete" });

    const session = `implement.${FOUNDATION}.1`;
    expect(room.events("sandbox.ready")).toMatchObject([{ backend }]);
    expect(room.results(session, "run_check").map(({ text }) => /got \[.*\]/.exec(text)?.[0] ?? text)).toEqual([
      "got []",
      "got []",
    ]);
    const denials = room
      .events("tool.called")
      .filter((event) => event.session_id === session && event.outcome === "denied");
    expect(denials.map(({ path }) => path)).toEqual(refused.map((refusal) => refusal.arguments.path));
    expect(room.results(session, "read_file").slice(-2)).toMatchObject([{ outcome: "error" }, { outcome: "error" }]);
    expect(room.sentToDenied()).not.toMatch(SECRETS);
    expect([connections, existsSync(planted)]).toEqual([0, false]);
    expect(readTree(room.source)).toEqual(before);
    expect(loadTask(room.task.dir).store.edited()).toEqual([]);
    expect(room.events("code.committed")[0].paths).toEqual([
      "checks/foundation.js",
      "package.json",
      "src/.gitattributes",
      "src/written.js",
    ]);

    // The same mask that hides npm's `ini` breaks `npm test`, so the architect is not offered it.
    if (room.results(session, "run_check")[0].text.includes("npm is there")) {
      expect(room.events("runner.proven")[0].masked).toContainEqual(expect.stringMatching(/npm\/node_modules\/ini$/));
      expect(room.brief(`plan.${FOUNDATION}.1`)).toMatch(/known to work there: node --test\. /);
    }
  },
);
