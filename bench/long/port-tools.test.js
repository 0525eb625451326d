import { expect, test } from "vitest";
import { CUSTOMS } from "../../src/checks/port/customs.js";
import { findToolchain } from "../../src/wall/sandbox/toolchain.js";
import { tempFolder } from "../../test/support/files.js";
import { machine } from "../../test/support/scripted.js";

const CARGO = { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n' };

/** A language, its other files, a source file, a text that both tools accept, and one that both find fault with. */
const SAMPLES = [
  ["Rust", CARGO, "src/lib.rs", "pub async fn one() -> u8 {\n    1\n}\n", "pub async fn one()->u8{return 1;}"],
  ["Java", {}, "src/main/java/A.java", "class A {}", "class A { java.util.List items; }"],
  ["C", { "lib/a.h": "" }, "src/a.c", '#include "a.h"\nint one(void) { return 1; }', "int one(int x) { return 1; }"],
  ["C++", {}, "a.cpp", "int one() { return 1; }", "int one(int x) { return 1; }"],
  ["Python", {}, "a.py", "ONE = 1\n", "import os;ONE=1"],
];

test.for(SAMPLES)("%s", async ([language, others, path, good, bad], { skip }) => {
  const toolchain = await findToolchain({ language }).catch(() => skip());
  const sandbox = await machine.sandbox("auto");
  const limits = { timeoutSeconds: 120, memoryMb: 4096, processes: 512 };
  const run = (script, text) => {
    const scratch = tempFolder({ ...others, [path]: text });
    const argv = [
      "sh",
      "-c",
      script,
      "sh",
      ...[path, ...Object.keys(others)].filter((file) => CUSTOMS[language].sources.test(file)),
    ];
    return sandbox.run({ argv, scratch, readOnly: {}, hidden: [], toolchain, limits });
  };
  const { formatter, linter } = CUSTOMS[language];
  for (const { probe, check } of [formatter ?? [], linter].flat()) {
    if ((await run(probe, good)).exitCode !== 0) skip();
    expect(await run(check, good)).toMatchObject({ exitCode: 0 });
    const { exitCode, output } = await run(check, bad);
    expect([exitCode === 0, output]).toEqual([false, expect.stringContaining(path)]);
  }
  if (!formatter) return;
  const { output } = await run(`${formatter.filter} <"$1"`, bad);
  expect(await run(formatter.check, output)).toMatchObject({ exitCode: 0 });
});
