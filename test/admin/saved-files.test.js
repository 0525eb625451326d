import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { stringify } from "yaml";
import { createTask } from "../../src/admin/init/create-task.js";
import { readConfigFile, readGoalFile } from "../../src/admin/init/files.js";
import { REFS } from "../../src/task/layout.js";
import { tempFolder, writeTree } from "../support/files.js";

afterEach(() => vi.unstubAllEnvs());

const asJson = (value) => JSON.stringify(value, null, 2);
const utf16 = (text) => Buffer.from(text, "utf16le");

/** The stored goal and config of a task made from files, without what differs from one task to the next. */
function taskFrom({ ending = "json", save = (text) => text, path = (name, home) => join(home, name) }) {
  const home = tempFolder({ "widget/index.js": "", "manual/guide.md": "" });
  vi.stubEnv("HOME", home);
  const write = (value) => save(ending === "json" ? asJson(value) : stringify(value));
  writeTree(home, {
    [`settings/goal.${ending}`]: write({
      end_goal: { success_definition: "Même résultat.\nNothing more." },
      output_policy: { implementation_root: path("shop", home) },
    }),
    [`settings/config.${ending}`]: write({
      root_preferences: {
        source_roots: [path("widget", home)],
        approved_public_reference_roots: [path("manual", home)],
      },
    }),
  });
  const { store, roots } = createTask({
    base: join(home, "tasks"),
    taskId: "task-0a1b2c3d",
    language: "python",
    requester: "The maintainer",
    authorization: "We own it.",
    goal: readGoalFile(`~/settings/goal.${ending}`),
    config: readConfigFile(`~/settings/config.${ending}`),
  });
  const text = asJson([roots, store.read(REFS.goal), store.read(REFS.config)]);
  return text.replaceAll(home, "").replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "");
}

let clean;

test.each([
  ["a byte-order mark", { save: (text) => `\ufeff${text}` }],
  ["CRLF", { save: (text) => text.replaceAll("\n", "\r\n") }],
  ["UTF-16LE and a mark", { save: (text) => utf16(`\ufeff${text}`) }],
  ["UTF-16BE and a mark", { save: (text) => utf16(`\ufeff${text}`).swap16() }],
  ["UTF-16LE and no mark", { save: utf16 }],
  ["UTF-16BE and no mark", { save: (text) => utf16(text).swap16() }],
  ["paths from ~", { path: (name) => `~/${name}` }],
  ["relative paths", { path: (name) => `../${name}` }],
  ["trailing slashes", { path: (name, home) => `${home}/${name}/` }],
])("a goal and a config with %s give the same task", (_how, saved) => {
  clean ??= taskFrom({});
  for (const ending of ["json", "yaml"]) expect(taskFrom({ ...saved, ending })).toBe(clean);
});

const crowd = Object.fromEntries(Array.from({ length: 30_000 }, (_, at) => [`k${at}`, 1]));

test.each([
  [
    ':2:3: $.controller_policy.max_token: unknown key; did you mean "max_tokens"?',
    readGoalFile,
    "controller_policy:\n  max_token: 1",
  ],
  [':1:1: $.pipelin: unknown key; did you mean "pipeline"?', readConfigFile, "pipelin: {}"],
  [" is not a valid goal.\nIt holds more than the limit of 25,000 values.", readGoalFile, asJson(crowd)],
])("a file is refused with %j", (message, read, text) => {
  const file = join(tempFolder({ settings: text }), "settings");
  expect(() => read(file)).toThrow(file + message);
});
