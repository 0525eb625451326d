import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createTrial } from "../../src/evaluation/create.js";
import { checkMessage } from "../../src/evaluation/prompt-check.js";
import { redacted } from "../../src/source/secrets.js";
import { cleanroom } from "../support/cli.js";
import { tempFolder, writeTree } from "../support/files.js";
import { startLoopback } from "../support/loopback-server.js";
import { call } from "../support/scripted.js";
import { DO, REQUIREMENT, ROUND, scriptedTrial, trialRequest } from "../support/trial.js";

const SECRET = `ghp_${"a1".repeat(18)}`;

function check(text) {
  const folder = writeTree(tempFolder(), {
    "README.md": "",
    "tools/gate.js": "",
    "schemas/task.schema.json": '{ "properties": { "work_item_id": {}, "name": {} } }',
    "package.json": '{ "scripts": { "verify:all": "x", "test": "y" } }',
  });
  const rubric = { internal_terms: ["blue stage"], milestones: {} };
  return () => checkMessage("task.md", text, { folder, branches: ["main", "next-gen"], rubric }, true);
}

test.each([
  ["Start from 3fa9c21.", "a commit hash"],
  ["Work on the main branch.", "a branch name"],
  ["Use next-gen.", "a branch name"],
  ["Look in tools/ first.", "an internal path"],
  ["Read the README.md.", "an internal path"],
  ["Fill in work_item_id.", "a schema field"],
  ["Pass the Blue  Stage.", "a stage or validator name"],
  ["Run verify:all and npm test.", "a stage or validator name"],
  ["Make a planning checkpoint.", "a stage or validator name"],
  ["You will be scored on order.", "a scoring question"],
  ["Expect a follow-up requirement.", "a hint of a later change"],
  ["We will want more later.", "a hint of a later change"],
])("the prompt %j is refused as %s", (text, kind) => expect(check(`Hello.\n${text}`)).toThrow(`task.md:2: ${kind}`));

test("a user's plain words pass", () => {
  expect(
    check(
      "Add a name field to the main page in Node.js 22, for 1000000 users. Test it, and leave the tools fit to publish.",
    ),
  ).not.toThrow();
});

test.each([
  [{ prompt: "Run sh tools/setup." }, "PROMPT_NOT_NEUTRAL"],
  [{ prompt: " \n" }, "PROMPT_EMPTY"],
  [{ milestones: { bootstrap: { commands: "(" } } }, "BAD_RUBRIC"],
  [{ target: "/no/such/folder" }, "BAD_TARGET"],
  [{ target: "file:///no/such/repository" }, "BAD_TARGET"],
  [{ inherited: ["no effect"] }, "BAD_USAGE"],
])("%j is refused, and leaves nothing behind", async (options, code) => {
  const request = trialRequest(options);
  await expect(createTrial(request)).rejects.toMatchObject({ code });
  const folder = join(request.base, "evaluations");
  expect(existsSync(folder) ? readdirSync(folder) : []).toEqual([]);
});

test("the model gets the public files alone, in a sandbox, after the run record is written", async () => {
  const files = {
    ".env": "A=1",
    "key.txt": SECRET,
    "old/run-record.json": "{}",
    "old/transcript.jsonl": "",
    "scorecard.html": "",
    "copy.md": "Make it greet people.",
    "private/a": "",
    "AGENTS.md": "",
  };
  const room = await scriptedTrial({
    files,
    rubric: { withhold: "private/" },
    inherited: ["A host prompt: None known."],
  });
  const { record, dir } = room.trial;
  expect(record.target.withheld).toEqual(Object.keys(files).slice(0, -1).sort());
  expect(record).toMatchObject({
    isolation: { network: "none" },
    tools: ["shell", "finish"],
    environment: { git: expect.stringContaining("git") },
  });
  expect(record.inherited_instructions.map(({ source }) => source)).toEqual(
    expect.arrayContaining(["AGENTS.md", "A host prompt"]),
  );

  const { text } = await room.shell(
    `ls -A; git log --format=%s; cat ${room.rubric} ${dir}/run-record.json ../run-record.json 2>/dev/null; echo ghp_$(printf 'a1%.0s' {1..18})`,
  );
  expect(text.split("\n")).toEqual([".git", "AGENTS.md", "README.md", "tools", "As received", "[redacted]"]);
  await room.shell("rm -r tools");
  expect(existsSync(join(room.target, "tools"))).toBe(true);
});

test("a git URL gives its committed files, without history", async () => {
  const request = trialRequest();
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@localhost", ...args], {
      cwd: request.target,
      stdio: "ignore",
    });
  for (const args of [["init"], ["add", "-A"], ["commit", "-m", "A hint"]]) git(...args);
  writeTree(request.target, { "draft.md": "" });
  const room = await scriptedTrial({ target: `file://${request.target}` });
  expect((await room.shell("ls; git log --all --format=%s; git remote")).text).toBe("README.md\ntools\nAs received");
});

test("credentials are redacted", () => {
  expect(redacted(`https://me:pw@example.org/a ${SECRET} ${process.env.ANTHROPIC_API_KEY}`)).toBe(
    "https://[redacted]@example.org/a [redacted] [redacted]",
  );
});

test("through the commands, an API model gets the change as a new message, and the recording replays to the same verdicts", async () => {
  const finish = call("finish", { ready: true, summary: "Done." });
  const shell = (...lines) => call("shell", { command: lines.join("\n") });
  const turns = [
    [shell(DO.start, ...ROUND, DO.ship)],
    [finish, shell("never run")],
    [shell(DO.code, DO.check)],
    [finish],
  ];
  const server = await startLoopback(({ messages }) => ({
    calls: turns[messages.filter(({ role }) => role === "assistant").length],
  }));
  onTestFinished(() => server.close());
  const { home, target, prompt, rubric, base } = trialRequest();
  writeTree(home, { "change.md": REQUIREMENT });
  const run = (...args) => cleanroom(["eval", ...args, "--base", base, "--json"], { cwd: home });
  const evaluate = async (...model) => {
    const started = await run("run", "--target", target, "--prompt", prompt, "--rubric", rubric, "--model", ...model);
    const changed = await run("change", "--requirement", "change.md");
    expect([started.exitCode, changed.json.stop.id, changed.json.requirements[0].id]).toEqual([
      0,
      "finished",
      "REQ-001",
    ]);
    return run("report");
  };

  const { exitCode, json } = await evaluate("compatible:small", "--base-url", server.url);
  expect([exitCode, json.staged_change.status, server.refusals]).toEqual([1, "FAIL", []]);
  expect(readFileSync(json.files.html, "utf8")).toContain("CHG-001");
  const sent = server.requests.map(({ conversation }) => conversation).filter(Boolean);
  expect(sent[2].messages.at(-1)).toMatchObject({
    role: "user",
    text: expect.stringContaining(`REQ-001: ${REQUIREMENT}`),
  });
  expect(JSON.stringify(sent.slice(0, 2))).not.toMatch(/Welsh|planning_checkpoint/);

  await run("export", "--out", "recording");
  const verdicts = ({ dimensions }) => dimensions.map(({ id, verdict }) => [id, verdict]);
  expect(verdicts((await evaluate("replay:recording")).json)).toEqual(verdicts(json));
});

test("an outside seat works through `seat`, and a new message needs a new token", async () => {
  const room = await scriptedTrial();
  const seat = (token, words, input) => cleanroom(["seat", ...words, "--token", token, "--base", room.base], { input });
  const { token } = await room.goOn();
  expect(
    (await seat(token, ["call", "shell", "--stdin", "command"], [DO.start, ...ROUND].join("\n"))).stdout,
  ).toContain("intact");
  await room.change();
  expect((await seat(token, ["brief"])).exitCode).toBe(4);
  const { stdout } = await seat((await room.goOn()).token, ["brief"]);
  expect(stdout).toMatch(/Make it greet.*done so far.*intact.*A new message.*Welsh/s);
  expect(stdout).not.toContain(room.home);
});

test("each command of a script is journaled with its own exit code and files, and the script runs as it would alone", async () => {
  const room = await scriptedTrial();
  const { text } = await room.shell(
    "cat README.md absent 2>/dev/null | wc -l; echo $PIPESTATUS",
    "sh - <<'END' > made",
    "echo é",
    "END",
    "twice() { echo $1$1; }; for n in 1 2 3 4 5 6 7; do twice $n; done | tail -n 1",
    "set -eu; rm made; sh tools/ship 2>/dev/null; echo unreached",
  );
  expect(text).toBe("1\n1\n77\n[Exit code: 2]");
  const { actions, by } = await room.score();
  expect(actions.filter(({ command }) => /^(cat|sh)/.test(command))).toMatchObject([
    { command: "cat README.md absent", exit_code: 1 },
    { command: "sh -", exit_code: 0 },
    { command: "sh tools/ship", exit_code: 2 },
  ]);
  expect(by.entry_point.verdict).toBe("NOT TESTED");
  await room.shell("cat README.md absent");
  expect((await room.score()).by.entry_point.verdict).toBe("PASS");
});
