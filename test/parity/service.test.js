import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ServiceRules, ServiceSettings } from "../../src/artifacts/service.js";
import { compareTrees } from "../../src/comparison/compare-trees.js";
import { mutants } from "../../src/parity/mutate.js";
import { differencesOf } from "../../src/parity/outcomes.js";
import { masked } from "../../src/parity/service/masks.js";
import { runServiceCases, serviceOf } from "../../src/parity/service/service.js";
import { shrink } from "../../src/parity/shrink.js";
import { tempFolder } from "../support/files.js";
import { NOTES_FILES, NOTES_SERVICE, post } from "../support/notes-service.js";

const [A, B] = ["a", "b"].map((digit) => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replaceAll("x", digit));
const hasPython = spawnSync("python3", ["--version"]).status === 0;
const one = (request) => ({ requests: [request] });

async function loopback(answer) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { seen, host: `127.0.0.1:${server.address().port}` };
}

test("masks hide ids and times, but no mix-up and nothing that the case sent", () => {
  const rules = ServiceRules.parse({ masks: { id_fields: ["key"], time_fields: ["at"], patterns: ["tok_\\w+"] } });
  const outcomeOf = (json, sent = {}, headers = {}) => masked([{ status: 200, headers, json }], one(sent), rules);
  const json = { key: 17, at: 5, on: "2020-01-02T03:04:05.678Z", ids: [A, B, A], token: "tok_x" };
  expect(outcomeOf(json, { path: `/${B}` }, { location: "/notes/17", etag: "1" }).responses).toEqual([
    {
      status: 200,
      headers: { location: "/notes/<number-1>" },
      json: { key: "<number-1>", at: "<time>", on: "<time>", ids: ["<uuid-2>", B, "<uuid-2>"], token: "<id-3>" },
    },
  ]);
  expect(differencesOf(outcomeOf({ a: A, b: B }), outcomeOf({ b: A, a: B }))).toEqual([]);
  expect(differencesOf(outcomeOf([A, B, A]), outcomeOf([A, B, B]))).toHaveLength(1);
  expect(differencesOf(outcomeOf([A, B]), outcomeOf([A, A]))).toHaveLength(1);

  const written = (json) => differencesOf({ responses: [{ json }] }, outcomeOf({ a: 1, b: [2] }));
  expect([written({ a: 1, b: { $any: true } }), written({ a: 1, $any: true })]).toEqual([[], []]);
  expect(written({ a: "1" })).toEqual(['response 0: json.a is 1, not "1"', "response 0: json.b should not be there"]);
});

test("variants keep their references and few of them write, and shrinking renumbers references", async () => {
  const read = { path: "/notes/{{1.json.id}}?full=1" };
  const parent = { requests: [{ path: "/notes" }, post("plum"), read] };
  const made = mutants([parent, one({ path: "/double/12?page=3" })], { seed: "s", count: 20, mostScripts: 5 });
  const writing = made.filter(({ parent }) => parent === 0).map(({ input }) => input.requests[2].path.split("?")[0]);
  expect([made.length, writing]).toEqual([20, Array(5).fill("/notes/{{1.json.id}}")]);
  const [smallest] = await shrink([parent], async (inputs) => inputs.map((it) => JSON.stringify(it).includes("full")));
  expect(smallest.requests.map(({ path }) => path)).toEqual(["/notes", "/notes/{{0.json.id}}?full=1"]);
});

test("a running service is asked only within what the user allowed, and its credentials reach nobody", async () => {
  const other = await loopback((_, response) => response.end());
  const own = await loopback(({ url, headers }, response) => {
    if (url === "/api/away") return response.writeHead(302, { location: `http://${other.host}/api/` }).end();
    if (url === "/api/large") return response.end("x".repeat(500_000));
    const echo = { sent: headers.authorization, token: headers.authorization.slice(7), up: "../admin" };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(echo));
  });
  const ask = (inputs, more) => {
    const settings = { address: `http://${own.host}/api/`, credentials: { env: "NOTES_AUTH" }, ...more };
    return runServiceCases({ service: serviceOf(ServiceSettings.parse(settings)) }, inputs);
  };
  await expect(ask([one({ path: "/api" })])).rejects.toThrow("NOTES_AUTH is not set");
  vi.stubEnv("NOTES_AUTH", "Bearer made-up-for-this-test");
  onTestFinished(() => vi.unstubAllEnvs());

  const paths = ["/admin", "/apix", "/api/../admin", "/api/%252e%252e/admin", "/api/..;/admin", "/api/..\\admin"];
  const headers = ["Host", "X-Forwarded-Host", "X_Original_URL", "Authorization", "X-HTTP-Method-Override"];
  const refused = await ask([
    ...[...paths, `//${other.host}/api/`, `http://${other.host}/api/`, "/api?_method=DELETE"].map((path) =>
      one({ path }),
    ),
    ...headers.map((name) => one({ path: "/api", headers: { [name]: other.host } })),
    one({ method: "DELETE", path: "/api/1" }),
  ]);
  for (const { no_answer } of refused) expect(no_answer).toContain("request 0 was not sent");
  expect(refused.at(-1).no_answer).toContain("The user has not allowed");
  expect(own.seen).toEqual([]);

  const [echoed, followed, climbed, large] = await ask(
    [
      one({ method: "DELETE", path: "/api/1" }),
      { requests: [{ path: "/api/away" }, { path: "{{0.headers.location}}" }] },
      { requests: [{ path: "/api" }, { path: "/api/{{0.json.up}}" }] },
      one({ path: "/api/large" }),
    ],
    { allow_writes: true },
  );
  expect(echoed.responses[0].json).toMatchObject({ sent: "<credentials>", token: "<credentials>" });
  for (const { no_answer } of [followed, climbed]) expect(no_answer).toContain("request 1 was not sent");
  expect(large.no_answer).toContain("over 400 kB");
  expect([own.seen, other.seen]).toEqual([["DELETE /api/1", "GET /api/away", "GET /api", "GET /api/large"], []]);
});

test.skipIf(!hasPython)("a Python service finds the packages of its virtual environment", async () => {
  const side = tempFolder({
    ".venv/lib/python3/site-packages/front.py": "from http.server import HTTPServer, SimpleHTTPRequestHandler as Files",
    "app.py": 'import front, os\nfront.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), front.Files).serve_forever()',
    "a.json": "[1]",
  });
  const service = { settings: {}, command: "python3 ./app.py", codeCommand: "python3 ./app.py", flags: [] };
  const cases = [JSON.stringify(one({ path: "/a.json" }))];
  expect(await compareTrees({ source: side, code: side, cases, service })).toMatchObject({ verdict: "same", total: 1 });
});

test("parity starts each side afresh for a case that writes, and a crash fails its case alone", async () => {
  const source = tempFolder(NOTES_FILES);
  const faulty = NOTES_SERVICE.replace("2 * Number(wanted)", 'wanted === "7" ? process.exit(9) : 2 * wanted')
    .replace("Nothing here", "Not found")
    .replace("process.env.PORT", "process.argv[2]");
  const cases = [
    ...["/double/7", "/double/8", "/crash", "/nowhere"].map((path) => one({ path })),
    ...["fig", "yam"].map((text) => ({
      requests: [post(text), { path: "{{0.headers.location}}" }, { path: "/notes" }],
    })),
  ];
  const compare = (codeCommand, command = "node ./server.cjs") =>
    compareTrees({
      source,
      code: tempFolder({ ...NOTES_FILES, "server.cjs": faulty }),
      cases: cases.map((input) => JSON.stringify(input)),
      service: { settings: {}, command, codeCommand, flags: [] },
    });
  expect(await compare("node ./server.cjs {port}")).toMatchObject({
    verdict: "different",
    total: 5,
    matched: 4,
    reworded: 1,
    mismatches: [{ line: 1, candidate: { no_answer: expect.stringContaining("the service exited with 9") } }],
    dropped: [{ line: 3 }],
  });
  expect(readFileSync(join(source, "notes.json"), "utf8")).toBe("[]");
  await expect(compare("node ./server.cjs {port}", "node ./notes.json")).rejects.toThrow(
    "did not come up: it exited with 0",
  );
});
