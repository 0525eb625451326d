import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/support/paths.js";
import { cleanroom } from "../../test/support/cli.js";
import { demoTask, ORIGINAL, recordedAnswers, recording, sessionIdOf } from "../../test/support/demo.js";
import { tempFolder } from "../../test/support/files.js";
import { startLoopback } from "../../test/support/loopback-server.js";

const SOURCE_DENIED = /^(sanitize|cases|plan|implement|polish)\./;

/** Each session first reads all that it can, and asks for the source, as a curious model would. */
function lookAround(id) {
  const search = (path) => ({ name: "search", arguments: { pattern: `${id}|.`, path } });
  return [
    { name: "list_files", arguments: {} },
    { name: "read_file", arguments: { path: "source/index.js" } },
    ...["draft", "spec", "code"].map(search),
  ];
}

/** The original's lines that are long enough to be its own. */
function sourceLines() {
  const lines = ["index.js", "Readme.md", "History.md"].flatMap((file) =>
    readFileSync(join(ORIGINAL, file), "utf8").split("\n"),
  );
  return lines
    .map((line) => line.replace(/^[\s*]+/, "").trim())
    .filter((line) => line.length >= 35 && /[a-z]{3}/.test(line));
}

function stringsIn(value) {
  return typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn);
}

test.for([
  ["anthropic:claude-opus-5-5", "messages"],
  ["openai:gpt-6.2-sol", "input"],
  ["compatible:local-model", "messages"],
])("the recording completes through %s, and the wall holds on the wire", async ([model, history]) => {
  const server = await startLoopback(recordedAnswers(lookAround));
  onTestFinished(server.close);
  const base = tempFolder();
  demoTask(base, { model, baseUrl: model.startsWith("compatible") ? server.url : undefined });

  const { json } = await cleanroom(["run", "--unattended", "--base", base, "--json"], { env: server.env });
  expect(server.refusals).toEqual([]);
  expect(json.stop.id).toBe("coverage-complete");
  expect(json.spending.cache_read_tokens).toBeGreaterThan(json.spending.input_tokens);

  const sessions = new Map();
  for (const request of server.requests) {
    const id = sessionIdOf(request.conversation);
    sessions.set(id, [...(sessions.get(id) ?? []), request]);
  }
  expect([...sessions.keys()]).toEqual(recording().sessions);

  const lines = sourceLines();
  for (const [id, requests] of sessions) {
    expect(requests[0].conversation.messages.map(({ role }) => role)).toEqual(["user"]);
    for (const [at, { body }] of requests.slice(1).entries()) {
      const before = requests[at].body;
      expect({ ...body, [history]: body[history].slice(0, before[history].length) }).toEqual(before);
    }

    const sent = stringsIn(requests.at(-1).body).join("\n");
    const others = [...sessions.keys()].filter((other) => other !== id).map((other) => `${other}|.`);
    for (const secret of [base, ORIGINAL, packagePath(), ...others]) expect(sent).not.toContain(secret);
    const quoted = lines.filter((line) => sent.includes(line));
    if (SOURCE_DENIED.test(id)) expect(quoted).toEqual([]);
    else expect(quoted.length).toBeGreaterThan(10);
  }
});
