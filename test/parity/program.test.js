import { readdirSync } from "node:fs";
import { execa } from "execa";
import { expect, test } from "vitest";
import { runProgramCases } from "../../src/parity/program.js";
import { tempFolder } from "../support/files.js";

function subjectWith(files) {
  const scratch = `${tempFolder(Object.fromEntries(Object.entries(files).map(([path, text]) => [`it's é/${path}`, text])))}/it's é`;
  const execute = async ([program, ...args]) => {
    const { exitCode, all } = await execa(program, args, { cwd: scratch, stdin: "ignore", all: true, reject: false });
    return { exitCode, output: all, timedOut: false };
  };
  return { scratch, execute };
}
const runShell = (...codes) => {
  const inputs = codes.map((code) => ({ argv: ["-c", code] }));
  return runProgramCases(subjectWith({ keep: "" }), ["sh"], inputs);
};

test("each case has its own folder, streams and literal arguments", async () => {
  const subject = subjectWith({ "tool.sh": `printf '[%s]' "$@"; cat >copy; pwd >&2; echo >/dev/stdout; exit 3` });
  const argv = ["", "a b", "$(echo x)", "it's", "*", "\n", "./x"];
  const outcomes = await runProgramCases(
    subject,
    ["sh", "./tool.sh"],
    [{ argv, stdin: "é\0", files: { "d/in": "1" } }, { argv: [], files: { a: "", "a/b": "" } }, { argv: [] }],
  );
  const stdout = `[${argv.join("][")}]\n`;
  expect(outcomes).toEqual([
    { exit_code: 3, stdout, stderr: "/work/case\n", files: { copy: "é\0", "d/in": "1" } },
    { no_answer: expect.stringContaining("collides") },
    { exit_code: 3, stdout: "[]\n", stderr: "/work/case\n", files: { copy: "" } },
  ]);
  expect(readdirSync(subject.scratch)).toEqual(["tool.sh"]);
});

test.each([[["no-such-program"]], [["./absent"]], [["sh", "./absent.sh"]]])("%j gives no answer", async (command) => {
  const outcomes = await runProgramCases(subjectWith({ keep: "" }), command, [{ argv: [] }]);
  expect(outcomes).toEqual([{ no_answer: "the program was not found" }]);
});

test("a flood or a crash costs one case only, and links are not followed", async () => {
  const outcomes = await runShell(
    "yes",
    "kill -9 $$",
    "rm ../stdout; ln -s ../../keep ../stdout",
    "ln -s ../../../keep link; printf '\\377'",
  );
  expect(outcomes).toEqual([
    { no_answer: "the program wrote more than 1 MB" },
    { no_answer: "the program was ended by SIGKILL" },
    { no_answer: "the run ended without a result" },
    { exit_code: 0, stdout: "\\xff", stderr: "", files: { link: "[a link to ../../../keep]" } },
  ]);
});
