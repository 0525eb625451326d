import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const NOWHERE = join(tmpdir(), `cleanroom-test-${process.getuid()}`, "absent");
/** Not the user's, and one for all runs, so that a toolchain is warmed up once. */
const CACHE = fileURLToPath(new URL("../../node_modules/.cache", import.meta.url));

// Tests that install packages still need this machine's proxy, so it moves to the installers' own settings.
for (const [name, settings] of Object.entries({
  https_proxy: ["npm_config_https_proxy", "PIP_PROXY", "CARGO_HTTP_PROXY"],
  http_proxy: ["npm_config_proxy"],
  no_proxy: ["npm_config_noproxy"],
})) {
  const value = process.env[name] || process.env[name.toUpperCase()];
  if (value) for (const setting of settings) process.env[setting] ??= value;
}

// No test may reach a real model service, or use the keys and tasks of whoever runs it.
const AMBIENT =
  /^(ANTHROPIC_|OPENAI_|CLEAN_?ROOM_|AWS_|AZURE_|GOOGLE_|GCLOUD_|GCE_|CLOUDSDK_|CLOUD_ML_|CLAUDE_|CODEX_|(HTTPS?|ALL|NO)_PROXY$)/i;
for (const name of Object.keys(process.env)) {
  if (AMBIENT.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  CLEAN_ROOM_SIGNING_KEY: join(tmpdir(), `cleanroom-test-${process.getuid()}`, `key-${process.env.VITEST_POOL_ID}.pem`),
  CLEAN_ROOM_CACHE: CACHE,
  XDG_CACHE_HOME: CACHE,
  GOCACHE: join(CACHE, "go-build"),
  npm_config_cache: join(CACHE, "npm"),
  ANTHROPIC_API_KEY: "dummy-anthropic-key",
  ANTHROPIC_BASE_URL: "http://127.0.0.1:9",
  OPENAI_API_KEY: "dummy-openai-key",
  OPENAI_BASE_URL: "http://127.0.0.1:9/v1",
  // An agent's preset reads its client's settings and login.
  CLAUDE_CONFIG_DIR: NOWHERE,
  CODEX_HOME: NOWHERE,
  CLEANROOM_AGENT_ETC: NOWHERE,
  // Left alone, the cloud SDKs read the home folder and ask the machine's metadata service.
  AWS_CONFIG_FILE: NOWHERE,
  AWS_SHARED_CREDENTIALS_FILE: NOWHERE,
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_EC2_METADATA_SERVICE_ENDPOINT: "http://127.0.0.1:9",
  AWS_ENDPOINT_URL: "http://127.0.0.1:9",
  GOOGLE_APPLICATION_CREDENTIALS: NOWHERE,
  CLOUDSDK_CONFIG: NOWHERE,
  METADATA_SERVER_DETECTION: "none",
  GCE_METADATA_HOST: "127.0.0.1:9",
});
