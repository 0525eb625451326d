import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join, relative } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { createTask } from "../src/admin/init/create-task.js";
import { DEFAULT_MODELS } from "../src/models/seat.js";
import { sha256 } from "../src/support/hash.js";
import { REFS } from "../src/task/layout.js";
import { loadTask } from "../src/task/task.js";
import { tempFolder } from "./support/files.js";

afterEach(() => vi.unstubAllEnvs());

function setUp() {
  const home = tempFolder({ "widget/index.js": "", "manual/guide.md": "", "shop/main.py": "" });
  const request = {
    base: join(home, "tasks"),
    sources: [join(home, "widget")],
    language: "python",
    success: "Same results.",
    requester: "The maintainer",
    authorization: "We own it.",
  };
  return { home, request };
}

test("a new task holds valid artifacts, the fixed defaults and one journaled step", () => {
  const { request } = setUp();
  const { id, dir, store } = createTask(request);
  expect(id).toMatch(/^task-[0-9a-f]{8}$/);
  expect(readdirSync(dir).sort()).toEqual(["clean", "contaminated", "implementation", "quarantine", "task.json"]);
  expect([...store.inventory.keys()].map((ref) => store.read(ref))).toHaveLength(9);
  expect([...store.journal.entries()].map(({ type }) => type)).toEqual(["artifacts.published", "task.created"]);
  expect(store.read(REFS.goal)).toMatchObject({
    end_goal: { destination_kind: "new-project" },
    license_policy: { destination_license: "MIT" },
    dependency_policy: { allow_new_dependencies: false, allowed_dependencies: [] },
    controller_policy: { mode: "attended", unattended_allowed_after_preflight: false },
  });
  expect(store.read(REFS.goal).controller_policy.max_iterations).toBeUndefined();
  const manifest = store.read(REFS.manifest);
  expect(manifest.preflight_goal_sha256).toBe(sha256(readFileSync(store.pathOf(REFS.goal))));
  expect(manifest.initialization_snapshot).toEqual(store.read(REFS.config));
  expect(JSON.stringify(store.read(REFS.context))).not.toMatch(/widget|contaminated/);
});

test("a task's folder can be moved", () => {
  const { home, request } = setUp();
  renameSync(createTask(request).dir, join(home, "moved"));
  const { roots, store } = loadTask(join(home, "moved"));
  expect(roots.implementation).toBe(join(home, "moved/implementation"));
  expect(store.read(REFS.config).root_preferences).toMatchObject({
    clean_root: "clean",
    source_roots: request.sources,
  });
});

test("flags win over the goal, except that they only add to its blocklist", () => {
  const { request } = setUp();
  const goal = { target_stack: { language: "go", runtime: "cpython" }, blocklist: ["a"], public_names: ["a"] };
  const { store } = createTask({ ...request, goal, block: ["b"], publicNames: ["b"], maxCostUsd: 3 });
  expect(store.read(REFS.goal)).toMatchObject({
    target_stack: { language: "python", runtime: "cpython" },
    blocklist: ["a", "b"],
    public_names: ["b"],
    controller_policy: { max_cost_usd: 3 },
  });
});

test.each([
  ["pytest", ["pytest"]],
  ["unittest", []],
  ["node:test", []],
])("the test framework %s allows the dependencies %j", (testFramework, allowed) => {
  const { store } = createTask({ ...setUp().request, testFramework });
  expect(store.read(REFS.goal).dependency_policy.allowed_dependencies).toEqual(allowed);
});

test("roots placed elsewhere are honoured, and a folder with files is an existing project", () => {
  const { home, request } = setUp();
  const config = { root_preferences: { clean_root: join(home, "outside") } };
  const { roots, store } = createTask({ ...request, config, implementation: join(home, "shop") });
  expect(roots).toMatchObject({ clean: join(home, "outside"), implementation: join(home, "shop") });
  expect(readdirSync(roots.clean)).toEqual(["clean-run-context.json"]);
  expect(store.read(REFS.goal).end_goal.destination_kind).toBe("existing-project");
});

test("a config's own task folder is used, and yields to the base with the roots inside it", () => {
  const { home, request } = setUp();
  const stated = join(home, "stated/task-one");
  const config = { artifact_base_root: stated, root_preferences: { clean_root: join(stated, "specs") } };
  const moved = createTask({ ...request, config });
  expect(moved.roots.clean).toBe(join(request.base, moved.id, "specs"));
  expect(createTask({ ...request, config, base: undefined })).toMatchObject({ id: "task-one", dir: stated });
  expect(() => createTask({ ...request, config, base: undefined })).toThrow("already a task");
});

test("the next generation can start from the stored goal and config", () => {
  const { request } = setUp();
  const first = createTask(request);
  const [goal, config] = [first.store.read(REFS.goal), first.store.read(REFS.config)];
  const generation = { generation: 2, previous_generation_ref: first.id, restart_reason: "user-requested" };
  const next = createTask({ ...request, sources: undefined, goal, config, generation });
  expect(next.roots.implementation).toBe(join(next.dir, "implementation"));
  expect(next.store.read(REFS.manifest).run_state).toMatchObject(generation);
});

test("the default model follows the key that is set, and a recording's folder is stored absolute", () => {
  const { home, request } = setUp();
  const modelOf = (more) => createTask({ ...request, ...more }).store.read(REFS.config).model_preferences.default_model;
  expect(modelOf()).toBe(DEFAULT_MODELS.anthropic);
  vi.stubEnv("ANTHROPIC_API_KEY", "");
  expect(modelOf()).toBe(DEFAULT_MODELS.openai);
  vi.stubEnv("OPENAI_API_KEY", "");
  expect(modelOf()).toBe(DEFAULT_MODELS.anthropic);
  expect(modelOf({ model: `replay:${relative(process.cwd(), home)}` })).toBe(`replay:${home}`);
});

const inConfig = (root_preferences) => ({ config: { root_preferences } });

test.each([
  ["needs --language, --authorization", () => ({ language: undefined, authorization: " " })],
  ["cannot be a task id", () => ({ taskId: "../up" })],
  ["is not neutral", () => ({ taskId: "widget-port" })],
  ["which is not a folder", (home) => ({ sources: [join(home, "widget/index.js")] })],
  ["source_roots[0]", (home) => ({ sources: undefined, ...inConfig({ source_roots: [join(home, "gone")] }) })],
  ["overlaps", (home) => ({ base: join(home, "widget/tasks") })],
  ["overlap", (home) => ({ references: [join(home, "widget")] })],
  ["is in the way", (home) => ({ base: join(home, "shop/main.py") })],
  ["is not empty", (home) => inConfig({ clean_root: join(home, "manual") })],
  ["only one implementation root", () => inConfig({ implementation_roots: ["a", "b"] })],
  [
    "create-only",
    (home) => ({ implementation: join(home, "shop"), goal: { output_policy: { write_mode: "create-only" } } }),
  ],
  ["needs the command that runs it", () => ({ evidence: "black-box" })],
  ["names ./absent, which is not in", () => ({ originalCommand: "node ./absent" })],
  ["needs a shell", () => ({ originalCommand: "./prog | sort" })],
  ["does not name a model", () => ({ model: "opus" })],
  ["default_model", () => ({ config: { model_preferences: { default_model: "runtime-default" } } })],
  ["server's address", () => ({ model: "compatible:small" })],
  ["server's address", () => ({ model: "compatible:small", baseUrl: "http://me:secret@127.0.0.1:9" })],
  ["only for compatible", () => ({ baseUrl: "http://127.0.0.1:9" })],
  ["max_cost_usd", () => ({ maxCostUsd: -1 })],
])("refuses with %j and writes nothing", (message, change) => {
  const { home, request } = setUp();
  const refusal = expect.objectContaining({ exit: 2, message: expect.stringContaining(message) });
  expect(() => createTask({ ...request, ...change(home) })).toThrow(refusal);
  expect(existsSync(request.base)).toBe(false);
  expect(readdirSync(join(home, "widget"))).toEqual(["index.js"]);
});
