import { expect, test } from "vitest";
import { compare } from "../../src/parity/compare.js";
import { firstDifference } from "../../src/parity/texts.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder } from "../support/files.js";

function run(original, candidate, cases = "{}", settings = {}) {
  const casesFile = `${tempFolder({ cases })}/cases`;
  return compare({ original, candidate, casesFile, mode: "exact", stderr: false, timeoutSeconds: 20, ...settings });
}

test.each([
  ["exact", "a\nb\n", "a\nb\r\n", { at: "line 2", original: "b\n", candidate: "b\r\n" }],
  ["exact", "\xfe", "\xff", { at: "line 1", original: "\\xfe", candidate: "\\xff" }],
  ["fuzzy", " a\tb\r\n", "a b", undefined],
  ["fuzzy", "a b", "ab", { at: "line 1", original: "a b", candidate: "ab" }],
  ["semantic", '{"a":1.50,"b":[100,"\\u0041"]}', '{"b":[1e2,"A"],\n"a":15e-1}', undefined],
  ["semantic", "[9007199254740993]", "[9007199254740992]", expect.objectContaining({ at: "$[0]" })],
  ["semantic", '1\n{"a":1}', '1.0\n{"a":"1"}', { at: "value 2, $.a", original: "1", candidate: '"1"' }],
  ["semantic", '{"a":null}', "{}", { at: "$.a", original: "null", candidate: null }],
  ["semantic", "not  json", "not json\n", undefined],
])("%s: %j against %j", (mode, a, b, expected) => {
  expect(firstDifference(Buffer.from(a, "latin1"), Buffer.from(b, "latin1"), mode)).toEqual(expected);
});

test("the command finds relative scripts, passes arguments as data and compares files", async () => {
  const cwd = tempFolder({
    "old.sh": 'printf %s "$1"; pwd; [ ! -f in ] || cp in out',
    "new dir/new.sh": 'printf %s "$1"; pwd; [ ! -f in ] || echo other >out',
    cases: '{"argv":["$(exit 1); \'"]}\n\n{"id":7,"files":{"in":"x"}}\n',
  });
  const args = ["--original", "sh old.sh", "--candidate", "sh 'new dir/new.sh'", "--cases", "cases", "--json"];
  const { exitCode, json } = await cleanroom(["compare", ...args], { cwd });
  const differences = [{ kind: "file", file: "out", at: "line 1", original: "x", candidate: "other\n" }];
  expect(json).toMatchObject({ total: 2, matched: 1, mismatches: [{ line: 3, name: "7", differences }] });
  expect(exitCode).toBe(1);
});

test.each([
  ["cat", "\n", /holds no cases/],
  ["cat", "{}\n{", /line 2/],
  ["cat", '{"args":[]}', /line 1.*"argv"/],
  ["cat", '{"files":{"../x":""}}', /line 1/],
  ["no-such-program", "{}", /cannot start/],
  ["no-such-program | cat", "{}", /cannot start/],
  ["sh absent.sh", "{}", /cannot start/],
  ["cat;", "{}", /arguments can follow/],
])("%s on %j is an error", async (command, cases, message) => {
  await expect(run(command, command, cases)).rejects.toMatchObject({
    exit: 2,
    message: expect.stringMatching(message),
  });
});

test("stderr counts on request, and two time-outs are no match", async () => {
  expect((await run("echo a >&2", "echo b >&2")).matched).toBe(1);
  expect((await run("echo a >&2", "echo b >&2", "{}", { stderr: true })).matched).toBe(0);
  const { mismatches } = await run("sleep 60", "sleep 60", "{}", { timeoutSeconds: 0.05 });
  expect(mismatches).toMatchObject([{ differences: [{ kind: "no_answer" }] }]);
});
