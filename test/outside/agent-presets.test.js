import { join } from "node:path";
import { execaSync } from "execa";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { agentFault, agentOf } from "../../src/models/agents.js";
import { tempFolder } from "../support/files.js";

const SERVER = {
  configFile: "/a folder/mcp.json",
  command: "/bin/node",
  args: ["pipe.js", "it's"],
  keyArgv: ["node", "key"],
};
const json = JSON.stringify;

/** The agent of a user who has only these files and variables. Its line is split as a shell would, and never run. */
function setUp(command, files = {}, env = {}) {
  const HOME = tempFolder(files);
  const agent = agentOf(command.replace("HOME", HOME), { HOME, CLEANROOM_AGENT_ETC: join(HOME, "etc"), ...env });
  const line = agent.line(SERVER);
  const words = execaSync("sh", ["-c", `printf '%s\\0' ${line}`])
    .stdout.split("\0")
    .slice(0, -1);
  const after = (flag) => words.filter((_, at) => words[at - 1] === flag);
  return { ...agent, HOME, line, words, after, hosts: agent.access.addresses.map((address) => new URL(address).host) };
}

test("the Claude Code preset has its own tools, settings, memory and attachments off", () => {
  const { words, after, hostEnv } = setUp(
    "claude-code --model opus",
    {},
    { OPENAI_API_KEY: "x", CLEAN_ROOM_BASE: "/x" },
  );
  expect(["--tools", "--setting-sources", "--mcp-config", "--model"].flatMap(after)).toEqual([
    "",
    "",
    SERVER.configFile,
    "opus",
  ]);
  expect(words).toContain("--strict-mcp-config");
  for (const name of ["CLAUDE_MDS", "AUTO_MEMORY", "ATTACHMENTS"])
    expect(hostEnv[`CLAUDE_CODE_DISABLE_${name}`]).toBe("1");
  expect(Object.keys(hostEnv).filter((name) => /^(OPENAI|CLEAN_?ROOM)/.test(name))).toEqual([]);
});

test("Claude Code keeps the way to its model from each of its settings files, and nothing else", () => {
  const env = {
    ANTHROPIC_BASE_URL: "https://old.test",
    ANTHROPIC_AUTH_TOKEN: "dummy-token",
    CLAUDE_CODE_EXTRA_BODY: "{}",
    NODE_OPTIONS: "-r x",
    ENABLE_TOOL_SEARCH: "true",
  };
  const { access, hostEnv, hosts, line, after } = setUp("claude-code --settings HOME/more.json", {
    ".claude/settings.json": json({ env, model: "team", hooks: { Stop: [] }, enabledPlugins: { x: true }, agent: "x" }),
    "more.json": json({ env: { ANTHROPIC_CUSTOM_HEADERS: "X-Team: a" }, hooks: { Stop: [] } }),
    "etc/claude-code/managed-settings.json": json({ env: { ANTHROPIC_BASE_URL: "https://gateway.test/v" } }),
  });
  for (const given of [access.env, hostEnv]) {
    expect(given).toMatchObject({
      ANTHROPIC_AUTH_TOKEN: "dummy-token",
      ANTHROPIC_CUSTOM_HEADERS: "X-Team: a",
      ENABLE_TOOL_SEARCH: "false",
    });
    expect([given.CLAUDE_CODE_EXTRA_BODY, given.NODE_OPTIONS]).toEqual([undefined, undefined]);
  }
  expect([hosts, after("--settings")]).toEqual([["gateway.test"], ['{"model":"team"}']]);
  expect(line).not.toContain("dummy-token");
});

test("Codex keeps its provider, with no secret on its command line, and has one MCP server", () => {
  const config = `model = "m"\nmodel_provider = "my.team"\nnotify = ["x"]\n[mcp_servers.other]\ncommand = "x"\n[model_providers."my.team"]
base_url = "https://gateway.test/v1"\nexperimental_bearer_token = "dummy-token"\nhttp_headers = { X-Team = "dummy-header" }`;
  const { after, access, hosts, line } = setUp("codex", { ".codex/config.toml": config });
  const settings = parseToml(after("-c").join("\n"));
  expect(settings).toMatchObject({
    model: "m",
    features: { shell_tool: false, memories: false, hooks: false },
    web_search: "disabled",
    project_doc_max_bytes: 0,
  });
  expect([settings.notify, Object.keys(settings.mcp_servers), hosts]).toEqual([
    undefined,
    ["cleanroom"],
    ["gateway.test"],
  ]);
  expect(settings.mcp_servers.cleanroom).toMatchObject({ command: SERVER.command, args: SERVER.args });
  const { env_key, env_http_headers } = settings.model_providers["my.team"];
  expect([access.env[env_key], access.env[env_http_headers["X-Team"]]]).toEqual(["dummy-token", "dummy-header"]);
  expect(line).not.toContain("dummy");
});

const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: "1", AWS_REGION: "eu-west-1" };
const VERTEX = { CLAUDE_CODE_USE_VERTEX: "1", CLOUD_ML_REGION: "global" };

test.each([
  ["claude-code", {}, { ANTHROPIC_API_KEY: "k" }, "api.anthropic.com"],
  ["claude-code", { ".claude.json": json({ primaryApiKey: "k" }) }, {}, "api.anthropic.com"],
  ["claude-code", { ".claude/.credentials.json": json({ claudeAiOauth: {} }) }, {}, "platform.claude.com"],
  ["claude-code", {}, { ...BEDROCK, AWS_ACCESS_KEY_ID: "k" }, "bedrock-runtime.eu-west-1.amazonaws.com"],
  [
    "claude-code",
    { ".aws/config": "[default]\nsso_region = us-west-2" },
    BEDROCK,
    "portal.sso.us-west-2.amazonaws.com",
  ],
  ["claude-code", { ".config/gcloud/application_default_credentials.json": "{}" }, VERTEX, "aiplatform.googleapis.com"],
  ["codex", {}, { CODEX_API_KEY: "k" }, "api.openai.com"],
  ["codex", { ".codex/auth.json": json({ tokens: {} }) }, {}, "auth.openai.com"],
  ["codex --oss", {}, {}, "localhost:11434"],
  [`codex -c model_provider=a -c 'model_providers.a={base_url="https://a.test"}'`, {}, {}, "a.test"],
  ["codex -p work", { ".codex/config.toml": '[profiles.work]\nopenai_base_url = "https://b.test"' }, {}, "b.test"],
])("%s with %j and %j may reach %s", (command, files, env, host) => {
  const { hosts, access } = setUp(command, files, env);
  expect([hosts, access.obstacle]).toEqual([expect.arrayContaining([host]), undefined]);
});

test.each([
  ["claude-code", {}, {}, /no key or login/],
  ["claude-code", {}, BEDROCK, /AWS/],
  ["claude-code", { ".aws/config": "[default]\ncredential_process = x" }, BEDROCK, /AWS/],
  ["claude-code", {}, VERTEX, /Google/],
  ["claude-code", {}, { CLAUDE_CODE_USE_FOUNDRY: "1" }, /Azure/],
  ["codex", { ".codex/config.toml": 'cli_auth_credentials_store = "keyring"' }, {}, /keyring/],
])("%s with %j and %j cannot be confined", (command, files, env, reason) => {
  expect(setUp(command, files, env).access.obstacle).toMatch(reason);
});

test.each([
  ["claude-code", ".claude/settings.json"],
  ["codex", ".codex/config.toml"],
])("broken settings of %s are named and not quoted", (command, file) => {
  expect(() => setUp(command, { [file]: "dummy-token" })).toThrow(
    new RegExp(`^(?!.*dummy-token).*${file} cannot be read`, "s"),
  );
});

test("any other command is given the config's path", () => {
  expect(setUp("mine --mcp {mcp_config}").words).toEqual(["mine", "--mcp", SERVER.configFile]);
});

test("a failure names the addresses that the agent was kept from", () => {
  const { remedy } = agentFault({ text: "", exitCode: 1, called: false, confined: true, refused: ["a.test:443"] });
  expect(remedy).toMatch(/a\.test:443.*sandbox\.agent\.addresses/);
});
