import { expect, test } from "vitest";
import { chooseModels, hasKey } from "../src/admin/init/models.js";
import { useSettings } from "./models/reached.js";
import { skipBackoffs } from "./support/loopback-clock.js";

skipBackoffs();

const model = "compatible:m";

test("a base URL is stored with its api-version", () => {
  const baseUrl = "http://127.0.0.1:9/v1?api-version=2024-10-21";
  expect(chooseModels({ model, baseUrl }).base_url).toBe(baseUrl);
});

test("any other parameter is refused, with a place for it that reaches no file", () => {
  const failure = { message: expect.not.stringContaining("secret"), remedy: expect.stringContaining("_QUERY") };
  const baseUrl = "http://127.0.0.1:9/v1?api-version=1&code=secret";
  expect(() => chooseModels({ model, baseUrl })).toThrow(expect.objectContaining(failure));
});

test("a gateway's bearer token counts as a key", () => {
  useSettings({ ANTHROPIC_API_KEY: "", OPENAI_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "token" });
  expect(hasKey()).toBe(true);
});
