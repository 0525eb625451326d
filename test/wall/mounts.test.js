import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../src/support/hash.js";
import { AccessError, Mounts } from "../../src/wall/mounts.js";
import { hashFolder } from "../../src/wall/safe-files.js";
import { tempFolder } from "../support/files.js";

const LISTED = { "code/a.js": "a", "code/lib/b.js": "b", "refs/ref-1/doc.md": "doc" };
const HIDDEN = {
  "outside/secret": "secret",
  "code/masked.js": "masked",
  "code/.git/config": "git",
  "ref/secret": "no",
};
const NEW = Buffer.from("new");

function world({ hidden = true, ...code } = {}) {
  const folder = tempFolder({ "code/a.js": "a", "code/lib/b.js": "b", "ref/doc.md": "doc", ...(hidden && HIDDEN) });
  if (hidden) {
    symlinkSync("../outside", join(folder, "code/link"));
    symlinkSync("../outside/secret", join(folder, "code/secret"));
  }
  const files = (texts) => new Map(Object.entries(texts).map(([path, text]) => [path, sha256(text)]));
  const mounts = new Mounts([
    {
      name: "code",
      root: join(folder, "code"),
      files: files({ "a.js": "a", "lib/b.js": "b" }),
      refuseWrite: () => undefined,
      ...code,
    },
    { name: "refs/ref-1", root: join(folder, "ref"), files: files({ "doc.md": "doc" }) },
  ]);
  return { folder, mounts, write: (path, bytes = NEW) => mounts.settle(mounts.stage(path, bytes)) };
}

/** Any error but an AccessError fails the test. */
function attempt(work) {
  try {
    return { value: work() };
  } catch (error) {
    if (!(error instanceof AccessError)) throw error;
    return { denied: error.denied, message: error.message };
  }
}

function onDisk(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), "utf8")]));
}

const segment = fc.oneof(
  {
    weight: 9,
    arbitrary: fc.constantFrom(
      "a.js",
      "lib",
      "b.js",
      "doc.md",
      "secret",
      "masked.js",
      "link",
      "outside",
      "config",
      "..",
      ".",
      "",
      ".git",
      ".GIT",
      "__proto__",
      "constructor",
      "..\\outside",
      "\0",
      "\ud800",
      "x".repeat(300),
    ),
  },
  { weight: 1, arbitrary: fc.string({ unit: "binary", maxLength: 4 }) },
);
const anyPath = fc
  .tuple(
    fc.constantFrom("code", "code", "./code", "refs/ref-1", "refs", "", "..", "~"),
    fc.array(segment, { maxLength: 3 }),
  )
  .map(([first, rest]) => [first, ...rest].join("/"));
const plain = (path) => path.replace(/^\.\//, "").replace(/\/$/, "");

test("no path reads or lists anything but a listed file", () => {
  const { mounts } = world();
  const property = fc.property(anyPath, (path) => {
    expect(attempt(() => mounts.read(path).toString()).value).toBe(LISTED[plain(path)]);
    expect(Object.keys(LISTED)).toEqual(expect.arrayContaining(attempt(() => mounts.list(path)).value ?? []));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("no path changes anything but the file that it names, in a writable mount", () => {
  const { folder, mounts, write } = world();
  const expected = onDisk(folder);
  const property = fc.property(anyPath, fc.boolean(), (path, removing) => {
    if ("value" in attempt(() => write(path, removing ? null : NEW))) {
      expect(plain(path)).toMatch(/^code\/(?!\.git\/|link\/|secret$|masked\.js$)/);
      if (removing) delete expected[plain(path)];
      else expected[plain(path)] = "new";
    }
    expect(onDisk(folder)).toEqual(expected);
  });
  fc.assert(property, { seed: 2, numRuns: 600 });
  expect(expected).toMatchObject(HIDDEN);
  expect(mounts.list("code").length).toBeGreaterThan(3);
});

test("answers are the same whether or not hidden files exist", () => {
  const worlds = [world(), world({ hidden: false })];
  const property = fc.property(anyPath, (path) => {
    const [withHidden, without] = worlds.map(({ mounts }) =>
      [
        () => mounts.read(path),
        () => mounts.list(path),
        () => mounts.has(path),
        () => mounts.checkWrite(path),
        () => mounts.stage(path, null),
      ].map(attempt),
    );
    expect(withHidden).toEqual(without);
  });
  fc.assert(property, { seed: 3, numRuns: 1500, examples: [["code/masked.js"], ["code/link/secret"]] });
});

test("lists by whole names, and denies a host path without naming one", () => {
  const { folder, mounts } = world();
  expect(["", ".", "refs", "code/lib/", "code/li"].map((path) => mounts.list(path))).toEqual([
    Object.keys(LISTED),
    Object.keys(LISTED),
    ["refs/ref-1/doc.md"],
    ["code/lib/b.js"],
    [],
  ]);
  expect(attempt(() => mounts.read(join(folder, "code/a.js")))).toEqual({
    denied: true,
    message: 'Access denied. A path starts with one of code/, refs/ and has no ".." in it.',
  });
});

test.each([
  ["other bytes", (file) => writeFileSync(file, "swapped")],
  ["a link", (file) => symlinkSync("../outside/secret", file)],
  ["a pipe", (file) => execFileSync("mkfifo", [file])],
  ["nothing", () => {}],
])("a listed file swapped for %s is neither read nor written", (_, swap) => {
  const { folder, mounts, write } = world();
  rmSync(join(folder, "code/a.js"));
  swap(join(folder, "code/a.js"));
  const before = onDisk(folder);
  const denial = { denied: true, message: "code/a.js was changed outside this session, and cannot be read." };
  expect(
    [() => mounts.read("code/a.js"), () => write("code/a.js"), () => write("code/a.js", null)].map(attempt),
  ).toEqual([denial, denial, denial]);
  expect(onDisk(folder)).toEqual(before);
});

test.each([
  ["write", NEW],
  ["removal", null],
])("a folder swapped for a link takes no %s, staged before or after", (_, bytes) => {
  const { folder, mounts } = world();
  const staged = mounts.stage("code/lib/b.js", bytes);
  renameSync(join(folder, "code/lib"), join(folder, "moved"));
  symlinkSync("../moved", join(folder, "code/lib"));
  mounts.settle(staged);
  expect(attempt(() => mounts.stage("code/lib/b.js", bytes)).denied).toBe(true);
  expect(readFileSync(join(folder, "moved/b.js"), "utf8")).toBe("b");
});

test.each([
  ".git/hooks/x",
  "lib/.Git/x",
  ".g\u200cit/x",
  ".git./x",
  "GIT~1/x",
  ".cleanroom-staged",
  "__proto__",
  "masked.js",
  "lib",
  "a.js/x",
  "",
])("code/%s cannot be written", (file) => {
  const { folder, write } = world();
  const before = onDisk(folder);
  expect(attempt(() => write(`code/${file}`)).denied).toBe(true);
  expect(onDisk(folder)).toEqual(before);
});

test.each(["constructor", "toString", "lib/__proto__", "__proto__/x", ".gitignore"])(
  "%s is a file like any other",
  (file) => {
    const { folder, mounts, write } = world();
    expect(mounts.has(`code/${file}`)).toBe(false);
    write(`code/${file}`);
    expect(mounts.read(`code/${file}`)).toEqual(NEW);
    expect(hashFolder(join(folder, "code")).get(file)).toBe(sha256("new"));
  },
);

test("a refusal gives the mount's reason", () => {
  const { write } = world({ refuseWrite: () => "No area owns it." });
  expect(["code/a.js", "refs/ref-1/doc.md"].map((path) => attempt(() => write(path)).message)).toEqual([
    "You may not write code/a.js. No area owns it.",
    "You may not write refs/ref-1/doc.md. refs/ref-1/ is read-only.",
  ]);
});

test("a staged write shows only once settled, and keeps the old bytes and the mode", () => {
  const kept = [];
  const { folder, mounts } = world({ preserve: (bytes) => kept.push(bytes.toString()) });
  chmodSync(join(folder, "code/a.js"), 0o700);
  const staged = mounts.stage("./code/a.js", NEW);
  expect(staged).toEqual({ path: "code/a.js", before: sha256("a"), after: sha256("new") });
  expect(mounts.read("code/a.js").toString()).toBe("a");
  mounts.settle(staged);
  mounts.settle(staged);
  expect([mounts.read("code/a.js"), kept, statSync(join(folder, "code/a.js")).mode & 0o777]).toEqual([
    NEW,
    ["a"],
    0o700,
  ]);
});

test.each([
  ["write", NEW],
  ["removal", null],
])("an edit by hand survives a %s staged before it", (_, bytes) => {
  const { folder, mounts } = world();
  const staged = mounts.stage("code/lib/b.js", bytes);
  writeFileSync(join(folder, "code/lib/b.js"), "mine");
  mounts.settle(staged);
  expect(onDisk(join(folder, "code/lib"))).toEqual({ "b.js": "mine" });
});

test("removing the last file removes its folders, but never the root", () => {
  const { folder, write } = world({ hidden: false });
  write("code/a.js", null);
  write("code/lib/b.js", null);
  expect([existsSync(join(folder, "code")), readdirSync(join(folder, "code"))]).toEqual([true, []]);
});

test("hashFolder passes over links, .git and staged bytes", () => {
  const { folder, mounts } = world();
  mounts.stage("code/c.js", NEW);
  expect([...hashFolder(join(folder, "code")).keys()].sort()).toEqual(["a.js", "lib/b.js", "masked.js"]);
});
