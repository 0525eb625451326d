import { tmpdir } from "node:os";
import { join } from "node:path";

// No test may reach a real model service, or use the keys and tasks of whoever runs it.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|OPENAI_|CLEAN_?ROOM_)/.test(name)) delete process.env[name];
}
Object.assign(process.env, {
  CLEAN_ROOM_SIGNING_KEY: join(tmpdir(), `cleanroom-test-${process.getuid()}`, `key-${process.env.VITEST_POOL_ID}.pem`),
  ANTHROPIC_API_KEY: "dummy-anthropic-key",
  ANTHROPIC_BASE_URL: "http://127.0.0.1:9",
  OPENAI_API_KEY: "dummy-openai-key",
  OPENAI_BASE_URL: "http://127.0.0.1:9/v1",
});
