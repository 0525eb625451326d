import { once } from "node:events";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createTrial } from "../../src/evaluation/create.js";
import { proceed } from "../../src/evaluation/seat.js";
import { claimsOf } from "../../src/report/claims.js";
import { runAgentProcess } from "../../src/session/agent-process.js";
import { packagePath } from "../../src/support/paths.js";
import { openSandbox } from "../../src/wall/sandbox/open.js";
import { tempFolder } from "../support/files.js";
import { ORIGINAL, readTree, scriptedTask } from "../support/scripted.js";
import { trialRequest } from "../support/trial.js";

const PROBE = readFileSync(packagePath("test", "support", "probing-agent.cjs"), "utf8");
const BACK_ENDS = await Promise.all(
  ["bubblewrap", "unshare"].map((backend) => openSandbox({ backend }).catch(() => ({ backend }))),
);
const WORKING = BACK_ENDS.find(({ run }) => run);
const LOGIN = {
  claudeAiOauth: { accessToken: "a1", refreshToken: "r1", expiresAt: 1, plan: "max" },
  mcpOAuth: { token: "m" },
};

/** A folder in which `claude` is the stand-in. */
function clientFolder(script = `#!/usr/bin/env node\n${PROBE}`, more = {}) {
  const folder = tempFolder({ claude: script, ...more });
  chmodSync(join(folder, "claude"), 0o755);
  return folder;
}

/** A server that answers with its name and what was asked, and is a proxy to itself. */
async function serve(name) {
  const logins = [];
  const server = createServer((request, response) => response.end(`${name} ${request.headers.host}`));
  server.on("connect", (request, socket) => {
    logins.push(request.headers["proxy-authorization"]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, logins };
}

/** Seats the stand-in, with a new home and no variables but `env`. */
async function sit(
  steps,
  { command = "claude-code", env, settings, sandbox = WORKING, roots = [], prompt = "", client = clientFolder() },
) {
  let start;
  const ending = await runAgentProcess({
    command,
    prompt,
    env: {
      HOME: tempFolder(),
      PATH: `${client}:/usr/bin:/bin`,
      CLEANROOM_AGENT_ETC: tempFolder(),
      STEPS: JSON.stringify(steps),
      ...env,
    },
    service: {
      prompt: () => ({ name: "seat", text: "" }),
      tools: () => [],
      call: async (name) => ({ outcome: "ok", text: `did ${name}` }),
    },
    walls: { sandbox, roots, settings: { env: ["STEPS"], ...settings }, hiddenIn: () => [] },
    signal: AbortSignal.timeout(60_000),
    starting: (given) => {
      start = given;
    },
  });
  return {
    ...ending,
    start,
    results: ending.text
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  };
}

describe.for(BACK_ENDS)("$backend", (sandbox) => {
  test.skipIf(!sandbox.run)("a preset has its seat and its model, and nothing else of the host", async () => {
    const [model, other] = [await serve("model"), await serve("other")];
    const [original, HOME] = [tempFolder({ "a.js": "secret" }), tempFolder({ "copy.js": "secret" })];
    const steps = [
      ["call", "submit"],
      ["get", model.url],
      ...[join(original, "a.js"), join(HOME, "copy.js"), "~/copy.js"].map((path) => ["read", path]),
      ["get", other.url],
      ["proxied", other.url],
      ["tunnelled", other.host],
      ["env"],
    ];
    const env = { HOME, ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: "dummy", GITHUB_TOKEN: "dummy" };
    const { results, start, refused } = await sit(steps, { env, sandbox, roots: [original] });
    expect(results.slice(0, -1)).toEqual([
      "did submit",
      `model ${model.host}`,
      "ENOENT",
      "ENOENT",
      "ENOENT",
      "ECONNREFUSED",
      403,
      403,
    ]);
    expect([results.at(-1).ANTHROPIC_API_KEY, results.at(-1).GITHUB_TOKEN]).toEqual(["dummy", undefined]);
    expect([start, refused]).toEqual([{ sandbox: sandbox.backend, addresses: [model.host] }, [other.host]]);
  });

  test.skipIf(!sandbox.run)(
    "a command that names no address keeps its home and network, and loses the roots",
    async () => {
      const server = await serve("model");
      const [original, HOME] = [tempFolder({ "a.js": "secret" }), tempFolder({ login: "mine" })];
      const steps = [
        ["read", "~/login"],
        ["write", "~/notes", "x"],
        ["get", server.url],
        ["read", join(original, "a.js")],
        ["call", "submit"],
      ];
      const command = `'${process.execPath}' ${packagePath("test", "support", "probing-agent.cjs")}`;
      const { results, start } = await sit(steps, { command, env: { HOME }, sandbox, roots: [original] });
      expect(results).toEqual(["mine", "written", `model ${server.host}`, "ENOENT", "did submit"]);
      expect(start).toEqual({
        sandbox: null,
        roots_hidden: true,
        reason: expect.stringContaining("sandbox.agent.addresses"),
      });
    },
  );
});

describe.skipIf(!WORKING)("in the sandbox", () => {
  test("seats at once each reach their own model alone", async () => {
    const models = [await serve("one"), await serve("two")];
    const steps = models.map(({ url }) => ["proxied", url]);
    const seats = await Promise.all(models.map(({ url }) => sit(steps, { env: { ANTHROPIC_BASE_URL: url } })));
    expect(seats.map(({ results }) => results)).toEqual([
      [`one ${models[0].host}`, 403],
      [403, `two ${models[1].host}`],
    ]);
  });

  test("the relay goes through the proxy of the client's settings, whose password the agent never gets", async () => {
    const proxy = await serve("proxy");
    const address = `http://me:p%40ss@${proxy.host}`;
    const env = { ANTHROPIC_BASE_URL: "https://gateway.test", HTTPS_PROXY: address, HTTP_PROXY: address };
    const HOME = tempFolder({ ".claude/settings.json": JSON.stringify({ env }) });
    const steps = [
      ["tunnelled", "gateway.test:443"],
      ["proxied", "http://plain.test/v1"],
      ["tunnelled", "gateway.test:22"],
      ["env"],
    ];
    const { results } = await sit(steps, { env: { HOME }, settings: { addresses: ["http://plain.test"] } });
    expect(results.slice(0, 3)).toEqual(["proxy gateway.test:443", "proxy plain.test", 403]);
    expect(proxy.logins).toEqual([`Basic ${btoa("me:p@ss")}`]);
    expect(JSON.stringify(results[3])).not.toContain("p%40ss");
  });

  test("the user's key command runs on the host, each time that the agent asks", async () => {
    const settings = {
      apiKeyHelper: "printf + >> ~/key; cat ~/key",
      env: { ANTHROPIC_BASE_URL: (await serve("model")).url },
    };
    const HOME = tempFolder({ key: "k", ".claude/settings.json": JSON.stringify(settings) });
    expect((await sit([["key"], ["key"], ["read", "~/key"]], { env: { HOME } })).results).toEqual([
      "k+",
      "k++",
      "ENOENT",
    ]);
  });

  test("a login is renewed in both directions, and carries nothing but tokens out", async () => {
    const HOME = tempFolder({ ".claude/.credentials.json": JSON.stringify(LOGIN) });
    const [inside, file] = ["~/.claude/.credentials.json", join(HOME, ".claude/.credentials.json")];
    const offered = {
      claudeAiOauth: { accessToken: "two words", refreshToken: "r2", expiresAt: 2, plan: "x", note: "x" },
      mcpOAuth: { token: "x" },
    };
    const steps = [
      ["read", inside],
      ["write", inside, JSON.stringify(offered)],
      ["waitFor", inside, "r3"],
    ];
    const seat = sit(steps, { env: { HOME, ANTHROPIC_BASE_URL: (await serve("model")).url } });
    const expected = { ...LOGIN, claudeAiOauth: { ...LOGIN.claudeAiOauth, refreshToken: "r2", expiresAt: 2 } };
    await expect.poll(() => JSON.parse(readFileSync(file, "utf8")), { timeout: 30_000 }).toEqual(expected);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    writeFileSync(file, JSON.stringify(expected).replace("r2", "r3"));
    const { results } = await seat;
    expect(JSON.parse(results[0])).toEqual({ claudeAiOauth: LOGIN.claudeAiOauth });
    expect(results[2]).toContain("r3");
  });

  test("a wrapper that needs more of the host runs outside, and says so", async () => {
    const client = clientFolder(`#!/bin/sh\nexec '${process.execPath}' "\${0%/*}/real.cjs" "$@"`, {
      "real.cjs": PROBE,
    });
    const { start, results } = await sit([["call", "submit"]], { client, env: { ANTHROPIC_API_KEY: "dummy" } });
    expect([start.sandbox, start.reason, results]).toEqual([
      null,
      "its program does not start in the sandbox",
      ["did submit"],
    ]);
  });

  test("the home folder cannot be given whole", async () => {
    const seat = sit([], { env: { ANTHROPIC_API_KEY: "dummy" }, settings: { files: ["~/"] } });
    await expect(seat).rejects.toThrow(/all of your home folder/);
  });

  test("a brief is not prompt syntax", async () => {
    const prompt = 'See @/a, (@"b") and 。@c.\n!cat a\n/review a\n// me@host.test! @';
    const { results } = await sit([["prompt"]], { prompt, env: { ANTHROPIC_API_KEY: "dummy" } });
    expect(results[0].split("\n\n")[0]).toBe(
      'See \\@/a, (\\@"b") and 。\\@c.\n\\!cat a\n\\/review a\n// me@host.test! @',
    );
  });

  test("in a task, a command with an address sees no root and no copy, and its key reaches no file", async () => {
    const folder = tempFolder({
      "probe.cjs": PROBE,
      "node_modules/wordtally/index.js": ORIGINAL["lib/tally-engine.js"],
    });
    const agent = { addresses: [(await serve("model")).url], files: [folder], env: ["STEPS", "MY_KEY"] };
    const room = await scriptedTask({
      model: `agent:node ${folder}/probe.cjs; exit 1`,
      config: { sandbox: { agent } },
    });
    const paths = [
      join(room.source, "README.md"),
      join(room.task.dir, "task.json"),
      join(folder, "node_modules/wordtally/index.js"),
    ];
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("STEPS", JSON.stringify(paths.map((path) => ["read", path])));
    vi.stubEnv("MY_KEY", "dummy-own-key");
    expect((await room.run()).message).toContain('"ENOENT"\n"ENOENT"\n"ENOENT"');
    expect(claimsOf([...room.task.store.journal.entries()]).find(({ id }) => id === "fresh-sessions").basis).toBe(
      "enforced",
    );
    expect(JSON.stringify(readTree(room.task.dir))).not.toContain("dummy-own-key");
  });

  test("an evaluation's agent cannot read the rubric", async () => {
    const list = join(tempFolder(), "folder");
    const trial = await createTrial(
      trialRequest({ model: `agent:echo "files: $(ls "$(cat ${list})" | wc -l)"; exit 1` }),
    );
    writeFileSync(list, trial.dir);
    expect((await trial.locked(() => proceed(trial, {}))).message).toContain("files: 0");
  });

  test("a key that the agent prints as it fails reaches no file of the task", async () => {
    const agent = { addresses: [], env: ["MY_KEY"] };
    const room = await scriptedTask({
      model: 'agent:echo "Incorrect key $MY_KEY"; exit 1',
      config: { sandbox: { agent } },
    });
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv("MY_KEY", "dummy-own-key");
    expect((await room.run()).message).toContain("Incorrect key [hidden]");
    expect(JSON.stringify(readTree(room.task.dir))).not.toContain("dummy-own-key");
  });
});

describe("the evidence", () => {
  const seat = { session_id: "plan.1", role: "clean-architect", unit_id: null };
  const began = (model) => ({ type: "session.started", model, ...seat });
  const confined = { type: "agent.started", sandbox: "bubblewrap", addresses: ["model.test:443"], ...seat };
  const loose = { type: "agent.started", sandbox: null, reason: "its login is elsewhere", roots_hidden: true, ...seat };
  const [call, amended] = [
    { type: "tool.called", ...seat },
    { type: "task.amended", changes: [] },
  ];

  test.each([
    ["a confined agent", [began("agent:codex"), confined, call], "enforced", /sandbox.*model\.test:443/],
    [
      "one that went on after an amendment",
      [began("agent:codex"), confined, amended, confined, call],
      "enforced",
      /sandbox/,
    ],
    ["an agent of an earlier release", [began("agent:codex"), call], "attested", /only the operator/],
    ["one that once ran outside", [began("agent:codex"), loose, call, confined], "attested", /its login is elsewhere/],
    [
      "a confined agent's session that an outside seat took over",
      [began("agent:codex"), confined, amended, call],
      "attested",
      /only the operator/,
    ],
    [
      "an API model's session that an outside seat took over",
      [began("openai:x"), call, amended, call],
      "attested",
      /only the operator/,
    ],
    [
      "an API model's session that a loose agent took over",
      [began("openai:x"), amended, loose],
      "attested",
      /its login is elsewhere/,
    ],
  ])("of %s", (_, events, basis, detail) => {
    const claims = claimsOf(events.map((event, seq) => ({ seq, ...event })));
    for (const id of ["no-source", "fresh-sessions"])
      expect(claims.find((claim) => claim.id === id)).toMatchObject({ basis, detail: expect.stringMatching(detail) });
  });
});
