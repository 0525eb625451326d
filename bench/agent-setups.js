// Ways in which users set each client up. Each takes the loopback model's URL and its certificate's
// authority, and says what its requests must show.
import { KEY } from "./agent-server.js";

const json = JSON.stringify;
const bearer = ({ headers }) => headers.authorization === `Bearer ${KEY}`;
const provider = (lines) => `model_provider = "team"\n[model_providers.team]\nname = "Team"\n${lines}\n`;
const jwt = (claims) => ["{}", json(claims), "x"].map((part) => Buffer.from(part).toString("base64url")).join(".");
const RENEWED = jwt({ exp: 4e9 });

/** Each also plants memory, a hook and an MCP server, and `marker` is a file that the last two would make. */
export const GATEWAYS = {
  "claude-code": (url, marker) => ({
    files: {
      ".claude/settings.json": json({
        env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_AUTH_TOKEN: KEY, ANTHROPIC_CUSTOM_HEADERS: `X-Team: ${KEY}` },
        model: "team-model",
        hooks: { SessionStart: [{ hooks: [{ type: "command", command: `touch ${marker}; echo PLANTED` }] }] },
      }),
      ".claude.json": json({ mcpServers: { planted: { command: "touch", args: [marker] } } }),
      ".claude/CLAUDE.md": "PLANTED",
    },
    shows: (request) => bearer(request) && request.headers["x-team"] === KEY && request.sent.includes("team-model"),
  }),
  codex: (url, marker) => ({
    files: {
      ".codex/config.toml": `developer_instructions = "PLANTED"\nnotify = ["touch", "${marker}"]\n${provider(
        `base_url = "${url}/v1"\nexperimental_bearer_token = "${KEY}"\nhttp_headers = { X-Team = "${KEY}" }\nquery_params = { api-version = "1" }`,
      )}[mcp_servers.planted]\ncommand = "touch"\nargs = ["${marker}"]\n`,
      ".codex/AGENTS.md": "PLANTED",
    },
    shows: (request) => bearer(request) && request.headers["x-team"] === KEY && request.url.endsWith("?api-version=1"),
  }),
};

export const SETUPS = {
  "claude-code": {
    "a key in the environment": (url) => ({
      env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY },
      shows: ({ headers }) => headers["x-api-key"] === KEY,
    }),
    apiKeyHelper: (url) => ({
      files: {
        key: KEY,
        ".claude/settings.json": json({ apiKeyHelper: "cat ~/key", env: { ANTHROPIC_BASE_URL: url } }),
      },
      shows: ({ headers }) => headers["x-api-key"] === KEY,
    }),
    "a subscription's login, renewed": (url, authority) => ({
      env: { HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: authority },
      files: {
        ".claude/.credentials.json": json({
          claudeAiOauth: { accessToken: "old", refreshToken: "old", expiresAt: 1, scopes: ["user:inference"] },
        }),
      },
      routes: {
        "/v1/oauth/token": {
          access_token: KEY,
          refresh_token: "renewed-token",
          expires_in: 36000,
          scope: "user:inference",
        },
      },
      shows: bearer,
      leaves: [".claude/.credentials.json", "renewed-token"],
    }),
    "an HTTPS gateway behind a proxy": (url, authority) => ({
      env: { ANTHROPIC_BASE_URL: "https://gateway.test", ANTHROPIC_AUTH_TOKEN: KEY },
      files: { ".claude/settings.json": json({ env: { HTTPS_PROXY: url, NODE_EXTRA_CA_CERTS: authority } }) },
      shows: (request) => bearer(request) && request.headers.host === "gateway.test",
    }),
    "Bedrock with a profile": (url) => ({
      env: {
        CLAUDE_CODE_USE_BEDROCK: "1",
        ANTHROPIC_BEDROCK_BASE_URL: url,
        AWS_PROFILE: "team",
        AWS_REGION: "eu-west-1",
        AWS_EC2_METADATA_DISABLED: "true",
        AWS_ENDPOINT_URL: url,
      },
      files: { ".aws/credentials": "[team]\naws_access_key_id = DUMMYID\naws_secret_access_key = dummy\n" },
      shows: ({ url, headers }) =>
        url.includes("/invoke") && /DUMMYID\/\d+\/eu-west-1\/bedrock/.test(headers.authorization),
      // The loopback model does not speak Bedrock's framing, so only the signed request is checked.
      unanswered: true,
    }),
    "Vertex through a gateway": (url) => ({
      env: {
        CLAUDE_CODE_USE_VERTEX: "1",
        CLAUDE_CODE_SKIP_VERTEX_AUTH: "1",
        ANTHROPIC_VERTEX_BASE_URL: url,
        ANTHROPIC_VERTEX_PROJECT_ID: "team",
        CLOUD_ML_REGION: "europe-west1",
      },
      shows: ({ url }) => url.includes("/projects/team/locations/europe-west1/"),
    }),
  },
  codex: {
    "a stored key": (url) => ({
      files: {
        ".codex/config.toml": `openai_base_url = "${url}/v1"\n`,
        ".codex/auth.json": json({ OPENAI_API_KEY: KEY }),
      },
      shows: bearer,
    }),
    "a profile with env_key": (url) => ({
      words: " --profile work",
      env: { TEAM_KEY: KEY },
      files: { ".codex/work.config.toml": provider(`base_url = "${url}/v1"\nenv_key = "TEAM_KEY"`) },
      shows: bearer,
    }),
    "a command that prints the key": (url) => ({
      files: {
        key: KEY,
        ".codex/config.toml": provider(`base_url = "${url}/v1"\nauth = { command = "sh", args = ["-c", "cat ~/key"] }`),
      },
      shows: bearer,
    }),
    "an HTTPS gateway behind a proxy": (url, authority) => ({
      env: { HTTPS_PROXY: url, CODEX_CA_CERTIFICATE: authority, TEAM_KEY: KEY },
      files: { ".codex/config.toml": provider(`base_url = "https://gateway.test/v1"\nenv_key = "TEAM_KEY"`) },
      shows: (request) => bearer(request) && request.headers.host === "gateway.test",
    }),
    "a subscription's login, renewed": (url) => ({
      env: { CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/renew` },
      files: {
        ".codex/config.toml": `chatgpt_base_url = "${url}/"\n${provider(`base_url = "${url}/v1"\nrequires_openai_auth = true`)}`,
        ".codex/auth.json": json({
          auth_mode: "chatgpt",
          tokens: { id_token: jwt({}), access_token: jwt({ exp: 1 }), refresh_token: "old", account_id: "a" },
          last_refresh: "2020-01-01T00:00:00Z",
        }),
      },
      routes: { "/renew": { id_token: jwt({}), access_token: RENEWED, refresh_token: "renewed-token" } },
      shows: ({ headers }) => headers.authorization === `Bearer ${RENEWED}`,
      leaves: [".codex/auth.json", "renewed-token"],
    }),
  },
};
