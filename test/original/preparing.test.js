import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { afterEach, describe, expect, test, vi } from "vitest";
import { tryOriginal } from "../../src/admin/init/try-original.js";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { snapshotOf } from "../../src/engine/transaction.js";
import { cacheFolder } from "../../src/support/cache-folder.js";
import { findProgram, SYSTEM_PATH } from "../../src/wall/sandbox/system.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";
import { machine, scriptedTask } from "../support/scripted.js";
import { hasTmux, inTerminal } from "../support/terminal.js";

const lacks = (...programs) => programs.some((name) => !findProgram(name, SYSTEM_PATH));
const ownCache = () => vi.stubEnv("CLEAN_ROOM_CACHE", tempFolder());
const APPROVED = { isGiven: true };
afterEach(() => vi.unstubAllEnvs());

describe("fetching", () => {
  const manifest = (name, needs) => JSON.stringify({ name, dependencies: { [needs]: "1" } });
  const needing = {
    "package.json": manifest("twice", "two"),
    "index.js": 'const two = require("two"); exports.twice = (n) => n * two;',
  };
  const CALL = JSON.stringify({ call: "twice", args: [4] });

  /** An npm whose every package is the number 2. Returns a way to read its calls. */
  function standInNpm() {
    const bin = tempFolder({
      npm: `#!/bin/sh\necho "$*" >>"$0.calls"
name=$(sed 's/.*"dependencies":{"\\([a-z]*\\).*/\\1/' package.json); mkdir -p node_modules/$name; cd node_modules/$name
echo 'module.exports = 2;' >index.js; echo '{"name": "'$name'", "version": "1.0.0"}' >package.json`,
      "npm.calls": "",
    });
    chmodSync(join(bin, "npm"), 0o755);
    vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
    ownCache();
    return () => readFileSync(join(bin, "npm.calls"), "utf8").split("\n").filter(Boolean);
  }

  test("parity names the flag, fetches for each side apart once it is given, and then needs it no more", async () => {
    const [calls, source] = [standInNpm(), tempFolder(needing)];
    const args = ["parity", "--source", source, "--code", source, "--case", CALL, "--json"];
    const refused = await cleanroom(args);
    expect([refused.exitCode, calls()]).toEqual([2, []]);
    expect(refused.json.error.message).toMatch(
      /asks for two@1.*\n {2}npm install --ignore-scripts.*\n.*\n.*add --fetch/,
    );
    const approved = await cleanroom([...args, "--fetch"]);
    expect([approved.exitCode, approved.json.matched, calls().length]).toEqual([0, 1, 2]);
    expect(approved.stderr).toContain("npm install --ignore-scripts");
    expect((await compareTrees({ source, code: source, machine })).verdict).toBe("same");
    expect([calls().length, readdirSync(source)]).toEqual([2, ["index.js", "package.json"]]);
  });

  test("an original that runs as it lies raises no question, and new code cannot have the original fetched", async () => {
    standInNpm();
    const source = tempFolder({ ...needing, "index.js": "exports.twice = (n) => n * 2;" });
    const code = tempFolder({ "package.json": manifest("new", "twice"), "index.js": 'require("twice/absent");' });
    const ask = vi.fn(async () => true);
    const { not_loaded } = await compareTrees({ source, code, machine, consent: { ask } });
    expect(ask.mock.calls).toEqual([[expect.arrayContaining([expect.stringContaining("of the new code asks")])]]);
    expect(not_loaded).toMatch(/^Its dependencies hold the original/);
  });

  test.skipIf(!hasTmux)("at a terminal a person is asked, and no means no", async () => {
    const [calls, source] = [standInNpm(), tempFolder(needing)];
    const terminal = inTerminal(tempFolder(), ["parity", "--source", source, "--code", tempFolder()]);
    await terminal.answer(/npm install[\s\S]*Fetch it\?/, "n");
    await terminal.shows(/add --fetch[\s\S]*exit 2/);
    expect(calls()).toEqual([]);
  });

  test("a task stops before its first session, and what is fetched is hidden from the clean side", async () => {
    standInNpm();
    const config = { sandbox: { mounts: [process.env.CLEAN_ROOM_CACHE] } };
    const room = await scriptedTask({ original: needing, withCases: true, workflow: 4, config });
    expect(await room.run()).toMatchObject({
      id: "preflight-invalid",
      next_command: expect.stringContaining("--fetch"),
    });
    expect(room.server.requests).toEqual([]);
    expect(await tryOriginal(room.task, APPROVED)).toEqual({ loads: true });
    const { commands } = snapshotOf(room.task, { machine });
    const { output } = await commands.execute(["find", "/opt/extra", "-mindepth", "2"], tempFolder());
    expect(output).toMatch(/^\S+cleanroom-trees\n$/);
  });

  test("the user's commands run in copies: one once it is approved, and one in the sandbox", async () => {
    ownCache();
    const source = tempFolder({ "package.json": "{}" });
    const code = tempFolder({ "index.js": "exports.twice = (n) => n * 2;" });
    const request = {
      source,
      code,
      machine,
      cases: [CALL],
      buildCommand: "cp got index.js",
      fetchCommand: `cp ${code}/index.js got`,
    };
    await expect(compareTrees(request)).rejects.toThrow(/outside the sandbox.*\n.*add --fetch/);
    expect(await compareTrees({ ...request, consent: APPROVED })).toMatchObject({ verdict: "same", matched: 1 });
    expect(readdirSync(source)).toEqual(["package.json"]);
    const failing = { ...request, consent: APPROVED, fetchCommand: "echo No such place. >&2; false" };
    await expect(compareTrees(failing)).rejects.toMatchObject({
      code: "FETCH_FAILED",
      message: expect.stringContaining("No such place.\n".trim()),
    });
    await expect(compareTrees({ ...request, buildCommand: "echo Broken.; false" })).rejects.toThrow(
      /failed:\nBroken\.\n.*--build-command/,
    );
  });

  test.skipIf(spawnSync("cargo", ["--version"]).status !== 0)(
    "a crate's build script runs only in the sandbox",
    async () => {
      ownCache();
      const outside = join(tempFolder(), "ran");
      const crates = tempFolder({
        "two/Cargo.toml": '[package]\nname = "two"\nversion = "1.0.0"\n',
        "two/src/lib.rs": "pub const TWO: u8 = 2;",
        "two/build.rs": `fn main() { let _ = std::fs::write(${JSON.stringify(outside)}, ""); }`,
        "two/.cargo-checksum.json": '{"files":{}}',
      });
      const config = `[source.crates-io]\nreplace-with = "local"\n[source.local]\ndirectory = "${crates}"\n`;
      vi.stubEnv("RUSTUP_HOME", process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"));
      vi.stubEnv("CARGO_HOME", tempFolder({ "config.toml": config }));
      const source = tempFolder({
        "Cargo.toml": '[package]\nname = "twice"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\ntwo = "1"\n',
        "src/lib.rs": "pub fn twice(n: u8) -> u8 { n * two::TWO }",
      });
      const { surface } = await compareTrees({ source, code: tempFolder(), machine, consent: APPROVED });
      expect([surface, existsSync(outside)]).toEqual([2, false]);
    },
  );

  test.skipIf(spawnSync("go", ["version"]).status !== 0)(
    "an old Go module is built with what it requires",
    async () => {
      const [at, mod] = ["example.com/two/@v/v1.0.0", "module example.com/two\n"];
      const files = { "go.mod": strToU8(mod), "two.go": strToU8("package two\nconst Two = 2\n") };
      const proxy = tempFolder({
        [`${at}.mod`]: mod,
        [`${at}.info`]: '{"Version":"v1.0.0"}',
        [`${at}.zip`]: zipSync(
          Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`example.com/two@v1.0.0/${name}`, bytes])),
        ),
      });
      vi.stubEnv("GOPROXY", `file://${proxy}`);
      vi.stubEnv("GOSUMDB", "off");
      const source = tempFolder({
        "go.mod": "module example.com/twice\ngo 1.13\nrequire example.com/two v1.0.0\n",
        "twice.go": 'package twice\nimport "example.com/two"\nconst Four = 2 * two.Two\n',
      });
      const { mismatches } = await compareTrees({
        source,
        code: tempFolder(),
        machine,
        consent: APPROVED,
        cases: ['{"call": "Four", "read": true}'],
      });
      expect(mismatches[0].original).toMatchObject({ returns: 4 });
    },
  );
});

describe.skipIf(lacks("cc", "ar", "nm", "make"))("building", () => {
  const library = {
    "lib.h": '#include "made.h"\nint twice(int);',
    "lib.c": '#include "lib.h"\nint twice(int n) { return TWO * n; }',
  };
  const MAKING = "echo '#define TWO 2' >made.h";
  const namesIn = async (source, more) =>
    (await compareTrees({ source, code: tempFolder(), machine, ...more })).surface;

  test("`configure` is run, and the build is kept until the source changes", async () => {
    ownCache();
    const source = tempFolder({ ...library, configure: `${MAKING}; printf 'all: lib.o\\ninstall:\\n' >Makefile` });
    const builds = () => readdirSync(cacheFolder("trees")).length;
    expect([await namesIn(source), await namesIn(source), builds()]).toEqual([3, 3, 1]);
    writeFileSync(join(source, "lib.h"), `${library["lib.h"]}\n#define MORE 1`);
    expect([await namesIn(source), builds()]).toEqual([4, 2]);
  });

  test.skipIf(lacks("meson", "ninja"))("Meson is run, with its tests off", async () => {
    ownCache();
    const source = tempFolder({
      ...library,
      "meson_options.txt": "option('tests', type: 'boolean', value: true)",
      "meson.build": `project('lib', 'c')\nassert(not get_option('tests'))
install_headers('lib.h', configure_file(output: 'made.h', configuration: {'TWO': 2}), subdir: 'lib')\nlibrary('lib', 'lib.c')`,
    });
    expect(await namesIn(source)).toBe(3);
  });

  test("init shows the end of a failed build's log and the remedy, which works", async () => {
    ownCache();
    const init = async (...flags) => {
      const stated = ["--language", "go", "--success", "Same", "--requester", "Us", "--authorization", "We own it"];
      const where = ["--source", tempFolder(library), "--base", tempFolder()];
      return (await cleanroom(["init", "--yes", "--json", ...stated, ...where, ...flags])).json.original;
    };
    expect(await init()).toEqual({
      loads: false,
      problem: expect.stringMatching(/made\.h: No such file[\s\S]*--build-command/),
    });
    expect(await init("--build-command", `${MAKING}; $CC -c lib.c`)).toEqual({ loads: true });
  });
});
