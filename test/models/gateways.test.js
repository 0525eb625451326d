import { inspect } from "node:util";
import { describe, expect, test, vi } from "vitest";
import { proxyFor } from "../../src/models/proxy.js";
import { ALL_KINDS, hasOpenssl, newCertificate, serve, startProxy } from "../support/gateway.js";
import { skipBackoffs } from "../support/loopback-clock.js";
import { askAt, firstWait, okGateway } from "./reached.js";

skipBackoffs();

describe.each(ALL_KINDS)("%s", (kind) => {
  test("keeps the query on every request", async () => {
    const { origin, seen } = await okGateway();
    const [open, closed] = ["api-version=2024-10-21", "code=secret-a%2Fb&tag=1&tag=2"];
    const env = { CLEAN_ROOM_COMPATIBLE_QUERY: closed };
    await askAt(kind, `${origin}/v1?${open}&${closed}`, { baseUrl: `${origin}/v1?${open}`, env });
    expect(new Set(seen.map(({ url }) => url.replace(/^\/v1\/[^?]+/, "")))).toEqual(new Set([`?${open}&${closed}`]));
  });

  test("sends its own headers and credentials, and no other provider's", async () => {
    const { origin, seen } = await okGateway();
    await askAt(kind, origin, { env: { ANTHROPIC_AUTH_TOKEN: "secret-anthropic-token" } });
    for (const { headers } of seen) {
      expect(headers).toMatchObject({ "x-team": "red", "x-gateway-key": `secret-${kind}-header` });
      expect(JSON.stringify(headers).match(/secret-\w+/g)).toEqual([`secret-${kind}`, `secret-${kind}`]);
    }
  });

  test.each([400, 200])("hides the secrets that a server quotes in a %i", async (status) => {
    const { origin } = await serve(({ url, headers }, response) => {
      const message = `No: ${url} ${decodeURIComponent(url)} ${Object.values(headers).filter((value) => /secret/.test(value))}`;
      response.writeHead(status).end(JSON.stringify({ error: { type: "invalid_request_error", message } }));
    });
    const env = { CLEAN_ROOM_COMPATIBLE_QUERY: "code=secret-a%2Fb" };
    const error = await askAt(kind, `${origin}?code=secret-a%2Fb`, { baseUrl: origin, env }).catch((thrown) => thrown);
    expect(error.message).toContain("code=[key]");
    expect(inspect(error)).not.toContain("secret-");
  });

  test("goes through a proxy that wants a password", async () => {
    const [gateway, proxy] = [await okGateway(), await startProxy("me:p@ss")];
    await askAt(kind, gateway.origin, { env: { http_proxy: `http://me:p%40ss@${proxy.host}` } });
    expect(proxy.seen.map(({ url }) => url)).toEqual(gateway.seen.map(({ url }) => gateway.origin + url));
  });
});

test.each([
  ["anthropic", { ANTHROPIC_API_KEY: "", ANTHROPIC_AUTH_TOKEN: "token" }, "Bearer token"],
  ["anthropic", { ANTHROPIC_API_KEY: "" }, undefined],
  ["openai", { OPENAI_API_KEY: "" }, undefined],
  ["openai", { OPENAI_CUSTOM_HEADERS: "Authorization: Basic a:b" }, "Basic a:b"],
  ["azure", { AZURE_OPENAI_API_KEY: "", AZURE_OPENAI_AD_TOKEN: "token" }, "Bearer token"],
  ["bedrock", { AWS_BEARER_TOKEN_BEDROCK: "token" }, "Bearer token"],
  ["bedrock", { CLEAN_ROOM_BEDROCK_CUSTOM_HEADERS: "Authorization: Bearer token" }, "Bearer token"],
  ["vertex", { CLOUDSDK_AUTH_ACCESS_TOKEN: "", CLEAN_ROOM_VERTEX_CUSTOM_HEADERS: "Authorization: Own" }, "Own"],
])("%s with %j is authorized by %s", async (kind, env, authorization) => {
  const { origin, seen } = await okGateway();
  await askAt(kind, origin, { env });
  expect(seen.at(-1).headers.authorization).toBe(authorization);
});

test.each([
  ["openai", "OPENAI_CUSTOM_HEADERS", "Bearer secret-1"],
  ["openai", "OPENAI_CUSTOM_HEADERS", "X-Key: secret-\u20ac"],
  ["openai", "OPENAI_CUSTOM_HEADERS", "Content-Length: 1"],
  ["openai", "HTTP_PROXY", "socks5://me:secret-1@127.0.0.1:9"],
  ["openai", "HTTP_PROXY", "http://me:secret-100%@127.0.0.1:9"],
  ["openai", "CLEAN_ROOM_IDLE_SECONDS", "soon"],
  ["azure", "AZURE_OPENAI_ENDPOINT", ""],
  ["bedrock", "AWS_REGION", ""],
  ["bedrock", "AWS_REGION", "secret-1/"],
  ["vertex", "CLOUD_ML_REGION", ""],
  ["vertex", "ANTHROPIC_VERTEX_PROJECT_ID", ""],
])("%s refuses %s=%j before it sends, and does not quote it", async (kind, name, value) => {
  const { origin, seen } = await okGateway();
  const error = await askAt(kind, origin, { env: { [name]: value } }).catch((thrown) => thrown);
  expect(error.remedy).toContain(name);
  expect([inspect(error).includes("secret-"), seen]).toEqual([false, []]);
});

test.each([
  ["https://api.corp.test", {}, true],
  ["http://api.corp.test", {}, false],
  ["https://api.corp.test", { NO_PROXY: "*" }, false],
  ["https://api.corp.test", { no_proxy: "a.test, CORP.test" }, false],
  ["https://api.corp.test", { NO_PROXY: ".corp.test" }, false],
  ["https://api.corp.test", { NO_PROXY: "*.corp.test:443" }, false],
  ["https://api.corp.test", { NO_PROXY: "corp.test:8443,orp.test,,10.0.0.0/99" }, true],
  ["https://10.1.2.3", { NO_PROXY: "10.0.0.0/8" }, false],
  ["https://11.1.2.3", { NO_PROXY: "10.0.0.0/8,2.3" }, true],
  ["https://[fd00::1]", { NO_PROXY: "fd00::1" }, false],
  ["https://[fd00::1]:8", { NO_PROXY: "[fd00::1]:8" }, false],
  ["https://localhost:11434", {}, false],
  ["https://[::1]", {}, false],
])("whether %s with %j is reached through HTTPS_PROXY: %s", (url, env, proxied) => {
  const proxy = proxyFor(new URL(url), { HTTPS_PROXY: "proxy.test:3128", ...env });
  expect(proxy?.url.href).toBe(proxied ? "http://proxy.test:3128/" : undefined);
});

test.each(["http", "https"])("a proxy that refuses the password for %s is named at once", async (scheme) => {
  const proxy = await startProxy("me:right");
  const name = `${scheme.toUpperCase()}_PROXY`;
  const error = await firstWait("openai", `${scheme}://127.0.0.1:9`, { env: { [name]: `me:secret-1@${proxy.host}` } });
  expect(error).toMatchObject({ fault: "key", remedy: expect.stringContaining(name) });
  expect(inspect(error)).not.toContain("secret-");
});

test("a proxy that is down is named as the cause", async () => {
  const wait = await firstWait("openai", "http://127.0.0.1:9", { env: { HTTP_PROXY: "me:secret-1@127.0.0.1:9" } });
  expect(wait.reason).toMatch(/HTTP_PROXY.*ECONNREFUSED/);
});

test("the signal ends a request whose proxy never answers", async () => {
  const proxy = await serve(() => {});
  const stop = new AbortController();
  proxy.server.on("connect", (_, socket) => {
    socket.resume().on("end", () => socket.destroy());
    stop.abort("over budget");
  });
  const asked = askAt("openai", "https://127.0.0.1:9", { env: { HTTPS_PROXY: proxy.origin }, signal: stop.signal });
  await expect(asked).rejects.toBe("over budget");
  await vi.waitFor(() => expect(proxy.open()).toBe(0));
});

test("the signal ends a request inside the tunnel", async () => {
  const [silent, proxy] = [await serve(() => {}), await startProxy("me:pw")];
  const stop = new AbortController();
  silent.server.removeAllListeners("connection").on("connection", (socket) => {
    socket.once("data", () => stop.abort("over budget")).on("end", () => socket.destroy());
  });
  const env = { HTTPS_PROXY: `http://me:pw@${proxy.host}` };
  await expect(askAt("openai", `https://${silent.host}`, { env, signal: stop.signal })).rejects.toBe("over budget");
  await vi.waitFor(() => expect(proxy.open()).toBe(0));
});

test.skipIf(!hasOpenssl)("a server's certificate is checked inside the tunnel", async () => {
  const [gateway, proxy] = [await okGateway(newCertificate()), await startProxy("me:pw")];
  const outcome = await firstWait("openai", gateway.origin, { env: { HTTPS_PROXY: `http://me:pw@${proxy.host}` } });
  expect(outcome.reason ?? outcome.message).toMatch(/certificate.*NODE_EXTRA_CA_CERTS/);
  expect([gateway.seen, proxy.tunnels[0].url]).toEqual([[], gateway.host]);
});
