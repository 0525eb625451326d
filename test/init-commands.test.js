import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cleanroom } from "./support/cli.js";
import { tempFolder } from "./support/files.js";

const WIDGET = { "widget/index.js": "export function spin() {}\n", "widget/package.json": '{"name": "widget"}' };
const AUTHORITY = ["--requester", "The maintainer", "--authorization", "We own it."];
const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Runs in a folder that is also the home folder. */
function inHome(files) {
  const home = tempFolder({ ...WIDGET, ...files });
  return { home, run: (...args) => cleanroom(args.flat(), { cwd: home, env: { HOME: home } }) };
}

test("init --yes prints its defaults, its cautions and the next command", async () => {
  const { run } = inHome();
  const flags = "init --yes --source widget/ --language python --success Same --task-id task-one".split(" ");
  const { exitCode, stdout } = await run(flags, AUTHORITY);
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/Licence +MIT \(default\)[\s\S]*send the source to[\s\S]*trained on the original/);
  expect(stdout.split("\n").at(-1)).toBe("Next: cleanroom run --attended --task task-one");
});

test("every flag reaches the task", async () => {
  const { home, run } = inHome({ "manual/guide.md": "" });
  const flags = `init --yes --json --source widget --language go --success Same --acquisition Bought --base tasks
    --model compatible:small --base-url http://127.0.0.1:9/v1 --reference manual --implementation code --allow-unattended
    --profile kiro-spec-folder --license ISC --source-license BSD --test-framework testify --public-name a b --block c
    --max-cost 2.5`;
  const { json, stderr } = await run(flags.split(/\s+/), AUTHORITY);
  expect(stderr).toContain("send the source to the server at http://127.0.0.1:9/v1");
  expect(json).toMatchObject({ task_dir: join(home, "tasks", json.task_id), stop: null, units: [] });
  expect(readJson(json.roots.contaminated, "preflight-goal.json")).toMatchObject({
    target_stack: { language: "go", test_framework: "testify" },
    license_policy: { destination_license: "ISC", source_license_notes: "BSD" },
    controller_policy: { unattended_allowed_after_preflight: true, max_cost_usd: 2.5 },
    public_names: ["a", "b"],
    blocklist: ["c"],
  });
  expect(readJson(json.roots.contaminated, "task-manifest.json")).toMatchObject({
    source_acquisition_basis: "Bought",
    authorization: { requester: "The maintainer", scope_statement: "We own it." },
    initialization_snapshot: {
      target_profile: "kiro-spec-folder",
      model_preferences: { default_model: "compatible:small" },
      root_preferences: {
        implementation_roots: [join(home, "code")],
        approved_public_reference_roots: [join(home, "manual")],
      },
    },
  });
});

test("without a terminal, init names the missing flags and writes nothing", async () => {
  const { home, run } = inHome();
  const { exitCode, stderr } = await run("init", "--source", "widget", AUTHORITY);
  expect(exitCode).toBe(2);
  expect(stderr).toContain("--language, --success, --yes");
  expect(existsSync(join(home, "Documents"))).toBe(false);
});

test("paths in a file start at its folder, and placeholders yield to flags", async () => {
  const { home, run } = inHome({
    "setup/goal.yaml": "end_goal: {success_definition: Same}\ntarget_stack: {language: go}\n",
    "setup/config.yaml": `
      artifact_base_root: ~/rooms/task-sample/
      root_preferences:
        source_roots: [../widget/]
        clean_root: ~/rooms/task-sample/specs
        implementation_roots: [code]
        approved_public_reference_roots: [~/rooms/task-sample/papers]
      model_preferences:
        default_model: runtime-default
        domain_overrides: {clean: runtime-fast, contaminated: "replay:."}
      reconfiguration_policy: {anything: true}`,
  });
  const flags = ["init", "--yes", "--json", "--goal", "setup/goal.yaml", "--config", "setup/config.yaml", ...AUTHORITY];
  expect((await run(flags)).json.error.message).toContain("model_preferences.default_model");
  const { json, stderr } = await run(flags, "--model", "external");
  expect(stderr).toContain("approved_public_reference_roots");
  expect(json.roots).toMatchObject({ clean: `${home}/rooms/task-sample/specs`, implementation: `${home}/setup/code` });
  const { root_preferences, model_preferences } = readJson(json.roots.contaminated, "init-config.json");
  expect(root_preferences.source_roots).toEqual([join(home, "widget")]);
  expect(model_preferences.domain_overrides).toEqual({ contaminated: `replay:${home}/setup` });
});

test("validate exits 0, 1 or 2 by its worst file", async () => {
  const { run } = inHome({ "good.json": '{"rows": []}', "bad.json": '{"rows": [], "rosw": 1}' });
  const [good, bad, gone] = await Promise.all([
    run("validate", "good.json"),
    run("validate", "good.json", "bad.json"),
    run("validate", "bad.json", "gone.json", "--json"),
  ]);
  expect([good, bad, gone].map(({ exitCode }) => exitCode)).toEqual([0, 1, 2]);
  expect(bad.stdout).toContain('bad.json:1:14: $.rosw: unknown key; did you mean "rows"?');
  expect(gone.json).toMatchObject({ valid: false, files: [{ status: "invalid" }, { status: "unreadable" }] });
});

test("index gives a summary or the whole index, and never writes into the source", async () => {
  const { home, run } = inHome();
  const [summary, whole, inside] = await Promise.all([
    run("index", "widget", "--out", "out.json"),
    run("index", "widget", "--json"),
    run("index", "widget", "--out", "widget/out.json"),
  ]);
  expect(summary.stdout).toMatch(/2 files[\s\S]*Public names +spin/);
  expect(readJson(home, "out.json")).toEqual(whole.json);
  expect(inside.exitCode).toBe(2);
  expect(existsSync(join(home, "widget/out.json"))).toBe(false);
});
