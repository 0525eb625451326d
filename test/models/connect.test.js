import { afterEach, expect, test, vi } from "vitest";
import { connect } from "../../src/models/connect.js";
import { DEFAULT_MODELS, parseSeat } from "../../src/models/seat.js";
import { skipBackoffs } from "../support/loopback-clock.js";
import { KINDS, seated } from "./seated.js";

skipBackoffs();

afterEach(() => vi.unstubAllEnvs());

test.each([
  [DEFAULT_MODELS.anthropic, { kind: "anthropic", id: "claude-opus-5-5" }],
  ["compatible:qwen3:8b", { kind: "compatible", id: "qwen3:8b" }],
  ["external", { kind: "external" }],
  ["replay:my runs/a", { kind: "replay", folder: "my runs/a" }],
])("reads the seat %s", (name, seat) => {
  expect(parseSeat(name)).toEqual(seat);
});

test.each(["", "gpt", "openai:", "openai: m", "openai:m\n", "google:m", "external:x", "replay:"])(
  "refuses the seat %j",
  (name) => {
    expect(() => parseSeat(name)).toThrow(expect.objectContaining({ remedy: expect.stringContaining("openai:<id>") }));
  },
);

test.each([
  ["anthropic", {}, "ANTHROPIC_API_KEY"],
  ["openai", { ANTHROPIC_API_KEY: "other", OPENAI_API_KEY: " " }, "OPENAI_API_KEY"],
  ["openai", { OPENAI_API_KEY: "two\nlines" }, "OPENAI_API_KEY"],
])("%s with %j names the variable to set", async (kind, env, variable) => {
  const failure = { fault: "key", message: expect.stringContaining(variable) };
  await expect(connect({ kind, id: "m" }, { env })).rejects.toMatchObject(failure);
});

test.each([undefined, "localhost:11434", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1/v1?key=secret"])(
  "refuses the base URL %s without quoting it",
  async (baseUrl) => {
    const error = await connect({ kind: "compatible", id: "m" }, { env: {}, baseUrl }).catch((thrown) => thrown);
    expect(error.code).toBe("BAD_BASE_URL");
    expect(error.message + error.remedy).not.toContain("secret");
  },
);

test.each(KINDS)("%s sends its own key and nothing from the process's environment", async (kind) => {
  for (const name of ["API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "PROFILE", "CUSTOM_HEADERS"]) {
    const value = name === "CUSTOM_HEADERS" ? "x-extra: ambient\nauthorization: ambient" : "ambient";
    for (const vendor of ["ANTHROPIC", "OPENAI"]) vi.stubEnv(`${vendor}_${name}`, value);
  }
  const { server, ask } = await seated(kind, [{ text: "Ok." }]);
  await ask();
  expect(JSON.stringify(server.requests[0].headers).match(/ambient|loopback-\w+-key/g)).toEqual([
    `loopback-${kind}-key`,
  ]);
});

test("a compatible server with no key of its own is sent none", async () => {
  const { server, ask } = await seated("compatible", [{ text: "Ok." }], { env: { CLEAN_ROOM_COMPATIBLE_API_KEY: "" } });
  await ask();
  expect(server.requests[0].headers.authorization).toBeUndefined();
});

test.each(KINDS)("%s reports a wrong key", async (kind) => {
  const env = { ANTHROPIC_API_KEY: "wrong", OPENAI_API_KEY: "wrong", CLEAN_ROOM_COMPATIBLE_API_KEY: "wrong" };
  const { ask } = await seated(kind, [{}], { env });
  await expect(ask()).rejects.toMatchObject({ fault: "key", remedy: expect.stringContaining("_API_KEY") });
});
