import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRecording } from "../src/runner/recording.js";
import { REFS } from "../src/task/layout.js";
import { NOTES_FILES, post } from "./support/notes-service.js";
import { COUNTING, call, handIn, scriptedTask, tries } from "./support/scripted.js";

const REBUILT = `import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const all = new Map();
async function route({ method, url }, body) {
  const parts = new URL(url, "http://localhost").pathname.split("/");
  if (parts[1] === "double") return { json: { twice: parts[2] * 2 } };
  if (parts[1] !== "notes") return { code: 404, json: null };
  if (method === "GET") return { json: parts[2] ? all.get(parts[2]) : [...all.values()] };
  const id = randomUUID();
  all.set(id, { made: new Date().toISOString(), id, ...(await body()) });
  return { code: 201, json: all.get(id), at: id };
}
export const server = createServer(async (req, res) => {
  const reply = await route(req, () => json(req));
  res.statusCode = reply.code ?? 200;
  res.setHeader("content-type", "application/json");
  if (reply.at) res.setHeader("location", \`http://\${req.headers.host}/notes/\${reply.at}\`);
  res.end(JSON.stringify(reply.json));
});
if (process.argv[2]) server.listen(process.argv[2]);
`;

const NOTE = { text: "fig", id: "<uuid-7>", made: "<time>" };
const CASES = [
  ...[3, 14, 25, 36, 47, 58, 69, 70, 81, 92].map((number) => ({
    requests: [{ path: `/double/${number}` }],
    responses: [{ status: 200, json: { twice: 2 * number } }],
  })),
  { requests: [{ path: "/nowhere" }], responses: [{ status: 404 }] },
  {
    requests: [post("fig"), { path: "/notes/{{0.json.id}}" }, { path: "/notes" }],
    responses: [
      { status: 201, headers: { Location: "http://service.test/notes/<uuid-7>" } },
      { status: 200, json: NOTE },
      { status: 200, json: [NOTE] },
    ],
  },
];
const PROBES = ["/trace", "/self", "/crash", "/double/4"].map((path) => ({ requests: [{ path }] }));

test("a black-box service is probed, specified, rebuilt and scored", async () => {
  const room = await scriptedTask({
    workflow: 4,
    withCases: true,
    units: [COUNTING],
    original: NOTES_FILES,
    evidence: "black-box",
    originalCommand: "node ./server.cjs",
    service: {},
    config: { pipeline: { polish: false } },
    goal: { parity_policy: { fuzz_inputs: 20 } },
    script: {
      analyse(files) {
        const spec = files["out/spec-draft.json"];
        const names = ["GET /double/:number", "twice"];
        spec.summary = spec.observable_behaviors[0].claim = "It doubles numbers, and keeps notes.";
        spec.public_surface = names.map((name) => ({ ...spec.public_surface[0], name }));
        const coverage = ["c1", ...names.map((name) => `public_surface:spec-counting:function:${name}`)];
        Object.assign(spec.test_scenarios[0], { scenario: "Ask it.", coverage });
        const seen = { evidence_type: "runtime-observation", evidence_location_ref: "GET /double/4" };
        Object.assign(files["out/analysis.json"].evidence[0], seen);
        return [[call("probe", { inputs: PROBES })], handIn(files)];
      },
      cases(files) {
        files["out/cases.json"].cases = CASES.map((entry) => ({ ...entry, covers: ["twice"] }));
        return tries((copy) => copy["out/cases.json"].cases.at(-1).responses[2].json.pop())(files);
      },
      plan(files) {
        files["out/skeleton-draft.json"].entry = { command: ["node", "./src/counting.js", "{port}"] };
      },
      implement(files) {
        const check = "code/checks/counting.js";
        files[check] = files[check].replace(/const good = .*/, "const good = !built.server.listening;");
        files["code/package.json"] = { name: "notes", type: "module" };
        const first = { ...files, "code/src/counting.js": REBUILT.replace("* 2", "* 3") };
        files["code/src/counting.js"] = REBUILT;
        return [[...handIn(first).slice(0, -1), call("run_check", { id: "visible-cases" })], handIn(files)];
      },
    },
  });
  expect(await room.run()).toMatchObject({ id: "coverage-complete" });

  const probed = room.results(`analyse.${COUNTING}.1`, "probe")[0].text.split("\n");
  expect(probed.map((line) => Object.keys(JSON.parse(line.slice(3)).responses?.[0] ?? {}).at(-1))).toEqual([
    "withheld",
    "withheld",
    undefined,
    "json",
  ]);
  expect(probed[2]).toContain("the service exited with 3");
  expect(room.read(REFS.publicNames).names).toContainEqual(
    expect.objectContaining({ name: "twice", basis: "observed" }),
  );
  expect(room.results(`cases.${COUNTING}.1`, "submit")[0].text).toContain("See response 2, counted from 0.");
  expect(room.brief(`plan.${COUNTING}.1`)).toContain("a UUID as <uuid-1>");
  expect(room.results(`implement.${COUNTING}.1`, "run_check")[0].text).toMatch(/differs: +response 0: json.twice is/);
  const { visible, sealed, fuzz, holdout } = room.read(REFS.parity);
  for (const { passed, total } of [visible, sealed, fuzz, holdout.written, holdout.mutated])
    expect([passed, total > 0]).toEqual([total, true]);

  const { folder } = await exportRecording(room.task, join(room.home, "recording"));
  const { service } = JSON.parse(readFileSync(join(folder, "recording.json"), "utf8")).original;
  expect(Object.keys(service)).toEqual(["headers", "masks"]);
});
