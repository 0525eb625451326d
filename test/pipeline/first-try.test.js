import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageNamesIn } from "../../src/admin/init/package-name.js";
import { snapshotOf } from "../../src/engine/transaction.js";
import { usedExports } from "../../src/report/used-exports.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { FOUNDATION, scriptedTask } from "../support/scripted.js";

const BUILT = {
  "package.json": '{ "name": "header-kit", "type": "module", "exports": "./lib/index.js" }',
  "lib/index.js": 'export { parseHeader, TokenList } from "./tokens.js";\n',
  "lib/tokens.js":
    "export function parseHeader(text, options) { return options.strictMode ? splitRawPairs(text) : []; }\n" +
    "export class TokenList { addToken() {} }\nexport function splitRawPairs(text) { return [text]; }\n",
};
const NEEDY = { "package.json": '{ "name": "needy" }', "index.js": 'exports.twice = require("doubler");\n' };
const DOUBLER = "module.exports = (n) => 2 * n;\n";
const external = (request) => scriptedTask({ model: "external", ...request });

test("a goal and rules may name what the original exports", async () => {
  const room = await external({
    original: BUILT,
    success: "parseHeader and TokenList work as before, also with strictMode.",
    config: { user_rules: { clean_safe: ["Keep addToken fast."] } },
  });
  expect((await room.run()).id).toBe("seat-waiting");
  expect(usedExports(snapshotOf(room.task))).toEqual(["TokenList", "addToken", "parseHeader", "strictMode"]);
});

test("a goal may not name what a module exports only for its siblings", async () => {
  const room = await external({ original: BUILT, success: "splitRawPairs works as before." });
  expect((await room.run()).id).toBe("leakage-scan-failed");
});

test("an original that does not load stops the run before any session, and each remedy works", async () => {
  const [mended, without] = [
    await external({ original: NEEDY, withCases: true }),
    await external({ original: NEEDY, withCases: true }),
  ];
  for (const room of [mended, without]) {
    const { id, message } = await room.run();
    expect([id, room.sessions()]).toEqual(["preflight-invalid", []]);
    expect(message).toMatch(/Cannot find module 'doubler'.*npm install.*amend --no-cases/s);
  }
  writeTree(mended.source, { "node_modules/doubler/index.js": DOUBLER });
  expect((await mended.run()).id).toBe("seat-waiting");
  expect((await cleanroom(["amend", "--yes", "--no-cases", "--task", without.task.dir])).exitCode).toBe(0);
  expect((await without.run()).id).toBe("seat-waiting");
});

test.each([
  ["lacks a dependency", 'require("doubler");', "preflight-invalid"],
  ["has syntax that the runtime lacks", "let x = #{ a: 1 };", "preflight-invalid"],
  ["only refuses its empty input", 'JSON.parse("");', "seat-waiting"],
])("a program that %s", async (_, code, id) => {
  const room = await external({ original: { "cli.js": code }, originalCommand: "node ./cli.js", withCases: true });
  expect((await room.run()).id).toBe(id);
});

async function init(source) {
  const flags = ["--language", "python", "--success", "The same.", "--requester", "Us", "--authorization", "Ours."];
  return cleanroom(["init", "--yes", "--json", "--base", tempFolder(), "--source", source, ...flags]);
}

test("init creates the task, and says that its original does not load", async () => {
  const { exitCode, json, stderr } = await init(tempFolder(NEEDY));
  expect([exitCode, json.original.loads]).toEqual([0, false]);
  expect(stderr).toContain("Cannot find module 'doubler'");
});

test("a package loads where pnpm put it", async () => {
  const store = join(tempFolder(), "node_modules/.pnpm");
  const root = writeTree(join(store, "needy@1/node_modules/needy"), NEEDY);
  writeTree(store, { "doubler@1/node_modules/doubler/index.js": DOUBLER });
  symlinkSync("../../doubler@1/node_modules/doubler", join(root, "../doubler"));
  expect((await init(root)).json.original).toEqual({ loads: true });
});

test("a Python package loads with what is installed beside it", async () => {
  const site = tempFolder({ "needy/__init__.py": "from doubler import twice\n", "doubler.py": "twice = 2\n" });
  mkdirSync(join(site, "needy-1.0.dist-info"));
  expect((await init(join(site, "needy"))).json.original).toEqual({ loads: true });
});

test("an installed Python package is known by the name that it is published under", () => {
  const site = tempFolder({
    "needy/__init__.py": "",
    "py_needy-1.0.dist-info/RECORD": "needy/__init__.py,,\n",
    "py_needy-1.0.dist-info/METADATA": "Name: py-needy\n",
    "other-1.0.dist-info/RECORD": "other/needy/__init__.py,,\n",
    "other-1.0.dist-info/METADATA": "Name: other\n",
  });
  expect(packageNamesIn([join(site, "needy")])).toEqual(["py-needy"]);
});

test("a unit may be named for an export, though a file is too", async () => {
  const room = await scriptedTask({
    original: { "index.js": 'exports.parseHeader = require("./parseHeader");\n', "parseHeader.js": "// none\n" },
    units: [FOUNDATION, "unit-parse-header"],
  });
  expect((await room.run({ mode: "attended" })).message).toContain("Scope: 2 units");
});
