import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../src/support/paths.js";
import { shellLine } from "../src/support/text.js";
import { BIN, cleanroom } from "./support/cli.js";
import { tempFolder, writeTree } from "./support/files.js";
import { startLoopback } from "./support/loopback-server.js";
import { ORIGINAL, turnsFor } from "./support/scripted.js";
import { hasTmux, shellInTerminal } from "./support/terminal.js";

const read = (file) => readFileSync(packagePath(file), "utf8");
const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  "SECURITY.md",
  ...readdirSync(packagePath("docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];
const blocksOf = (page) => [...read(page).matchAll(/^```sh\n(.*?)^```/gms)].map(([, block]) => block);
const { commands } = JSON.parse(read("oclif.manifest.json"));

test("the page of commands is up to date, and each command has examples", async () => {
  expect(
    await execa(process.execPath, [packagePath("scripts", "commands.js"), "--check"], { reject: false }),
  ).toMatchObject({ stderr: "", exitCode: 0 });
  expect(Object.values(commands).filter(({ examples }) => !examples?.length)).toEqual([]);
});

test.each(PAGES)("%s shows only commands and flags that exist, and its links lead somewhere", (page) => {
  const lines = blocksOf(page)
    .join("")
    .replaceAll("\\\n", " ")
    .replace(/"(?!\$\()[^"\n]*"|'[^'\n]*'/g, "TEXT");
  for (const [, first, second, rest] of lines.matchAll(
    /(?:^|\$\(|-- )cleanroom ([a-z-]+)(?: ([a-z]+)\b)?([^#)|\n]*)/gm,
  )) {
    const command = commands[`${first}:${second}`] ?? commands[first];
    expect(command, first).toBeDefined();
    for (const [, flag] of rest.matchAll(/ --([\w-]+)/g)) expect(Object.keys(command.flags), first).toContain(flag);
  }
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  for (const [link, path, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    expect(existsSync(packagePath(target)), link).toBe(true);
    if (anchor)
      expect(
        [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading)),
        link,
      ).toContain(anchor);
  }
});

test("CI runs the README's first block", () => {
  const shown = blocksOf("README.md")[0]
    .trim()
    .split("\n")
    .map((line) => line.replace(/\s*#.*/, ""));
  for (const command of shown) expect(read(".ci/run")).toMatch(new RegExp(`^(\\w+=\\S+ )?${command}$`, "m"));
});

test.skipIf(!hasTmux)("the README's first real run works as it is written, in a terminal", async () => {
  const server = await startLoopback(({ messages }) => ({
    calls: turnsFor(messages[0].text)[messages.filter(({ role }) => role === "assistant").length],
  }));
  onTestFinished(() => server.close());
  const home = tempFolder();
  writeTree(join(home, "wordtally"), ORIGINAL);
  const [link, ...rest] = blocksOf("README.md")[1].replace("=...", `=${server.env.ANTHROPIC_API_KEY}`).split("\n");
  writeTree(home, { "readme.sh": [`(cd ${shellLine([packagePath()])} && ${link}\n)`, ...rest].join("\n") });
  const { answer, shows, screen } = shellInTerminal(home, "sh -e readme.sh", {
    ANTHROPIC_BASE_URL: server.env.ANTHROPIC_BASE_URL,
    CLEAN_ROOM_BASE: join(home, "tasks"),
    PATH: `${join(home, "prefix", "bin")}:${process.env.PATH}`,
    npm_config_prefix: join(home, "prefix"),
    npm_config_ignore_scripts: "true",
  });
  const answers = {
    "Which folder": "wordtally",
    "Who asks": "Us",
    "What allows you": "We own it.",
    "Which language": "javascript",
  };
  for (const [question, text] of Object.entries(answers)) await answer(question, text, "Enter");
  for (const question of [
    "Which test framework",
    "success look like",
    "The package is called",
    "Which model",
    "US dollars",
    "go on unattended",
    "Create this task",
  ])
    await answer(question, "Enter");
  for (const title of ["Scope: ", "Handoff of", "Implementation of", "Polish of", "Final coverage"])
    await answer(new RegExp(`${title}[^◇]*◆  What do you decide`), "Enter");
  await shows(/exit \d/);
  expect(screen()).toMatch(/coverage-complete.*is as it was signed.*exit 0/s);
  expect(existsSync(join(home, "report.html"))).toBe(true);
});

const completes = async (shell, start) => {
  const home = tempFolder();
  const env = { HOME: home, XDG_CACHE_HOME: join(home, "cache") };
  await cleanroom(["autocomplete", shell], { env });
  const { stdout } = await cleanroom(["autocomplete", "script", shell], { env });
  const program = `cleanroom() { ${shellLine([process.execPath, BIN])} "$@"; }`;
  writeTree(home, {
    ".bashrc": `PS1='ready '\n${program}\n${stdout}`,
    ".zshrc": `PS1='ready '\n${program}\n${stdout}`,
  });
  const { answer, shows } = shellInTerminal(home, start, env);
  await answer("ready", "cleanroom aud", "Tab");
  await answer(/cleanroom audit/, "ver", "Tab");
  await answer(/cleanroom audit verify/, "--", "--sou", "Tab");
  await shows(/cleanroom audit verify --source/);
};
test.skipIf(!hasTmux)("bash completes commands and flags", () => completes("bash", "bash --noprofile"));
test.skipIf(!hasTmux || spawnSync("zsh", ["--version"]).error)("zsh completes commands and flags", () =>
  completes("zsh", "zsh -d"),
);
