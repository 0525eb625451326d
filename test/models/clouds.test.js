import { createHash, createHmac } from "node:crypto";
import { join } from "node:path";
import { inspect } from "node:util";
import { expect, test } from "vitest";
import { diagnose } from "../../src/admin/doctor/doctor.js";
import { addressOf } from "../../src/models/providers.js";
import { tempFolder } from "../support/files.js";
import { BEDROCK_STREAM, bedrockFrame, serve, settingsFor, startProxy } from "../support/gateway.js";
import { skipBackoffs } from "../support/loopback-clock.js";
import { scriptedTask } from "../support/scripted.js";
import { askAt, firstWait, okGateway, useSettings } from "./reached.js";
import { events, result, seated, user } from "./seated.js";

skipBackoffs();

const NO_AWS_KEYS = { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "", AWS_SESSION_TOKEN: "" };
const NO_CREDENTIALS = { ...NO_AWS_KEYS, CLOUDSDK_AUTH_ACCESS_TOKEN: "" };

const answering = (status, body, type = "application/json") =>
  serve((_, response) => response.writeHead(status, { "content-type": type }).end(body));

test.each([
  ["bedrock", { AWS_DEFAULT_REGION: "eu-west-1" }, "https://bedrock-runtime.eu-west-1.amazonaws.com/"],
  ["vertex", { CLOUD_ML_REGION: "global" }, "https://aiplatform.googleapis.com/v1"],
  ["vertex", { CLOUD_ML_REGION: "eu" }, "https://aiplatform.eu.rep.googleapis.com/v1"],
  ["vertex", { GOOGLE_CLOUD_LOCATION: "us-east5" }, "https://us-east5-aiplatform.googleapis.com/v1"],
])("%s with %j is at %s", (kind, env, url) => {
  expect(addressOf(kind, { name: kind, env }).href).toBe(url);
});

test.each([
  ["/", "", "/openai/v1/responses"],
  ["/team/openai/v1/", "", "/team/openai/v1/responses"],
  ["", "2025-04-01-preview", "/openai/responses?api-version=2025-04-01-preview"],
  [
    "/openai/responses?api-version=2025-04-01-preview",
    "2024-10-21",
    "/openai/responses?api-version=2025-04-01-preview",
  ],
  ["?api-version=2024-10-21", "", "/openai/deployments/m/chat/completions?api-version=2024-10-21"],
  [
    "/openai/deployments/x/chat/completions",
    "2024-10-21",
    "/openai/deployments/m/chat/completions?api-version=2024-10-21",
  ],
])("the Azure endpoint %j with version %j is asked at %s", async (path, OPENAI_API_VERSION, url) => {
  const { origin, seen } = await okGateway();
  await askAt("azure", origin + path, { env: { OPENAI_API_VERSION } });
  expect(seen).toMatchObject([{ url, headers: { "api-key": "secret-azure-key" } }]);
});

test("reasoning that came only as an id is not sent back", async () => {
  const call = { type: "function_call", id: "fc_1", call_id: "call_1", name: "read", arguments: "{}" };
  const response = { status: "completed", output: [{ type: "reasoning", id: "rs_1", summary: [] }, call] };
  const { ask, server } = await seated("openai", [events({ type: "response.completed", response }), { text: "Ok." }]);
  const { message } = await ask();
  await ask([user("Begin."), message, result(message.calls[0], "Read.")]);
  expect(JSON.stringify(server.requests[1].body.input).match(/(rs|fc|call)_1/g)).toEqual(["call_1", "call_1"]);
});

/** Signature Version 4 of a request as it arrived, with a query that is already in canonical form. */
function signatureOf({ method, url, headers, body }, secret) {
  const [, scope, names] = /Credential=\w+\/([^,]+), SignedHeaders=([^,]+)/.exec(headers.authorization);
  const hash = (text) => createHash("sha256").update(text).digest("hex");
  const hmac = (key, text) => createHmac("sha256", key).update(text).digest();
  const [path, query] = url.split("?");
  const signed = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [
    method,
    path.split("/").map(encodeURIComponent).join("/"),
    query,
    signed.join(""),
    names,
    hash(body),
  ];
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash(canonical.join("\n"))].join("\n");
  return hmac(scope.split("/").reduce(hmac, `AWS4${secret}`), text).toString("hex");
}

test("Bedrock's signature holds for what arrives, and an older model gets its version of the API", async () => {
  const { origin, seen } = await okGateway();
  await askAt("bedrock", `${origin}?a=1`, { id: "eu.anthropic.claude-haiku-4-5-20251001-v1:0" });
  const [request] = seen;
  expect(request.url).toBe("/model/eu.anthropic.claude-haiku-4-5-20251001-v1:0/invoke-with-response-stream?a=1");
  expect(request.headers.authorization).toContain("/eu-west-1/bedrock/aws4_request");
  expect(request.headers.authorization).toContain(`Signature=${signatureOf(request, "secret-bedrock-key")}`);
  expect(JSON.parse(request.body).anthropic_version).toBe("bedrock-2023-05-31");
});

test.each([
  ["throttlingException", "Too many tokens.", { reason: expect.stringContaining("Too many tokens.") }],
  ["validationException", "No such field.", { fault: "request" }],
  ["validationException", "Input is too long for requested model.", { ending: "context-full" }],
])("Bedrock's %s (%s) inside a stream gives %j", async (type, message, outcome) => {
  const frame = bedrockFrame({ ":message-type": "exception", ":exception-type": type }, { message });
  const { origin } = await answering(200, frame, BEDROCK_STREAM);
  expect(await firstWait("bedrock", origin)).toMatchObject(outcome);
});

test.each([
  ["cut short", (frame) => frame.subarray(0, -3)],
  ["damaged", (frame) => frame.fill(0, 30, 34)],
])("a Bedrock frame that is %s is tried again", async (_, spoil) => {
  const frame = bedrockFrame({ ":message-type": "event", ":event-type": "chunk" }, {});
  const { origin } = await answering(200, spoil(frame), BEDROCK_STREAM);
  expect(await firstWait("bedrock", origin)).toMatchObject({ attempt: 1 });
});

/** Settings with which each cloud trades a token in a file for credentials, at `origin`. */
function federated(origin) {
  const token = join(tempFolder({ token: "secret-identity" }), "token");
  const account = {
    type: "external_account",
    audience: "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/p/providers/p",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${origin}/token`,
    credential_source: { file: token },
  };
  return {
    ...NO_CREDENTIALS,
    AWS_WEB_IDENTITY_TOKEN_FILE: token,
    AWS_ROLE_ARN: "arn:aws:iam::123456789012:role/r",
    AWS_ENDPOINT_URL_STS: origin,
    GOOGLE_APPLICATION_CREDENTIALS: join(tempFolder({ account: JSON.stringify(account) }), "account"),
  };
}

const ROLE = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
  <AccessKeyId>ASIADUMMY</AccessKeyId><SecretAccessKey>secret-role-key</SecretAccessKey>
  <SessionToken>secret-issued</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
  </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

test.each([
  ["bedrock", ROLE, "text/xml"],
  ["vertex", JSON.stringify({ access_token: "secret-issued", expires_in: 3600 }), "application/json"],
])("%s signs in through the proxy, and hides what it was issued", async (kind, issued, type) => {
  const [issuer, proxy] = [await answering(200, issued, type), await startProxy("me:pw")];
  const model = await serve(({ headers }, response) =>
    response.writeHead(400).end(`Got ${headers["x-amz-security-token"] ?? headers.authorization}`),
  );
  const env = { ...federated(issuer.origin), HTTP_PROXY: `http://me:pw@${proxy.host}`, NO_PROXY: model.host };
  const error = await firstWait(kind, model.origin, { env });
  expect(error.message).toMatch(/Got (Bearer )?\[key\]/);
  expect(JSON.stringify(model.seen[0].headers)).toContain("secret-issued");
  expect([issuer.seen.length, proxy.seen.length + proxy.tunnels.length]).toEqual([1, 1]);
});

test.each(["bedrock", "vertex"])("%s waits when signing in is down, and stops when it is refused", async (kind) => {
  const { origin, seen } = await okGateway();
  const down = await firstWait(kind, origin, { env: federated("http://127.0.0.1:9") });
  expect(down.reason).toMatch(/signing in.*ECONNREFUSED/);
  const refusing = await answering(
    400,
    JSON.stringify({ error: "invalid_grant", error_description: "secret-identity" }),
  );
  const refused = await firstWait(kind, origin, { env: federated(refusing.origin) });
  expect([refused.fault, inspect(refused).includes("secret-"), seen]).toEqual(["key", false, []]);
});

test.each(["bedrock", "vertex"])("the signal ends %s's wait to sign in", async (kind) => {
  const stop = new AbortController();
  const { origin } = await serve(() => stop.abort("over budget"));
  await expect(askAt(kind, origin, { env: federated(origin), signal: stop.signal })).rejects.toBe("over budget");
});

test.each([
  ["bedrock", 403, "aws sso login"],
  ["vertex", 401, "gcloud auth"],
])("%s says how to sign in when credentials are missing or stale", async (kind, status, remedy) => {
  const { origin, seen } = await answering(status, '{"message": "The security token is expired"}');
  const failure = { fault: "key", remedy: expect.stringContaining(remedy) };
  expect(await firstWait(kind, origin, { env: NO_CREDENTIALS })).toMatchObject(failure);
  expect(seen).toEqual([]);
  expect(await firstWait(kind, origin)).toMatchObject(failure);
});

test("doctor names what each cloud seat lacks, and shows no value", async () => {
  const domain_overrides = { contaminated: "bedrock:m" };
  const role_overrides = [{ role: "clean-architect", model: "vertex:m" }];
  const config = { model_preferences: { domain_overrides, role_overrides } };
  const { task } = await scriptedTask({ model: "azure:m", config });
  useSettings({ ...settingsFor("http://127.0.0.1:9"), ...NO_CREDENTIALS, AZURE_OPENAI_ENDPOINT: "" });
  const { models } = (await diagnose(task)).checks;
  const failed = models.filter(({ status }) => status === "failed").map(({ name, remedy }) => [name, remedy]);
  expect(Object.fromEntries(failed)).toEqual({
    "azure:m": expect.stringContaining("AZURE_OPENAI_ENDPOINT"),
    "bedrock:m": expect.stringContaining("AWS_PROFILE"),
    "vertex:m": expect.stringContaining("GOOGLE_APPLICATION_CREDENTIALS"),
  });
  expect(models).toContainEqual({ name: "AZURE_OPENAI_API_KEY", status: "ok", detail: "set" });
  expect(JSON.stringify(models)).not.toContain("secret-");
});
