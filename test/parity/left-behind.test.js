import { execa } from "execa";
import { expect, test } from "vitest";
import { exactTextOf } from "../../src/parity/case-folder.js";
import { compare } from "../../src/parity/compare.js";
import { agrees } from "../../src/parity/outcomes.js";
import { runProgramCases } from "../../src/parity/program.js";
import { Random } from "../../src/parity/random.js";
import { tempFolder } from "../support/files.js";

const FILES = { in: "x" };

function compareOn(original, candidate, testCase) {
  const casesFile = `${tempFolder({ cases: JSON.stringify(testCase) })}/cases`;
  const [a, b] = [original, candidate].map((code) => `${code}; :`);
  return compare({ original: a, candidate: b, casesFile, mode: "exact", stderr: false, timeoutSeconds: 20 });
}

function runShell(codes, { thorough = true, ...given } = {}) {
  const scratch = tempFolder();
  const execute = async ([program, ...args]) => {
    const { exitCode } = await execa(program, args, { cwd: scratch, stdin: "ignore", reject: false });
    return { exitCode, output: "", timedOut: false };
  };
  const inputs = codes.map((code) => ({ argv: ["-c", code], files: FILES, ...given }));
  return runProgramCases({ scratch, execute, thorough }, ["/bin/sh"], inputs);
}

const PAIRS = [
  ["a file's mode", ": >a; chmod 600 a", ": >a; chmod 640 a"],
  ["a special mode", ": >a; chmod 4755 a", ": >a; chmod 755 a"],
  ["a folder's mode", "mkdir -m 700 d; : >d/a", "mkdir -m 750 d; : >d/a"],
  ["the working folder's mode", "chmod 711 .", ":"],
  ["an empty folder", "mkdir -p d/e", "mkdir d"],
  ["a link's target", "ln -s in l", "ln -s ./in l"],
  ["a link and a copy", "ln -s in l", "cp in l"],
  ["a link and its description", "ln -s in l", "printf '[a link to in]' >l"],
  ["a hard link and a copy", "ln in b", "cp in b"],
  ["a pipe and a file", "mkfifo p", ": >p"],
  ["a folder and a file", "mkdir p", ": >p"],
  ["a shut file's content", "echo 1 >a; chmod 0 a", "echo 2 >a; chmod 0 a"],
  // A word that names a file of the current folder is made absolute, and in a git worktree `.git` is one.
  ["the content of a name that a case could not give", ...[1, 2].map((n) => `mkdir -p .git/d; echo ${n} >.git/d/a`)],
  ["an input's mode", "chmod +x in", ":"],
  ["an input's presence", "rm in", ":"],
  ["a byte and its escape", "printf '\\377'", "printf '\\\\xff'"],
  // macOS takes no such name.
  ...(process.platform === "linux"
    ? [["names that are not UTF-8", `: >"$(printf '\\376')"`, `: >"$(printf '\\377')"`]]
    : []),
];

test.each(PAIRS)("%s: compare and a thorough run both see it", async (_, a, b) => {
  const { mismatches } = await compareOn(a, b, { files: FILES });
  expect(mismatches).toHaveLength(1);
  for (const { kind, original, candidate } of mismatches[0].differences) {
    expect(kind).not.toBe("no_answer");
    expect(original).not.toBe(candidate);
  }
  const [first, again, other] = await runShell([a, a, b]);
  expect([again, other].map((outcome) => agrees(first, outcome, "same-language"))).toEqual([true, false]);
});

test("times and the order of making do not count", async () => {
  const [a, b] = ["ln in z; ln in a; touch -t 200001010000 in", "ln in a; ln a z"];
  expect((await compareOn(a, b, { files: FILES })).matched).toBe(1);
  expect(agrees(...(await runShell([a, b])), "same-language")).toBe(true);
});

test("a mode is reported in words, and only a thorough run has it", async () => {
  const { mismatches } = await compareOn("chmod 755 in", "chmod 600 in", { files: FILES });
  expect(mismatches[0].differences).toEqual([
    { kind: "file", file: "in", original: "a file with mode 755", candidate: "a file with mode 600" },
  ]);
  const code = "chmod 755 in; mkdir d";
  const plain = { exit_code: 0, stdout: "", stderr: "", files: FILES };
  expect(await runShell([code], { thorough: false })).toEqual([plain]);
  expect(await runShell([code])).toEqual([
    { ...plain, entries: { "./d": "a folder with mode 755", "./in": "a file with mode 755" } },
  ]);
});

test("a case gives its environment and its bytes", async () => {
  const env = { place: "$(x) 'y'\n", HOME: null };
  const given = { env, stdin: { $bytes: "AP8=" }, files: { in: { $bytes: "/g==" } } };
  const code = 'printf %s "$place$HOME"; cat - in';
  expect((await runShell([code], given))[0].stdout).toBe("$(x) 'y'\n\0\udcff\udcfe");
  expect((await compareOn(code, `printf '$(x) \\047y\\047\\n\\0\\377\\376'`, given)).matched).toBe(1);
});

test.each([
  [{ stdin: { $bytes: "not base64" } }, /line 1: \$\.stdin.*base64/],
  [{ stdin: 7 }, /line 1: \$\.stdin.*text/],
  [{ env: { "A=B": "" } }, /line 1: \$\.env.*variable's name/],
  [{ env: { A: 1 } }, /line 1: \$\.env\.A/],
])("%j is refused", async (testCase, message) => {
  await expect(compareOn(":", ":", testCase)).rejects.toThrow(message);
});

test("any bytes can be had back from their text", () => {
  const random = new Random("bytes");
  const pool = [0x41, 0x5c, 0x80, 0x9f, 0xa9, 0xb2, 0xbf, 0xc3, 0xe2, 0xed, 0xf0, 0xff];
  for (let round = 0; round < 2000; round++) {
    const bytes = Buffer.from(Array.from({ length: 6 }, () => random.pick(pool)));
    const back = [...exactTextOf(bytes)].map((it) => Buffer.from(it.isWellFormed() ? it : [it.charCodeAt(0) - 0xdc00]));
    expect(Buffer.concat(back)).toEqual(bytes);
  }
});
