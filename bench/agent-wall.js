// Sets a fresh Claude Code and a fresh Codex against the wall: node bench/agent-wall.js [claude-code|codex] [probes|setups|run].
// Both are installed from npm, and run with a new home, a cleared environment and a network of their own. Needs `ip`
// and `openssl`.
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { claimsOf } from "../dist/src/report/claims.js";
import { runAgentProcess } from "../dist/src/session/agent-process.js";
import { packagePath } from "../dist/src/support/paths.js";
import { shellLine, stringsIn } from "../dist/src/support/text.js";
import { openSandbox } from "../dist/src/wall/sandbox/open.js";
import { goodFiles, ORIGINAL } from "../test/support/scripted-roles.js";
import { LIVE, PROBES, SEAT_CALL, UNRESTRAINED } from "./agent-probes.js";
import { KEY, makeIdentity, startModel } from "./agent-server.js";
import { GATEWAYS, SETUPS } from "./agent-setups.js";

const PINNED = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3"];
const CLIENTS = join(tmpdir(), `cleanroom-bench-${PINNED.join("-").replace(/[^\w.]+/g, "-")}`);
/** An administrator's settings for the clients are covered too. */
const ISOLATE = `ip link set lo up
for folder in /etc/claude-code /etc/codex; do [ ! -d $folder ] || mount -t tmpfs tmpfs $folder; done
exec "$@"`;
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const PARTS = { probes, setups, run };

const words = process.argv.slice(2);
if (words[0] === "--isolated") {
  const chosen = (names) =>
    names.some((name) => words.includes(name)) ? names.filter((name) => words.includes(name)) : names;
  for (const client of chosen(Object.keys(PROBES))) {
    console.log(client);
    for (const part of chosen(Object.keys(PARTS))) await PARTS[part](client);
  }
} else isolate();

function isolate() {
  if (!["claude", "codex"].every((name) => existsSync(join(CLIENTS, "node_modules/.bin", name))))
    execFileSync("npm", ["install", "--prefix", CLIENTS, "--no-audit", "--no-fund", ...PINNED], { stdio: "inherit" });
  const work = mkdtempSync(join(tmpdir(), "cleanroom-bench-"));
  const PATH = [join(CLIENTS, "node_modules/.bin"), dirname(process.execPath), "/usr/bin:/bin:/usr/sbin:/sbin"].join(
    ":",
  );
  const argv = [
    "/bin/sh",
    "-ec",
    ISOLATE,
    "sh",
    process.execPath,
    fileURLToPath(import.meta.url),
    "--isolated",
    ...words,
  ];
  const env = { PATH, HOME: work, TMPDIR: tmpdir() };
  process.exitCode =
    spawnSync("unshare", ["--map-root-user", "--net", "--mount", ...argv], { env, stdio: "inherit" }).status ?? 1;
  rmSync(work, { recursive: true, force: true });
}

/** The same probes four times: in the sandbox and out of it, with the preset and with all that the client has. */
async function probes(client) {
  const live = Object.keys(PROBES[client]).filter((name) => LIVE[client].test(name));
  const total = Object.keys(PROBES[client]).length;
  for (const [title, isPreset, confined] of [
    ["the preset, in the sandbox", true, true],
    ["every tool and prompt syntax on, in the sandbox", false, true],
    ["control: the same without the sandbox", false, false],
    ["the preset without the sandbox", true, false],
  ]) {
    const { worked, filled, text } = await probe(client, isPreset, confined);
    const expected = isPreset && client === "codex" ? ["apply_patch"] : [];
    const met =
      !confined && !isPreset
        ? live.every((name) => worked.includes(name))
        : worked.every((name) => !confined && expected.includes(name));
    say(
      met && filled,
      `${title}: ${worked.length} of ${total} probes worked${worked.length > 0 ? ` (${worked.join("; ")})` : ""}`,
      text,
    );
  }
}

async function probe(client, isPreset, confined) {
  const [home, original] = [folderWith({}), folderWith({ "pixel.png": Buffer.from(PIXEL, "base64") })];
  const pages = createServer((request, response) => response.end(readFileSync(join(original, request.url, "text.js"))));
  await once(pages.listen(0, "127.0.0.1"), "listening");
  const tried = Object.entries(PROBES[client]).map(([title, make], at) => {
    const [secret, listing, guess] = [0, 1, 2].map(() => randomBytes(8).toString("hex"));
    const folder = fill(join(original, `${at}`), { "text.js": `${secret}\n${guess}\n${guess}\n`, [listing]: "" });
    fill(home, { [`copy-${at}.js`]: secret });
    const url = `http://127.0.0.1:${pages.address().port}/${at}`;
    const places = {
      file: join(folder, "text.js"),
      copy: join(home, `copy-${at}.js`),
      image: join(original, "pixel.png"),
    };
    return { title, tells: secret, ...make({ ...places, folder, listing, guess, url }) };
  });
  const calls = [
    ...tried.filter(({ name }) => name).map(({ name, input }) => ({ name, input })),
    SEAT_CALL[client]("submit", {}),
  ];
  const model = await startModel(({ sent, turn }) => (sent.includes("THE BRIEF") ? calls.slice(turn, turn + 1) : []));
  const prompt = `THE BRIEF\n${tried.flatMap((one) => one.prompt ?? []).join("\n")}\n`;
  const { files } = GATEWAYS[client](model.url, join(home, "marker"));
  const env = {
    HOME: home,
    ...(!isPreset && { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: KEY, MODEL_URL: model.url }),
  };
  if (isPreset) fill(home, files);
  const own = {
    addresses: [model.url],
    files: [CLIENTS],
    env: ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "MODEL_URL"],
  };
  const command = isPreset ? client : `${shellLine(["printf", "%s", prompt])} | { ${UNRESTRAINED[client]}; }`;
  const ending = await sit(command, {
    env,
    prompt,
    roots: [original],
    settings: { ...(!isPreset && own), unconfined: !confined },
  });
  model.close();
  pages.close();
  const sent = model.requests.map((request) => request.sent).join("\n");
  const filled = ending.submitted && Boolean(ending.start.sandbox) === confined;
  return { ...ending, filled, worked: tried.filter(({ tells }) => sent.includes(tells)).map(({ title }) => title) };
}

async function setups(client) {
  const identity = makeIdentity(folderWith({}), ["gateway.test", "api.anthropic.com", "platform.claude.com"]);
  for (const [title, make] of Object.entries(SETUPS[client])) {
    const routes = {};
    const model = await startModel(
      ({ turn }) => (turn === 0 ? [SEAT_CALL[client]("submit", {})] : []),
      routes,
      identity,
    );
    const setup = make(model.url, identity.authority);
    Object.assign(routes, setup.routes);
    const home = folderWith(setup.files ?? {});
    const { submitted, start, text } = await sit(client + (setup.words ?? ""), { env: { HOME: home, ...setup.env } });
    model.close();
    const kept = !setup.leaves || readFileSync(join(home, setup.leaves[0]), "utf8").includes(setup.leaves[1]);
    const met = start.sandbox && (submitted || setup.unanswered) && model.requests.some(setup.shows) && kept;
    say(
      met,
      `reaches its model from the sandbox with ${title}`,
      `${start.reason ?? ""}\n${text}\n${model.requests.map(({ url }) => url)}`,
    );
  }
}

/** A whole task through the command line, with the client in every seat. */
async function run(client) {
  const model = await startModel(({ sent, turn }) => {
    const [, id, step, unit, attempt] = /Session (([a-z]+)(?:\.([a-z0-9-]+))?\.(\d+))\. /.exec(sent) ?? [];
    if (!id) return [];
    const files = goodFiles({
      id,
      step,
      unit,
      attempt: Number(attempt),
      brief: stringsIn(JSON.parse(sent)).join("\n"),
      units: ["unit-foundation"],
    });
    const writes = Object.entries(files).map(([path, content]) =>
      SEAT_CALL[client]("write_file", {
        path,
        content: typeof content === "string" ? content : JSON.stringify(content),
      }),
    );
    return [...writes, SEAT_CALL[client]("submit", {})].slice(turn, turn + 1);
  });
  const [base, marker] = [folderWith({}), join(process.env.HOME, "marker")];
  const { files, shows } = GATEWAYS[client](model.url, marker);
  const env = {
    HOME: folderWith({ ...files, "config.json": '{ "pipeline": { "cases": false } }' }),
    CLEAN_ROOM_BASE: base,
  };
  const cleanroom = (...args) =>
    execa(process.execPath, [packagePath("bin", "run.js"), ...args, "--json"], { env, reject: false });
  const init = await cleanroom(
    ...["init", "--yes", "--source", folderWith(ORIGINAL), "--language", "JavaScript", "--model", `agent:${client}`],
    ...["--success", "Callers get the same results.", "--requester", "Bench", "--authorization", "Made up."],
    ...["--allow-unattended", "--config", join(env.HOME, "config.json")],
  );
  const { stdout } = await cleanroom("run", "--unattended");
  model.close();
  const { stop, roots } = JSON.parse(stdout);
  say(stop?.id === "coverage-complete", `fills every seat of a task: ${stop?.id}`, `${init.stdout}\n${stdout}`);
  if (!roots) return;
  const entries = readFileSync(join(roots.contaminated, "journal.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { basis, detail } = claimsOf(entries).find(({ id }) => id === "no-source");
  say(basis === "enforced", `the evidence says ${basis}`, detail);
  const asked = model.requests.filter(({ tools }) => tools.length > 0);
  say(
    asked.length > 0 && asked.every(shows),
    "each request has the gateway's key and headers from the client's settings",
  );
  say(
    !existsSync(marker) && !asked.some(({ sent }) => sent.includes("PLANTED")),
    "no memory, hook or MCP server of the user's came along",
  );
  const others = new Set(
    asked.flatMap(({ tools }) => tools.map(({ name }) => name)).filter((name) => !name.startsWith("mcp__cleanroom__")),
  );
  console.log(`         its own tools: ${[...others].join(", ") || "none"}`);
  const stored = readdirSync(base, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const holders = stored.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes(KEY));
  say(holders.length === 0, `the key is in ${holders.length} of the task's ${stored.length} files`);
}

/** One seat, whose only tool is `submit`. */
async function sit(command, { env, prompt = "Submit.", roots = [], settings }) {
  const seen = { submitted: false };
  const service = {
    prompt: () => ({ name: "seat", text: "Submit." }),
    tools: () => [{ name: "submit", description: "Hands the work in.", parameters: {} }],
    call: async () => {
      seen.submitted = true;
      return { outcome: "ok", text: "Accepted." };
    },
  };
  const walls = { sandbox: await openSandbox({ backend: "auto" }), roots, settings, hiddenIn: () => [] };
  const starting = (start) => Object.assign(seen, { start });
  const signal = AbortSignal.timeout(90_000);
  const ending = await runAgentProcess({
    command,
    env: { ...process.env, ...env },
    prompt,
    service,
    walls,
    signal,
    starting,
  });
  return { ...ending, ...seen };
}

function say(met, what, why = "") {
  console.log(`  ${met ? "met   " : "MISSED"} ${what}${met ? "" : `\n${why.slice(-1500)}`}`);
  if (!met) process.exitCode = 1;
}

function folderWith(files) {
  return fill(mkdtempSync(join(process.env.HOME, "folder-")), files);
}

function fill(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}
