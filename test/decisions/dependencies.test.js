import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { tempFolder } from "../support/files.js";
import { blocks, FOUNDATION, scriptedTask, sets, tries } from "../support/scripted.js";

afterEach(() => vi.unstubAllEnvs());

const needs = (name, license = "MIT") => sets("plan-draft", { dependencies: [{ name, license, reason: "Handy." }] });
const manifest = (fields) => (files) => {
  files["code/package.json"] = JSON.stringify({ type: "module", name: "wordtally", ...fields });
};
const refusals = (room, step) =>
  room.results(`${step}.${FOUNDATION}.1`, "submit").flatMap(({ text }) => text.match(/(?<=^- ).*/gm) ?? []);

function taskWith(script, request) {
  const goal = {
    dependency_policy: { allow_new_dependencies: true },
    license_policy: { dependency_license_blocklist: ["GPL"] },
    blocklist: ["rival"],
  };
  return scriptedTask({ script, goal, config: { pipeline: { polish: false, commit: false } }, ...request });
}

/** Points npm at a loopback registry with version 1.0.0 of each package. `files` go beside its package.json. */
async function serve(packages) {
  const server = createServer(({ url, headers }, response) => {
    const [, name, tarball] = url.split("/");
    if (!packages[name]) return response.writeHead(404).end("{}");
    const { files, ...fields } = packages[name];
    const json = { name, version: "1.0.0", license: "MIT", type: "module", main: "index.js", ...fields };
    const cwd = () =>
      tempFolder({ "package/package.json": JSON.stringify(json), "package/index.js": "export default 7;", ...files });
    if (tarball) return response.end(execFileSync("tar", ["cz", "package"], { cwd: cwd() }));
    const versions = { "1.0.0": { ...json, dist: { tarball: `http://${headers.host}/${name}/1.tgz` } } };
    response.end(JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  for (const name of Object.keys(process.env)) if (/^npm_config_|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", tempFolder());
  vi.stubEnv("npm_config_registry", `http://127.0.0.1:${server.address().port}`);
}

test("plans and manifests are held to the goal's policies", async () => {
  const room = await taskWith({
    plan: tries(needs("wordtally"), needs("rival"), needs("padder", "GPL-3.0-only"), needs("acme/padder"), (files) => {
      files["out/plan-draft.json"].verification_strategy[0].command = ["npx", "rival"];
    }),
    implement: tries(
      manifest({ dependencies: { padder: "1" } }),
      manifest({ devDependencies: { old: "npm:wordtally@1" } }),
      manifest({ license: "ISC", scripts: { test: "npx wordtally@1" } }),
      manifest({ dependencies: [] }),
    ),
  });
  expect((await room.run()).id).toBe("coverage-complete");
  expect([...refusals(room, "plan"), ...refusals(room, "implement")]).toMatchInlineSnapshot(`
    [
      "out/plan-draft.json $.dependencies[0]: This task may not use wordtally.",
      "out/plan-draft.json $.dependencies[0]: This task may not use rival.",
      "out/plan-draft.json $.dependencies[0]: The goal's licence lists do not allow "GPL-3.0-only".",
      "out/plan-draft.json $.dependencies[0]: Give the name and version that it has in the npm registry.",
      "out/plan-draft.json $.verification_strategy[0].command: This task may not use rival.",
      "code/package.json: No plan lists padder. Do without it, or report a plan-gap ticket.",
      "code/package.json: This task may not use wordtally.",
      "code/package.json: Its licence must be the goal's, MIT.",
      "code/package.json: This task may not use wordtally@1.",
      "code/package.json: Its dependencies cannot be read. ✖ Invalid input: expected record, received array",
    ]
  `);
});

test("what the destination already had stays", async () => {
  const had = { license: "ISC", dependencies: { rival: "1" } };
  const implementation = tempFolder({ "package.json": JSON.stringify(had) });
  const room = await taskWith({ implement: manifest(had) }, { implementation });
  expect((await room.run()).id).toBe("coverage-complete");
});

test("an approved package is installed without its scripts, and can be imported", async () => {
  const marker = join(tempFolder(), "ran");
  await serve({
    padder: { dependencies: { helper: "1" }, scripts: { postinstall: `touch ${marker}` } },
    helper: { files: { "package/fast.node": "" } },
  });
  const room = await taskWith({
    plan: needs("padder"),
    implement(files) {
      manifest({ dependencies: { padder: "1" } })(files);
      files["code/checks/foundation.js"] = `import "padder";\n${files["code/checks/foundation.js"]}`;
    },
  });
  expect((await room.run()).id).toBe("dependency-needed");
  await expect(room.approve()).rejects.toThrow("native code (node_modules/helper/fast.node)");
  await room.approve("I know this addon.");
  expect(await room.run()).toMatchObject({ id: "coverage-complete" });
  expect(room.events("dependencies.installed")).toMatchObject([{ packages: ["helper@1.0.0", "padder@1.0.0"] }]);
  expect(existsSync(marker)).toBe(false);
});

test("what arrives is checked, a refusal changes nothing, and a rejection is planned again", async () => {
  await serve({
    padder: { dependencies: { alias: "npm:wordtally@1", strict: "1" } },
    wordtally: {},
    strict: { license: "GPL-3.0-only" },
  });
  const room = await taskWith({ [`plan.${FOUNDATION}.1`]: needs("padder") });
  await room.run();
  const before = readdirSync(room.task.dir);
  await expect(room.approve()).rejects.toThrow(/wordtally@1.0.0 is blocked.*\n.*strict@1.0.0 has a licence/);
  expect(readdirSync(room.task.dir)).toEqual(before);

  await room.reject("Use the standard library.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.events("ticket.raised")).toMatchObject([{ kind: "plan-gap", raised_by: "person" }]);
  expect(room.brief(`plan.${FOUNDATION}.2`)).toContain("Use the standard library.");
  expect(room.sessions()).toContain(`sanitize.${FOUNDATION}.2`);
});

test("a reason that names the original's insides goes to the analyst alone", async () => {
  const room = await taskWith({ [`plan.${FOUNDATION}.1`]: needs("padder") });
  await room.run();
  await room.reject("splitIntoChunks needs no package.");
  expect((await room.run()).id).toBe("coverage-complete");
  expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain("splitIntoChunks");
  expect(room.sentToDenied()).not.toContain("splitIntoChunks");
});

test("a stack with no installer waits for the person's own install, and journals none", async () => {
  const room = await taskWith(
    {
      plan: (files) => {
        needs("unity")(files);
        files["out/plan-draft.json"].verification_strategy[0].command = ["./check"];
      },
      implement: blocks("unit-blocked"),
    },
    { language: "C" },
  );
  expect((await room.run()).message).toContain("Install this system-wide yourself");
  await room.approve();
  expect((await room.run()).id).toBe("unit-blocked");
  expect(room.events("dependencies.installed")).toEqual([]);
});
