import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { afterEach, expect, test, vi } from "vitest";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { cleanroom } from "../../test/support/cli.js";
import { tempFolder } from "../../test/support/files.js";
import {
  APPROVED,
  lacks,
  library,
  MAKING,
  namesIn,
  needing,
  ownCache,
  standInNpm,
} from "../../test/support/preparing.js";
import { machine } from "../../test/support/scripted.js";
import { hasTmux, inTerminal } from "../../test/support/terminal.js";

afterEach(() => vi.unstubAllEnvs());

test.skipIf(!hasTmux)("at a terminal a person is asked, and no means no", async () => {
  const [calls, source] = [standInNpm(), tempFolder(needing)];
  const terminal = inTerminal(tempFolder(), ["parity", "--source", source, "--code", tempFolder()]);
  await terminal.answer(/npm install[\s\S]*Fetch it\?/, "n");
  await terminal.shows(/add --fetch[\s\S]*exit 2/);
  expect(calls()).toEqual([]);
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

test.skipIf(spawnSync("go", ["version"]).status !== 0)("an old Go module is built with what it requires", async () => {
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
});

test.skipIf(lacks("cc", "meson", "ninja"))("Meson is run, with its tests off", async () => {
  ownCache();
  const source = tempFolder({
    ...library,
    "meson_options.txt": "option('tests', type: 'boolean', value: true)",
    "meson.build": `project('lib', 'c')\nassert(not get_option('tests'))
install_headers('lib.h', configure_file(output: 'made.h', configuration: {'TWO': 2}), subdir: 'lib')\nlibrary('lib', 'lib.c')`,
  });
  expect(await namesIn(source)).toBe(3);
});

test.skipIf(lacks("cc", "ar", "nm"))(
  "init shows the end of a failed build's log and the remedy, which works",
  async () => {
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
  },
);
