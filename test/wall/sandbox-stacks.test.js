import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { readConfigFile } from "../../src/admin/init/files.js";
import { openSandbox } from "../../src/wall/sandbox/open.js";
import { proveRunner } from "../../src/wall/sandbox/runner.js";
import { countTests } from "../../src/wall/sandbox/test-count.js";
import { findToolchain } from "../../src/wall/sandbox/toolchain.js";
import { tempFolder } from "../support/files.js";
import { WARM_FLAGS, warmGoCache } from "../support/warm-go.js";

const sandbox = await openSandbox({ backend: "auto" }).catch(() => openSandbox({ backend: "none" }));
const limits = { timeoutSeconds: 120, memoryMb: 2048, processes: 64 };
const LANGUAGES = ["JavaScript", "Python", "Rust", "Go", "Java", "C", "C++"];
const found = await Promise.all(LANGUAGES.map((language) => findToolchain({ language }).catch(() => undefined)));
const toolchains = Object.fromEntries(LANGUAGES.map((language, at) => [language, found[at]]));
const has = (language, program) => toolchains[language]?.programs.includes(program);

const run = (toolchain, argv, scratch, hidden = []) =>
  sandbox.run({ argv, scratch, readOnly: {}, hidden, toolchain, limits });
const prove = (stack, toolchain = toolchains[stack.language], hidden = []) =>
  proveRunner((argv, files) => run(toolchain, argv, tempFolder(files), hidden), toolchain, stack);
const withSettings = (language, settings) => findToolchain({ language }, { mounts: [], caches: {}, ...settings });

afterEach(() => vi.unstubAllEnvs());

describe("proving the runner", () => {
  for (const [language, program, command] of [
    ["JavaScript", "npm", "npm test"],
    ["Python", "pytest", "python3 -m pytest"],
    ["Rust", "cargo", "cargo test"],
    ["Go", "go", "go test ./..."],
    ["Java", "javac", "javac -d build Tests.java && java -cp build Tests"],
    ["C", "make", "make test"],
    ["C++", "c++", "c++ -o tests tests.cpp && ./tests"],
  ]) {
    test.skipIf(!has(language, program))(`${language}: ${command}`, async () => {
      const working = expect.arrayContaining([command]);
      expect(await prove({ language })).toEqual({ working, broken: [], runnerStarts: true });
    });
  }

  const npm = join(process.execPath, "../../lib/node_modules/npm/node_modules/ini");
  test.skipIf(!existsSync(npm) || sandbox.backend === "none")("masking npm's ini breaks only npm", async () => {
    const masked = (test_framework) => prove({ language: "JavaScript", test_framework }, undefined, [npm]);
    expect(await masked("node:test")).toEqual({
      working: ["node --test"],
      broken: [{ command: "npm test", output: expect.stringContaining("ini") }],
      runnerStarts: true,
    });
    expect((await masked("npm test")).runnerStarts).toBe(false);
  });

  test.skipIf(!toolchains.Python)("a framework that is not installed needs only its interpreter", async () => {
    const bare = { ...toolchains.Python, programs: ["python3"] };
    expect(await prove({ language: "Python", test_framework: "pytest" }, bare)).toEqual({
      working: ["python3 -m unittest"],
      broken: [],
      runnerStarts: true,
    });
  });

  test("a language without a recipe starts if any of its programs does", async () => {
    const shell = await findToolchain({ language: "sh" });
    const starts = async (...programs) => (await prove({ language: "sh" }, { ...shell, programs })).runnerStarts;
    expect([await starts("absent", "sh"), await starts("absent"), await starts()]).toEqual([true, false, false]);
  });
});

describe("real projects", () => {
  test.skipIf(!has("Rust", "cargo"))("cargo's tests are counted, and its second build is incremental", async () => {
    const scratch = tempFolder({
      "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n',
      "src/lib.rs":
        "/// ```\n/// assert!(true);\n/// ```\npub fn a() {}\n#[test] fn b() {}\n#[test] #[ignore] fn c() {}",
      "tests/more.rs": "#[test] fn fails() { panic!() }",
    });
    const first = await run(toolchains.Rust, ["cargo", "test", "--no-fail-fast"], scratch);
    expect([first.exitCode, countTests(first.output)]).toEqual([101, 3]);
    expect((await run(toolchains.Rust, ["cargo", "test", "--lib"], scratch)).output).not.toContain("Compiling");
  });

  test.skipIf(!toolchains.Go)(
    "Go's tests are counted, and its cache lasts",
    async () => {
      const scratch = tempFolder({
        "go.mod": "module m\n",
        "a/a_test.go":
          'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) { t.Skip() }',
        "b/b_test.go": 'package b\nimport "testing"\nfunc TestC(t *testing.T) { t.Fail() }',
        "c/c.go": "package c",
      });
      cpSync(await warmGoCache(sandbox.backend), join(scratch, ".cache", "go-build"), { recursive: true });
      const argv = ["go", "test", "-vet=off", ...WARM_FLAGS];
      const go = async (...flags) => (await run(toolchains.Go, [...argv, ...flags, "./..."], scratch)).output;
      expect([countTests(await go()), countTests(await go("-v"))]).toEqual([2, 2]);
      expect(await go()).toContain("(cached)");
    },
    120_000,
  );
});

describe("finding toolchains", () => {
  test.each(["Rust", "Go", "Java", "C"])("a missing %s is a clear error", async (language) => {
    vi.stubEnv("PATH", tempFolder());
    vi.stubEnv("JAVA_HOME", "");
    await expect(findToolchain({ language })).rejects.toMatchObject({ code: "TOOLCHAIN_MISSING" });
  });

  test("a compiler behind a shim is mounted from its real prefix", async () => {
    const prefix = tempFolder({ "bin/cc": "#!/bin/sh\necho real", "etc/token": "" });
    const manager = tempFolder({ "shims/cc": "", asdf: `#!/bin/sh\necho ${prefix}/bin/cc` });
    for (const path of [`${prefix}/bin/cc`, `${manager}/shims/cc`, `${manager}/asdf`]) chmodSync(path, 0o755);
    vi.stubEnv("PATH", `${manager}/shims:${manager}`);
    const toolchain = await findToolchain({ language: "C" });
    vi.unstubAllEnvs();
    expect(toolchain.mounts).toEqual([{ host: join(prefix, "bin"), inside: "/opt/cc/bin" }]);
    expect((await run(toolchain, ["cc"], tempFolder())).output).toBe("real\n");
  });
});

describe("settings", () => {
  test("an extra mount is shown, with its programs on PATH", async () => {
    const zig = join(tempFolder({ "zig/bin/zig": "#!/bin/sh\necho 0.13" }), "zig");
    chmodSync(join(zig, "bin/zig"), 0o755);
    const toolchain = await withSettings("Zig", { mounts: [zig] });
    expect(toolchain.programs).toContain("zig");
    const { output } = await run(toolchain, ["sh", "-c", "zig; command -v zig"], tempFolder());
    expect(output).toBe("0.13\n/opt/extra/zig/bin/zig\n");
  });

  test("bad mounts and caches are refused", async () => {
    const home = tempFolder({ ".ssh/id": "", ".cargo/x": "", "a/data/x": "", "b/data/x": "" });
    symlinkSync(home, join(home, "a/link"));
    vi.stubEnv("HOME", home);
    const codeOf = (settings) => withSettings("js", settings).catch(({ code }) => code);
    for (const paths of [[""], [".."], [".ssh"], [".cargo"], ["a/link"], ["a/data", "b/data"]]) {
      expect(await codeOf({ mounts: paths.map((path) => join(home, path)) })).toBe("SANDBOX_BAD_MOUNT");
    }
    for (const settings of [{ mounts: [join(home, "gone")] }, { caches: { go: home } }, { caches: { npm: "/gone" } }]) {
      expect(await codeOf(settings)).toBe("TOOLCHAIN_MISSING");
    }
  });

  test("a cache brings its packages, and not the tokens beside them", async () => {
    const folder = tempFolder({ "credentials.toml": "", "registry/index/a": "", "registry/cache/a": "" });
    for (const cargo of [folder, join(folder, "registry")]) {
      const { mounts } = await withSettings("sh", { caches: { cargo } });
      expect(mounts.map(({ host }) => host)).toEqual([`${folder}/registry/index`, `${folder}/registry/cache`]);
    }
  });

  test.skipIf(!has("JavaScript", "npm"))("npm reads a package from its cache", async () => {
    const folder = tempFolder({ "package/package.json": '{ "name": "tiny", "version": "1.0.0" }' });
    const npm = join(folder, "cache");
    execFileSync("tar", ["czf", "tiny.tgz", "package"], { cwd: folder });
    execFileSync("npm", ["cache", "add", "./tiny.tgz", "--offline", "--cache", npm], { cwd: folder });
    const toolchain = await withSettings("js", { caches: { npm } });
    expect((await run(toolchain, ["npm", "cache", "ls"], tempFolder())).output).toContain("pacote:tarball:");
  });

  test("a config file's paths start at its folder or at home", () => {
    const settings = { backend: "unshare", mounts: ["data"], caches: { npm: "~/.npm" } };
    const folder = tempFolder({ "config.json": JSON.stringify({ sandbox: settings }) });
    vi.stubEnv("HOME", "/home/someone");
    expect(readConfigFile(join(folder, "config.json")).sandbox).toEqual({
      backend: "unshare",
      mounts: [join(folder, "data")],
      caches: { npm: "/home/someone/.npm" },
    });
  });
});
