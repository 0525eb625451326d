import { appendFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { specRef } from "../../src/task/layout.js";
import { openDashboard } from "../../src/ui/dashboard/server.js";
import { BROWSER, launchBrowser } from "../support/browser.js";
import { BIN, cleanroom } from "../support/cli.js";
import { COUNTING, call, FOUNDATION, handIn, INITIALS, ORIGINAL, scriptedTask, sets } from "../support/scripted.js";
import { hasTmux, inTerminal } from "../support/terminal.js";

const DRAFTED = "A wordy summary that says zebra.";
const HOSTILE = '<img src=x onerror="document.title=1">';
const ROUTES = [
  "/",
  "/bridge",
  "/bridge/events",
  "/bridge/answer",
  "/dirty",
  "/dirty/events",
  "/clean",
  "/clean/events",
  "/clean/answer",
  "/clean/../bridge",
  "/clean/%2e%2e/dirty",
  "/clean/..%2fbridge",
];

/** A sanitizer that replaces the summary. */
const rewords = (summary) => (files) => [
  [
    call("edit_file", {
      path: "out/spec-draft.json",
      old_text: DRAFTED,
      new_text: JSON.stringify(summary).slice(1, -1),
    }),
    ...handIn(files),
  ],
];

async function opened(task) {
  const dashboard = await openDashboard(task, 0);
  onTestFinished(dashboard.close);
  const { port } = new URL(dashboard.urls.clean);
  const query = (view) => new URL(dashboard.urls[view]).search;
  /** Resolves once the headers are in. `body` grows until `ended`. */
  const ask = (path, { body, ...options } = {}) =>
    new Promise((resolve, reject) => {
      const sending = request({ host: "127.0.0.1", port, path, agent: false, ...options }, (response) => {
        const reply = { status: response.statusCode, body: "" };
        response.setEncoding("utf8").on("data", (chunk) => {
          reply.body += chunk;
        });
        reply.ended = new Promise((done) => response.on("error", () => {}).on("close", () => done(reply)));
        resolve(reply);
      });
      sending.on("error", reject).end(body);
    });
  return { ...dashboard, port, query, ask, get: async (...args) => (await ask(...args)).ended };
}

test("no token, a foreign Host or a foreign Origin gets nothing at all", async () => {
  const { query, get, port } = await opened((await scriptedTask()).task);
  const strangers = [
    ["", {}, 401],
    ["?token=guess", {}, 401],
    [query("bridge"), { host: `example.org:${port}` }, 403],
    [query("bridge"), { host: "127.0.0.1:1" }, 403],
    [query("bridge"), { origin: "https://example.org" }, 403],
    [query("bridge"), { origin: "null" }, 403],
  ];
  for (const route of ROUTES)
    for (const method of ["GET", "POST", "OPTIONS"])
      for (const [search, headers, status] of strangers)
        expect(await get(route + search, { method, headers })).toMatchObject({
          status: route.includes("%") ? expect.toBeOneOf([status, 400]) : status,
          body: "",
        });
  expect((await get(`/bridge${query("bridge")}`)).status).toBe(200);
});

test("the clean room shows the final polish's tests beside those of each unit", async () => {
  const room = await scriptedTask();
  await room.run();
  const { query, get } = await opened(room.task);
  expect((await get(`/clean${query("clean")}`)).body).toMatch(/<h3>unit-foundation<.*<h3>final-polish</s);
});

test("a clean token gets nothing contaminated by any route or event, through an incident and a damaged task", async () => {
  const copy = (files) => void Object.assign(files, { "code/checks/copy.js": ORIGINAL["lib/tally-engine.js"] });
  const script = {
    analyse: sets("spec-draft", { summary: DRAFTED }),
    sanitize: rewords("It crossed."),
    implement: copy,
  };
  const room = await scriptedTask({ script });
  const { query, ask, get, close } = await opened(room.task);
  const [clean, dirty, bridge] = await Promise.all(
    ["clean", "dirty", "bridge"].map((view) => ask(`/${view}/events${query(view)}`)),
  );
  const shows = (stream, text) => expect.poll(() => stream.body, { timeout: 30_000 }).toContain(text);

  await room.run({ mode: "attended" });
  await room.approve();
  await room.run({ mode: "attended" });
  await shows(dirty, "zebra");
  expect(clean.body.match(/^data: /gm)).toHaveLength(1);
  expect((await room.run()).id).toBe("contamination-suspected");
  await shows(bridge, "Quarantined");
  await shows(clean, "It crossed.");

  const replies = [];
  for (const route of ROUTES.filter((name) => name !== "/clean/events"))
    for (const method of ["GET", "POST"])
      replies.push({ route, method, ...(await get(route + query("clean"), { method })) });
  expect(replies.filter(({ body }) => body).map(({ method, route }) => `${method} ${route}`)).toEqual(["GET /clean"]);

  writeFileSync(room.task.store.pathOf(specRef(FOUNDATION, 1)), JSON.stringify({ summary: "zebra" }));
  appendFileSync(room.task.store.pathOf("contaminated/journal.jsonl"), "zebra\n");
  await shows(clean, "cannot be shown");
  await shows(bridge, "fails its check");
  await close();
  const all = JSON.stringify([clean.body, replies]);
  expect(all).not.toMatch(/zebra|tally-engine|splitIntoChunks|incident|seat-[0-9a-f]/i);
  expect(all).not.toContain(room.home);
});

test("`dashboard` answers a stopped run, refuses a stale answer and a busy port, and ends on a signal", async () => {
  const room = await scriptedTask();
  await room.run({ mode: "attended" });
  const server = execa(process.execPath, [BIN, "dashboard", "--port", "0", "--task", room.task.dir], {
    env: { CLEANROOM_USER: "watcher" },
    reject: false,
  });
  onTestFinished(() => server.kill());
  const url = new URL(await printed(server.stdout, /http\S+bridge\S+/));
  const answer = async (body) =>
    (await fetch(`${url.origin}/bridge/answer${url.search}`, { method: "POST", body: JSON.stringify(body) })).json();
  const [, digest] = /name="digest" value="(\w+)"/.exec(await (await fetch(url)).text());

  expect((await answer({ digest: "old", decision: "approve" })).error.code).toBe("APPROVAL_VOID");
  expect((await answer({ digest, decision: "reject" })).error.code).toBe("REASON_NEEDED");
  expect((await answer({ digest, decision: "approve" })).message).toContain("cleanroom resume");
  expect(room.events("person.answered")).toMatchObject([{ decision: "approve", user: "watcher" }]);
  expect((await cleanroom(["dashboard", "--port", url.port, "--task", room.task.dir, "--json"])).json.error.code).toBe(
    "PORT_UNAVAILABLE",
  );
  server.kill("SIGINT");
  expect((await server).exitCode).toBe(0);
});

test.skipIf(!BROWSER)(
  "in Chromium, by keyboard, an attended run is rejected and approved from the Bridge, and each view follows",
  async () => {
    const script = {
      analyse: sets("spec-draft", { summary: DRAFTED }),
      sanitize: rewords(`A ${HOSTILE} summary.`),
    };
    const room = await scriptedTask({ script, config: { pipeline: { polish: false } } });
    const run = execa(
      process.execPath,
      [BIN, "run", "--attended", "--dashboard", "--port", "0", "--task", room.task.dir],
      { reject: false },
    );
    onTestFinished(() => run.kill());
    const urls = (await printed(run.stderr, /Bridge.*clean\?\S+/s)).match(/http\S+/g);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const troubles = [];
    const pages = [];
    for (const url of urls) {
      const page = await browser.newPage();
      page.setDefaultTimeout(60_000);
      page.on("pageerror", (error) => troubles.push(error.message));
      page.on("console", (message) => /Content Security/.test(message.text()) && troubles.push(message.text()));
      page.on("request", (asked) => !asked.url().startsWith(new URL(url).origin) && troubles.push(asked.url()));
      await page.goto(url);
      await page.getByText("Live", { exact: true }).waitFor();
      pages.push(page);
    }
    const [bridge, dirty, clean] = pages;
    const tabTo = async (page, id) => {
      for (let presses = 0; !(await page.evaluate(() => document.activeElement.id)).startsWith(id); presses++) {
        expect(presses).toBeLessThan(30);
        await page.keyboard.press("Tab");
      }
    };
    let answered = "";
    const decide = async (title, decision, reason) => {
      await bridge
        .locator(`#review-queue:has-text("${title}") [name=digest]:not([value="${answered}"])`)
        .waitFor({ state: "attached" });
      answered = await bridge.locator("[name=digest]").inputValue();
      await tabTo(bridge, "reason");
      if (reason) await bridge.keyboard.type(reason);
      await tabTo(bridge, decision);
      await bridge.keyboard.press("Enter");
      await bridge.locator("#said:focus").waitFor();
    };

    await decide("Scope", "approve");
    await bridge.locator("del", { hasText: "wordy" }).waitFor();
    expect(await bridge.locator("[aria-current]").textContent()).toBe("Hand off");
    expect(await clean.locator("main").textContent()).toContain("Nothing has crossed");
    await tabTo(dirty, `draft-${FOUNDATION}-summary`);
    await dirty.keyboard.press("Enter");
    await decide("Handoff", "reject", "Say more about blanks.");
    await decide("Handoff", "approve");
    await clean.getByText(HOSTILE).first().waitFor();
    await tabTo(clean, "spec-foundation-summary");
    await clean.keyboard.press("Space");
    for (const title of ["Implementation", "Final coverage"]) await decide(title, "approve");

    expect((await run).exitCode).toBe(0);
    for (const page of pages) await page.getByText("Stopped", { exact: true }).waitFor();
    expect(await bridge.locator("#standing").textContent()).toContain("coverage-complete");
    expect(await clean.locator("#test-results").textContent()).toContain("passed");
    expect([
      await dirty.locator("details[open]").count(),
      await clean.locator("#spec-foundation[open]").count(),
    ]).toEqual([1, 1]);
    expect(room.brief(`analyse.${FOUNDATION}.2`)).toContain("Say more about blanks.");
    expect([troubles, await clean.locator("img").count()]).toEqual([[], 0]);
  },
);

test("the Bridge shows each lane, and takes a run's questions in any order", async () => {
  const room = await scriptedTask({ units: [FOUNDATION, COUNTING, INITIALS] });
  const { urls, ...dashboard } = await openDashboard(room.task, 0);
  onTestFinished(dashboard.close);
  const stopping = new AbortController();
  const isForBridge = ({ unit_id }) => unit_id === COUNTING || unit_id === INITIALS;
  const ask = (question) =>
    isForBridge(question)
      ? dashboard.ask(question, stopping.signal)
      : question.pause === "review-implementation"
        ? undefined
        : { decision: "approve" };
  const running = room.run({ mode: "attended", jobs: 4, asksAtOnce: true, ask });
  const page = async () => (await fetch(urls.bridge)).text();
  const forms = async () => [
    ...(await page()).matchAll(/name="digest" value="([\w-]+)">\s*<input type="hidden" name="unit" value="([\w-]+)"/g),
  ];
  await expect.poll(forms, { timeout: 60_000, interval: 500 }).toHaveLength(2);
  expect(await page()).toMatch(/id="lanes".*unit-counting.*Hand off.*waits for a decision.*unit-initials/s);

  const [[, first, parked], [, second, unit]] = await forms();
  const answer = (body) => fetch(urls.bridge.replace("?", "/answer?"), { method: "POST", body: JSON.stringify(body) });
  await answer({ digest: second, unit, decision: "approve" });
  await answer({ digest: first, decision: "later" });
  await running;
  expect(room.events("gate.crossed").flatMap(({ unit_id }) => unit_id ?? [])).toEqual([FOUNDATION, unit]);
  expect((await forms()).map((form) => form[2]).sort()).toEqual([FOUNDATION, parked].sort());
});

test.skipIf(!hasTmux)("the terminal and the Bridge are asked at once, and either may answer", async () => {
  const room = await scriptedTask();
  const terminal = inTerminal(room.home, ["run", "--attended", "--dashboard", "--port", "0", "--task", room.task.dir]);
  await terminal.shows(/What do you decide/);
  const url = new URL(/http\S+bridge\S+/.exec(terminal.screen())[0]);
  const [, digest] = /name="digest" value="([\w-]+)"/.exec(await (await fetch(url)).text());
  await fetch(`${url.origin}/bridge/answer${url.search}`, {
    method: "POST",
    body: JSON.stringify({ digest, decision: "approve" }),
  });
  await terminal.answer(/Handoff of.*What do you decide/s, "Down", "Down", "Enter");
  await terminal.shows(/exit 3/);
  expect(room.events("person.answered")).toHaveLength(1);
});

async function printed(stream, pattern) {
  let text = "";
  stream.on("data", (chunk) => {
    text += chunk;
  });
  await expect.poll(() => text, { timeout: 60_000 }).toMatch(pattern);
  return pattern.exec(text)[0];
}
