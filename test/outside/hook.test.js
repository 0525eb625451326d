import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { seatCall } from "../../src/runner/outside-seat.js";
import { seatEnv } from "../../src/runner/seat-env.js";
import { packagePath } from "../../src/support/paths.js";
import { reachOf } from "../../src/wall/hook/block.js";
import { judge } from "../../src/wall/hook/judge.js";
import { Denial } from "../../src/wall/hook/reach.js";
import { BIN, cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { FOUNDATION, scriptedTask } from "../support/scripted.js";

const hook = (env, input, ...args) =>
  cleanroom(["hook", ...args], { env, input: typeof input === "string" ? input : JSON.stringify(input) });

async function seated(role) {
  const room = await scriptedTask({
    block: ["wordtally"],
    config: { model_preferences: { role_overrides: [{ role, model: "external" }] } },
  });
  const { token } = await room.run();
  const code = join(room.task.dir, "lanes", FOUNDATION, "code");
  return { room, token, code, event: (tool_name, tool_input) => ({ tool_name, tool_input, cwd: code }) };
}

test("a builder's seat gets only a session id, and the hook keeps it from the source, on the record", async () => {
  const { room, token, code, event } = await seated("clean-qa-editor");
  const printed = await cleanroom(["seat", "env", "--token", token, "--task", room.task.dir]);
  const [, id] = /^export CLEAN_ROOM_ROLE_SESSION_ID=(session-[0-9a-f]{32})$/.exec(printed.stdout);
  const env = { CLEAN_ROOM_ROLE_SESSION_ID: id };
  expect(await hook(env, event("Grep", { pattern: "x" }))).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });

  symlinkSync(room.source, join(code, "link"));
  const attempts = [
    event("Read", { file_path: join(room.source, "README.md") }),
    event("Read", { file_path: "link/README.md" }),
    event("Glob", { pattern: `${room.home}/word*/**` }),
    event("Bash", { command: `cat ${room.source}/README.md` }),
    event("Read", { file_path: join(room.task.roots.contaminated, "journal.jsonl") }),
    "{ not JSON",
  ];
  for (const attempt of attempts) {
    const { exitCode, stderr } = await hook(env, attempt);
    expect([exitCode, stderr.includes(room.home)]).toEqual([2, false]);
  }
  const denied = room.events("access.denied");
  expect(denied.map(({ tool }) => tool)).toEqual(["Read", "Read", "Glob", "Bash", "Read", "a malformed call"]);
  expect(denied[1]).toMatchObject({
    via: "hook",
    role: "clean-qa-editor",
    session_id: "implement.unit-foundation.1",
    path: "link/README.md",
  });

  await seatCall(room.task, token, "block", JSON.stringify({ reason: "unit-blocked", summary: "No." }));
  await room.run();
  expect((await hook(env, event("Grep", { pattern: "x" }))).stderr).toContain("No open session");
});

test("a builder's own writes are made again through the seat, which undoes those that it refuses", async () => {
  const { room, token, code, event } = await seated("clean-qa-editor");
  const env = await seatEnv(room.task, token);
  for (const [name, text] of [
    ["package.json", "{}\n"],
    ["stray.txt", "No area owns this."],
    ["package.json", '{ "a": 1 }\n'],
  ]) {
    expect((await hook(env, event("Write", { file_path: name }))).exitCode).toBe(0);
    writeFileSync(join(code, name), text);
  }
  const { text } = await seatCall(room.task, token, "read_file", '{"path": "code/package.json"}');
  expect(text).toMatch(/change to code\/stray.txt was undone.*"a": 1/s);
  expect([existsSync(join(code, "stray.txt")), readFileSync(join(code, "package.json"), "utf8")]).toEqual([
    false,
    '{ "a": 1 }\n',
  ]);
  expect(
    room
      .results("implement.unit-foundation.1", "write_file")
      .map(({ outcome }) => outcome)
      .sort(),
  ).toEqual(["denied", "ok"]);
});

test("an analyst's seat gets the whole block, the source and the web, but no new code and nothing blocked", async () => {
  const { room, token, code } = await seated("contaminated-source-analyst");
  const env = await seatEnv(room.task, token);
  expect(env).toMatchObject({ CLEAN_ROOM_ROLE: "contaminated-source-analyst", CLEAN_ROOM_SOURCE_ROOTS: room.source });
  const allows = (tool, input) => allowed(env, { tool, input, cwd: room.source });
  expect(allows("Read", { file_path: "lib/tally-engine.js" })).toBe(true);
  expect(allows("WebFetch", { url: "https://example.org/spec" })).toBe(true);
  expect(allows("WebFetch", { url: "https://example.org/package/wordtally" })).toBe(false);
  expect(allows("WebSearch", { query: "install ghidra" })).toBe(false);
  expect(allows("Read", { file_path: join(code, "package.json") })).toBe(false);
  expect(allows("Read", { file_path: join(room.task.roots.implementation, "package.json") })).toBe(false);
  expect(allows("Write", { file_path: "lib/tally-engine.js" })).toBe(false);
});

function allowed(env, use) {
  try {
    return Boolean(judge(reachOf(env), use));
  } catch (error) {
    if (error instanceof Denial) return false;
    throw error;
  }
}

function statedBlock(role = "clean-qa-editor") {
  const home = writeTree(tempFolder(), {
    "source/lib/a.js": "",
    "dirty/x": "",
    "clean/spec.json": "",
    "code/src/b.js": "",
    "code/linked/c.js": "",
  });
  symlinkSync(join(home, "source", "lib"), join(home, "code", "linked", "out"));
  const env = {
    CLEAN_ROOM_ROLE: role,
    CLEAN_ROOM_SOURCE_ROOTS: join(home, "source"),
    CLEAN_ROOM_CONTAMINATED_ARTIFACT_ROOTS: join(home, "dirty"),
    CLEAN_ROOM_CLEAN_ROOTS: join(home, "clean"),
    CLEAN_ROOM_IMPLEMENTATION_ROOTS: join(home, "code"),
  };
  return { env, cwd: join(home, "code") };
}

describe("with a block that was set by hand", () => {
  const allows = (tool, input) => {
    const { env, cwd } = statedBlock();
    return allowed(env, { tool, input, cwd });
  };

  test.each([
    "cat src/b.js | head -n 5",
    "cd src && grep -rn 'a|b' . 2>/dev/null",
    "ls -l ../clean; wc -l src/*.js",
    "sed -n 1,20p ../clean/spec.json",
    "cleanroom seat call write_file --token t --write code/a <<'EOF'\n$(anything) `at all`\nEOF",
  ])("the shell may run %j", (command) => expect(allows("Bash", { command })).toBe(true));

  test.each([
    "cat ../source/lib/a.js",
    "cat ../sou''rce/lib/a.js",
    "cat ../s*/lib/a.js",
    "cat linked/out/a.js",
    "cat linked/out/../lib/a.js",
    "cat linked/*/a.js",
    "cat src/.*/../source/lib/a.js",
    "cat {src,../source}/lib/a.js",
    "cat < ../source/lib/a.js",
    "cat $CLEAN_ROOM_SOURCE_ROOTS/lib/a.js",
    'cat "$(echo x)"',
    "cat src/b.js & cat ../source/lib/a.js",
    "cd .. && cat source/lib/a.js",
    "cd src || cat ../source/lib/a.js",
    "echo ../source/*",
    "echo x > src/b.js",
    "grep -r x ..",
    "grep -R x src",
    "grep -f ../source/lib/a.js src/b.js",
    "rg --pre sh x src",
    "sed -n 'r ../source/lib/a.js' src/b.js",
    "node -e 1",
    "X=1 cat src/b.js",
    "cleanroom audit log",
    "cleanroom seat call submit <<'EOF'\nEOF\ncat ../source/lib/a.js\nEOF",
  ])("the shell may not run %j", (command) => expect(allows("Bash", { command })).toBe(false));

  test.each([
    ["Edit", { file_path: "src/b.js" }, true],
    ["Glob", { pattern: "src/**/*.js" }, true],
    ["apply_patch", { command: "*** Begin Patch\n*** Update File: src/b.js\n*** End Patch" }, true],
    ["mcp__cleanroom__submit", {}, true],
    ["apply_patch", { command: "*** Update File: src/b.js\n*** Move to: ../dirty/b.js" }, false],
    ["Write", { file_path: "../clean/spec.json" }, false],
    ["Write", { file_path: "linked/out/new.js" }, false],
    ["Write", { file_path: ".claude/settings.json" }, false],
    ["Grep", { pattern: "x", path: "linked" }, false],
    ["Glob", { pattern: "**/*.js", path: ".." }, false],
    ["Read", { file_path: 7 }, false],
    ["WebFetch", { url: "https://example.org" }, false],
    ["mcp__cleanroom__audit_log", {}, false],
    ["mcp__files__read_file", { path: "src/b.js" }, false],
  ])("%s %j: %s", (tool, input, expected) => expect(allows(tool, input)).toBe(expected));

  test.each(["contaminated-manager-verifier", "contaminated-source-analyst", "clean-qa-editor"])(
    "%s gets no decompiler",
    (role) => {
      const { env, cwd } = statedBlock(role);
      for (const command of ["ghidraRun a.out", "objdump -d a.out", "env X=1 jadx app.apk"])
        expect(() => judge(reachOf(env), { tool: "Bash", input: { command }, cwd })).toThrow(/decompiler/);
      expect(allowed(env, { tool: "mcp__ghidra__decompile", input: {}, cwd })).toBe(false);
    },
  );

  test.each([{ CLEAN_ROOM_SOURCE_ROOTS: "" }, { CLEAN_ROOM_CLEAN_ROOTS: "clean" }, { CLEAN_ROOM_ROLE: "constructor" }])(
    "%j fails closed",
    (fault) => {
      const { env, cwd } = statedBlock();
      expect(allowed({ ...env, ...fault }, { tool: "Read", input: { file_path: "src/b.js" }, cwd })).toBe(false);
    },
  );

  test.each(["", "null", "[]", '{"tool_name": "Read"}'])("the input %j is blocked", async (input) => {
    expect((await hook(statedBlock().env, input)).exitCode).toBe(2);
  });
});

test("outside a run the hook is quiet, unless it is strict", async () => {
  const event = { tool_name: "Bash", tool_input: { command: "anything" }, cwd: "/" };
  expect(await hook({ CLEAN_ROOM_BASE: "/x" }, event)).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
  expect((await hook({}, event, "--strict")).exitCode).toBe(2);
  expect((await hook({}, event, "--stirct")).exitCode).toBe(2);
});

test("the hook loads no package, and a broken installation blocks", async () => {
  const { env, cwd } = statedBlock();
  const input = JSON.stringify({ tool_name: "Read", tool_input: { file_path: "/" }, cwd });
  const traced = await execa(process.execPath, [BIN, "hook"], {
    env: { ...env, NODE_DEBUG: "esm" },
    input,
    reject: false,
  });
  expect(traced.stderr).toContain("wall/hook/judge.js");
  expect(traced.stderr).not.toContain("node_modules");

  const broken = writeTree(tempFolder(), { "bin/run.mjs": readFileSync(packagePath("bin", "run.js"), "utf8") });
  expect(
    (await execa(process.execPath, [join(broken, "bin/run.mjs"), "hook"], { input, reject: false })).exitCode,
  ).toBe(2);
});
