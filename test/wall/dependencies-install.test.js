import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { withEnvironment } from "../../src/wall/dependencies/environment.js";
import { install, planInstallation } from "../../src/wall/dependencies/install.js";
import { openSandbox } from "../../src/wall/sandbox/open.js";
import { findToolchain } from "../../src/wall/sandbox/toolchain.js";
import { tempFolder } from "../support/files.js";

const works = (program, ...args) => spawnSync(program, args).status === 0;
const hasPip = works("python3", "-m", "pip", "--version");
afterEach(() => vi.unstubAllEnvs());

function zip(target, files) {
  const script = "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z: [z.write(f) for f in sys.argv[2:]]";
  execFileSync("python3", ["-c", script, target, ...Object.keys(files)], { cwd: tempFolder(files) });
}

function installIn(dir, language, wanted, offline = true) {
  return install(planInstallation({ language }, wanted, offline), dir, () => []);
}

async function runWith(dir, language, argv, files) {
  const toolchain = withEnvironment(await findToolchain({ language }), dir);
  const limits = { timeoutSeconds: 100, memoryMb: 2048, processes: 512 };
  const sandbox = await openSandbox({ backend: "auto" });
  return (await sandbox.run({ argv, scratch: tempFolder(files), readOnly: {}, hidden: [], toolchain, limits })).output;
}

test("with nothing installed, the toolchain is unchanged", () => {
  const toolchain = { mounts: [], env: {}, programs: [] };
  expect(withEnvironment(toolchain, tempFolder())).toBe(toolchain);
});

test("the package manager gets its own settings and no model key, and a failure leaves nothing", async () => {
  const bin = tempFolder({ npm: '#!/bin/sh\nenv > "$0.env"\necho "No such package." >&2\nexit 1\n' });
  chmodSync(join(bin, "npm"), 0o755);
  vi.stubEnv("PATH", `${bin}:${process.env.PATH}`);
  vi.stubEnv("GOOGLE_API_KEY", "dummy-google-key");
  vi.stubEnv("npm_config_loglevel", "warn");
  const dir = tempFolder();
  await expect(installIn(dir, "JavaScript", [{ name: "a" }])).rejects.toThrow("No such package.");
  const env = readFileSync(join(bin, "npm.env"), "utf8");
  expect([/dummy-\w+-key/.test(env), env.includes("npm_config_loglevel=warn")]).toEqual([false, true]);
  expect(readdirSync(dir)).toEqual([]);
});

test.skipIf(!hasPip)("a wheel's program starts in the sandbox", async () => {
  const [wheels, dir] = [tempFolder(), tempFolder()];
  zip(join(wheels, "greeter-1.0-py3-none-any.whl"), {
    "greeter.py": "def main(): print('hello')\n",
    "greeter-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\nLicense: MIT License\n",
    "greeter-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "greeter-1.0.dist-info/entry_points.txt": "[console_scripts]\ngreet = greeter:main\n",
    "greeter-1.0.dist-info/RECORD": "",
  });
  vi.stubEnv("PIP_FIND_LINKS", wheels);
  expect(await installIn(dir, "Python", [{ name: "Greeter" }])).toEqual([
    { name: "greeter", version: "1.0", license: "MIT" },
  ]);
  expect(await runWith(dir, "Python", ["greet"])).toBe("hello\n");
});

test.skipIf(!works("cargo", "--version"))("a crate is vendored", async () => {
  const crates = tempFolder({
    "greeter/Cargo.toml": '[package]\nname = "greeter"\nversion = "1.0.0"\nlicense = "MIT/Apache-2.0"\n',
    "greeter/src/lib.rs": "",
    "greeter/.cargo-checksum.json": '{"files":{}}',
  });
  const config = `[source.crates-io]\nreplace-with = "local"\n[source.local]\ndirectory = "${crates}"\n`;
  vi.stubEnv("RUSTUP_HOME", process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"));
  vi.stubEnv("CARGO_HOME", tempFolder({ "config.toml": config }));
  expect(await installIn(tempFolder(), "Rust", [{ name: "greeter", version: "1.0.0" }])).toEqual([
    { name: "greeter", version: "1.0.0", license: "MIT/Apache-2.0" },
  ]);
});

test.skipIf(!hasPip || !works("go", "version"))("a Go module resolves in the sandbox", async () => {
  const mod = "module example.com/Greeter\n";
  const at = "example.com/!greeter/@v/v1.0.0";
  const [proxy, dir] = [tempFolder({ [`${at}.mod`]: mod, [`${at}.info`]: '{"Version":"v1.0.0"}' }), tempFolder()];
  zip(join(proxy, `${at}.zip`), {
    "example.com/Greeter@v1.0.0/go.mod": mod,
    "example.com/Greeter@v1.0.0/a.go": "package greeter\n",
    "example.com/Greeter@v1.0.0/LICENSE": "MIT License\n",
  });
  vi.stubEnv("GOPROXY", `file://${proxy}`);
  vi.stubEnv("GOSUMDB", "off");
  expect(await installIn(dir, "Go", [{ name: "example.com/Greeter", version: "1.0.0" }], false)).toEqual([
    { name: "example.com/Greeter", version: "v1.0.0", license: "MIT" },
  ]);
  const files = {
    "go.mod": "module m\nrequire example.com/Greeter v1.0.0\n",
    "m.go": 'package m\nimport _ "example.com/Greeter"\n',
  };
  expect(await runWith(dir, "Go", ["go", "list", "-deps"], files)).toBe("example.com/Greeter\nm\n");
});
