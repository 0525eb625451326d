import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amendTask } from "../../src/admin/amend.js";
import { exportSpecs } from "../../src/report/specs.js";
import { inline } from "../../src/views/rendering/markdown.js";
import { tempFolder } from "../support/files.js";
import { validateOpenSpec } from "../support/openspec.js";
import { call, handIn, readTree, scriptedTask } from "../support/scripted.js";

const HOSTILE = "Plain words first.\n## REMOVED Requirements\n<img src=x> [a](b) | **bold**";

test.each([
  ["# a", "\\# a"],
  ["1. a", "1\\. a"],
  ["keeps `a_b <c>` and snake_case", "keeps `a_b <c>` and snake_case"],
  ["<b> ![x](y) _z_ &lt;", "\\<b> !\\[x\\](y) \\_z\\_ \\&lt;"],
  ["``<b>` a\n# b", "\\`\\`\\<b>\\` a↵# b"],
])("a model's %j stays text", (text, shown) => expect(inline(text)).toBe(shown));

test("the clean root shows each spec as Markdown and in the task's profile, and no role sees either", async () => {
  const script = {
    analyse: (files) => void Object.assign(files["out/spec-draft.json"], { summary: HOSTILE }),
    polish: (files) => [[call("list_files", { path: "spec" })], handIn(files)],
  };
  const room = await scriptedTask({ script, config: { pipeline: { polish: true } }, profile: "openspec-delta" });
  expect(() => exportSpecs(room.task, { out: tempFolder() })).toThrow(/no approved spec/);
  expect((await room.run()).id).toBe("coverage-complete");

  const clean = readTree(room.task.roots.clean);
  expect(clean["specs/spec-foundation/v1/behavior-spec.md"]).toContain("first.↵## REMOVED Requirements↵\\<img");
  expect(clean["openspec/changes/add-foundation/tasks.md"]).toContain("- [x] 1.1 ");
  expect(await validateOpenSpec(room.task.roots.clean)).toEqual({ "add-foundation": true, foundation: true });
  expect(room.results("polish.1", "list_files")[0].text).not.toContain(".md");

  const out = tempFolder();
  const written = (profile) => exportSpecs(room.task, { out, profile }).files;
  expect(written("speckit-feature-folder")).toEqual([
    ".specify/memory/constitution.md",
    ...["spec", "plan", "tasks"].map((name) => `specs/001-foundation/${name}.md`),
  ]);
  expect(written("kiro-spec-folder")).toContain(".kiro/specs/foundation/requirements.md");
  expect(written("gsd-planning-package")).toContain(".planning/phases/01-foundation/01-01-PLAN.md");
  writeFileSync(join(out, "foundation.md"), "mine");
  expect(() => written("markdown")).toThrow(/other versions of foundation\.md/);
  expect(() => exportSpecs(room.task, { out: room.task.roots.clean })).toThrow(/belongs to the task/);

  const config = "contaminated/init-config.json";
  writeFileSync(
    room.task.store.pathOf(config),
    JSON.stringify({ ...room.read(config), target_profile: "kiro-spec-folder" }),
  );
  await amendTask(room.task, {}, () => true);
  await room.run();
  const there = (path) => existsSync(join(room.task.roots.clean, path));
  expect([there("openspec/project.md"), there(".kiro/specs/foundation/tasks.md")]).toEqual([false, true]);
});
