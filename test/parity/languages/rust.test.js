import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { compareTrees } from "../../../src/comparison/compare-trees.js";
import { RUST_TESTS } from "../../support/compiled-exams.js";
import { tempFolder } from "../../support/files.js";
import { machine } from "../../support/scripted.js";

const hasRust = spawnSync("cargo", ["--version"]).status === 0;
const FIND_LLVM_COV = `[ -x "$(rustc --print target-libdir)/../bin/llvm-cov" ] ||
  [ -x "/usr/bin/llvm-cov-$(rustc -vV | sed -n 's/^LLVM version: \\([0-9]*\\).*/\\1/p')" ]`;
const hasLlvmTools = spawnSync("sh", ["-c", FIND_LLVM_COV]).status === 0;

const ORIGINAL = {
  "Cargo.toml": `[package]
name = "tiny-sums"
version = "1.0.0"
edition = "2021"
[dependencies]
absent = { version = "1", optional = true }
[dev-dependencies]
also-absent = "1"
[features]
default = ["std"]
std = ["absent?/std"]
more = ["dep:absent"]
[[bench]]
name = "gone"
`,
  "src/lib.rs": "mod inner;\npub use inner::*;\npub mod limits { pub const MOST: u8 = 9; }",
  "src/inner.rs": `#[derive(Clone)]
pub struct Sum { pub total: i32, steps: u8 }
impl Sum { pub fn steps(&self) -> u8 { self.steps } }
#[cfg(feature = "std")]
pub fn half(n: i32) -> i32 { assert!(n >= 0, "negative"); n / 2 }`,
};
const REWRITE = `pub mod limits { pub static MOST: u8 = 9; }
#[derive(Clone, Debug)]
pub struct Sum { pub total: i32 }
impl Sum { pub fn steps(&self) -> u8 { 0 } }
pub fn half(value: i32) -> i32 { if value < 0 { panic!("below zero") } value >> 1 }`;

const halfOf = (text) =>
  JSON.stringify({ script: `use tiny_sums::half;\nfn main() { println!("{}", half(${text})); }` });
const compare = (source, code, cases, more) =>
  compareTrees({ source: tempFolder(source), code: tempFolder(code), cases, machine, ...more });

describe.skipIf(!hasRust)("Rust", { timeout: 120_000 }, () => {
  test("a rewrite with other private names and other panics is the same, and a broken script is dropped", async () => {
    const report = await compare(ORIGINAL, { "lib.rs": REWRITE }, ["7", "-1", '"a"'].map(halfOf), { messages: true });
    expect(report).toMatchObject({ verdict: "same", total: 2, matched: 2, missing: [] });
    expect(report.dropped.map(({ reason }) => reason)).toEqual([
      expect.stringContaining("The script does not compile: "),
    ]);
    if (!hasLlvmTools) expect(report.reach.obstacle).toContain("rustup component add llvm-tools");
    else expect(report.reach.files).toEqual([{ path: "src/inner.rs", reached: 1, total: 2, unreached: [3] }]);
  });

  test("a wrong result and missing names are found", async () => {
    const faulty = REWRITE.replace(">> 1", ">> 2")
      .replace("Clone, ", "")
      .replace("pub total", "total")
      .replace("MOST", "MAX");
    const report = await compare({ ...ORIGINAL, ...RUST_TESTS }, { "src/lib.rs": faulty }, ["7", "0"].map(halfOf), {
      exam: ["tests"],
    });
    expect(report.exam).toMatchObject({ passed: 1, total: 3, set_apart: 1 });
    expect(report.exam.failures).toEqual([
      { id: "tests/sums.rs::halves", message: expect.stringContaining("left: 2") },
      { id: "tests/sums.rs::most", message: expect.stringMatching(/^It does not compile: .*MOST/) },
    ]);
    expect(report).toMatchObject({ verdict: "different", total: 2, matched: 1 });
    expect(report.missing.toSorted()).toEqual([
      "property tiny_sums::limits:MOST is missing",
      "property tiny_sums:Sum.<impl Clone> is missing",
      "property tiny_sums:Sum.total is missing",
    ]);
  });

  test("a dependency that is not there gets the remedy", async () => {
    const needy = { ...ORIGINAL, "Cargo.toml": ORIGINAL["Cargo.toml"].replace("absent?/std", "absent/std") };
    await expect(compare(needy, { "lib.rs": "" }, [])).rejects.toThrow(/absent.*cargo vendor/s);
  });
});
