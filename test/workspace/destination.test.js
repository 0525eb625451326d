import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { Git } from "../../src/workspace/git.js";
import { laneFolder } from "../../src/workspace/places.js";
import { tempFolder, writeTree } from "../support/files.js";
import { COUNTING, ORIGINAL, readTree, scriptedTask } from "../support/scripted.js";

const BUILT = ["checks/foundation.js", "package.json"];
const UNPOLISHED = { pipeline: { polish: false } };

/** A user's repository on the branch `topic`, with `files` in its one commit. */
function repository(files) {
  const top = tempFolder(files);
  const identity = ["-c", "user.name=User", "-c", "user.email=user@localhost", "-c", "commit.gpgSign=false"];
  const git = (...args) =>
    execFileSync("git", [...identity, ...args], { cwd: top, encoding: "utf8", stdio: "pipe" }).trimEnd();
  git("init", "--quiet", "--initial-branch=topic");
  git("add", ".");
  git("commit", "--quiet", "-m", "The user's own");
  return { top, git };
}

const inFolder = (prefix, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [prefix + path, text]));

test.for([
  ["the top of a repository", ""],
  ["a folder in a repository", "packages/words/"],
])("in %s, history and unfinished work stay as they are", async ([, prefix]) => {
  const tracked = { "staged.txt": "1", "unstaged.txt": "1", "both.txt": "1", "gone.txt": "1", ".gitignore": "*.log\n" };
  const { top, git } = repository({ "outer.txt": "1", ...inFolder(prefix, tracked) });
  writeTree(top, { "outer.txt": "2", ...inFolder(prefix, { "staged.txt": "2", "both.txt": "2", "new.txt": "1" }) });
  git("add", ".");
  writeTree(top, inFolder(prefix, { "unstaged.txt": "2", "both.txt": "3", "untracked.txt": "1", "ignored.log": "1" }));
  rmSync(join(top, prefix, "gone.txt"));
  const unfinished = () => [git("status", "--short", "--branch", "--ignored"), git("diff"), git("diff", "--cached")];
  const [before, head] = [unfinished(), git("rev-parse", "HEAD")];

  const room = await scriptedTask({ config: UNPOLISHED, implementation: join(top, prefix) });
  expect((await room.run()).id).toBe("coverage-complete");
  expect(unfinished()).toEqual(before);
  expect(git("rev-parse", "HEAD~")).toBe(head);
  expect(git("diff", "--name-only", head, "HEAD").split("\n")).toEqual(BUILT.map((path) => prefix + path));
  expect(existsSync(join(top, prefix, ".git"))).toBe(prefix === "");
});

test.for([
  ["an unstaged edit", ({ top }) => writeTree(top, { "package.json": '{ "private": true }\n' })],
  [
    "an edit that only the index holds",
    ({ top, git }) => {
      writeTree(top, { "package.json": '{ "private": true }\n' });
      git("add", ".");
      writeTree(top, { "package.json": "{}\n" });
    },
  ],
  ["an uncommitted deletion", ({ top }) => rmSync(join(top, "package.json"))],
])("a plan that touches a file with %s stops and names it", async ([, edit]) => {
  const repo = repository({ "package.json": "{}\n" });
  edit(repo);
  const state = () => [repo.git("rev-parse", "HEAD"), repo.git("diff"), repo.git("diff", "--cached")];
  const before = state();

  const room = await scriptedTask({ config: UNPOLISHED, implementation: repo.top });
  expect((await room.run()).message).toContain("package.json, where you have uncommitted work");
  expect(state()).toEqual(before);
});

/** A task in which `edit` happens while the manager reads the code, after its last check. */
async function editedLate(edit) {
  const room = await scriptedTask({ units: [COUNTING], config: UNPOLISHED });
  room.script[`verify.${COUNTING}.1`] = () =>
    void edit(join(laneFolder(room.task, COUNTING), "code"), room.task.roots.implementation);
  return room;
}

test("edits by hand after the last check are approved and checked again before the commit", async () => {
  const edited = "export const countWords = (s) => s.split(' ').length;\n";
  const room = await editedLate((lane, implementation) => {
    writeTree(lane, { "src/counting.js": edited });
    writeTree(implementation, { "mine.txt": "1" });
  });
  for (const path of ["mine.txt", "src/counting.js"]) {
    expect(await room.run()).toMatchObject({ id: "approval-needed", message: expect.stringContaining(path) });
    expect(room.events("code.committed")).toEqual([]);
    await room.approve();
  }
  expect((await room.run()).id).toBe("coverage-complete");
  const [adopted, [committed]] = [room.events("code.adopted").at(-1), room.events("code.committed")];
  const verified = room.events("code.verified").at(-1);
  expect(verified).toMatchObject({ passed: true, tree_sha256: committed.tree_sha256 });
  expect(verified.seq).toBeGreaterThan(adopted.seq);
  expect(room.sessions().at(-1)).toBe(`verify.${COUNTING}.2`);
  expect(room.git("show", "HEAD:src/counting.js")).toBe(edited.trim());
  expect(room.git("status", "--short")).toBe("?? mine.txt");
});

test("an edit by hand that breaks the tests is not committed", async () => {
  const room = await editedLate((lane) =>
    writeTree(lane, { "src/counting.js": "export const countWords = () => 0;\n" }),
  );
  await room.run({ maxIterations: 1 });
  await room.approve();
  await room.run({ maxIterations: 1 });
  const failed = room.events("code.verified").filter(({ passed }) => !passed);
  expect(failed).toHaveLength(1);
  expect(room.events("code.committed").map(({ tree_sha256 }) => tree_sha256)).not.toContain(failed[0].tree_sha256);
});

test("a file that is edited by hand in the middle of a builder's session is not written over", async () => {
  const { top, git } = repository({ "src/notes.js": "// one\n" });
  const room = await scriptedTask({
    config: UNPOLISHED,
    implementation: top,
    script: { implement: () => [{ fault: "key" }] },
  });
  await room.run();
  writeTree(top, { "src/notes.js": "// mine\n" });
  room.script.implement = (files) => void Object.assign(files, { "code/src/notes.js": "// built\n" });
  expect((await room.run()).id).toBe("approval-needed");
  await room.approve();
  expect((await room.run()).message).toContain("src/notes.js, where you have uncommitted work");
  expect([git("status", "--short"), readTree(top)["src/notes.js"]]).toEqual([" M src/notes.js", "// mine\n"]);

  git("stash", "--quiet");
  await room.run();
  await room.approve();
  expect((await room.run()).id).toBe("coverage-complete");
  expect([git("show", "HEAD:src/notes.js"), git("show", "stash:src/notes.js")]).toEqual(["// built", "// mine"]);
});

const commitFile = (top) =>
  new Git(top).commit(
    new Map([["built.txt", { bytes: Buffer.from("1"), executable: false }]]),
    "Build",
    join(tempFolder(), "index"),
  );

test("no commit is made in the middle of the user's merge", async () => {
  const { top, git } = repository({ "a.txt": "1" });
  git("switch", "--quiet", "-c", "other");
  git("commit", "--quiet", "--allow-empty", "-m", "Other");
  git("switch", "--quiet", "topic");
  git("merge", "--quiet", "--no-ff", "--no-commit", "other");
  const before = readTree(top);
  await expect(commitFile(top)).rejects.toMatchObject({ code: "GIT_BUSY" });
  expect(readTree(top)).toEqual(before);
});

test("a lock of the user's git is left alone, and the commit is made once", async () => {
  const { top, git } = repository({ "a.txt": "1" });
  writeTree(top, { "built.txt": "1", ".git/index.lock": "theirs" });
  await expect(commitFile(top)).rejects.toMatchObject({ code: "GIT_FAILED" });
  expect(readFileSync(join(top, ".git/index.lock"), "utf8")).toBe("theirs");
  rmSync(join(top, ".git/index.lock"));
  expect(await commitFile(top)).toBe(git("rev-parse", "HEAD"));
  expect([git("rev-list", "--count", "HEAD"), git("status", "--short")]).toEqual(["2", ""]);
});

test("a folder in a repository that git cannot read gets no repository of its own", async () => {
  const { top } = repository({ "inner/a.txt": "1" });
  writeTree(top, { ".git/config": "[broken" });
  await expect(new Git(join(top, "inner")).ensure(true)).rejects.toMatchObject({ code: "GIT_FAILED" });
  expect(existsSync(join(top, "inner/.git"))).toBe(false);
});

test("a copy of the original inside an archive of the destination is hidden from builders", async () => {
  const { top } = repository({ "old.js.gz": gzipSync(ORIGINAL["lib/tally-engine.js"]), "notes.txt": "Ours.\n" });
  const room = await scriptedTask({ config: UNPOLISHED, implementation: top });
  await room.run();
  expect(room.events("code.adopted")[0]).toMatchObject({ paths: ["notes.txt", "old.js.gz"], masked: ["old.js.gz"] });
});
