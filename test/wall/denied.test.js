import { join } from "node:path";
import { expect, test } from "vitest";
import { Denylist, decompilerPaths } from "../../src/wall/denied.js";
import { tempFolder } from "../support/files.js";

const BLOCKED = ["Word_Tally", "@acme/count@2.0.0", "https://github.com/acme/Counter.git"];
const denylist = new Denylist(BLOCKED);

test.for([
  ["pip", "word.tally", true],
  ["cargo", "word-tally", true],
  ["npm", "word-tally", false],
  ["npm", "@acme/count", true],
  ["npm", "@other/count", false],
  ["go", "github.com/acme/counter/v2", true],
  ["go", "github.com/acme/counters", false],
  ["maven", "org.acme:word_tally", true],
  ["pip", "uncompyle6", true],
  ["npm", "r2", false],
])("%s package %s is denied: %s", ([ecosystem, name, denied]) => {
  expect(denylist.deniesPackage(ecosystem, name)).toBe(denied);
});

test.for([
  ["node --test && word-tally a.txt", "word-tally"],
  ["CI=1 npx -y @acme/count@2", "@acme/count@2"],
  ["npm exec -- word-tally", "word-tally"],
  ["python3 -m word_tally.cli", "word_tally.cli"],
  ["python3 -m pip install -q Word.Tally==1.0", "Word.Tally==1.0"],
  ["sh -c 'git clone git@github.com:acme/counter.git'", "git@github.com:acme/counter.git"],
  ["curl https://example.org/word_tally-1.0.tar.gz", "https://example.org/word_tally-1.0.tar.gz"],
  ["cp ../word-tally/index.js .", "../word-tally/index.js"],
  ["node node_modules/@acme/count/cli.js", "node_modules/@acme/count/cli.js"],
  ["java -jar tools/cfr-0.152.jar A.class", "tools/cfr-0.152.jar"],
  ["objdump -Cd a.out", "objdump -Cd a.out"],
  ["objdump -h a.out", undefined],
  ["node src/word-tally.js /work/code/word-tally/a.txt", undefined],
  ["./word-tally --help", undefined],
])("in `%s`, the denied part is %s", ([script, part]) => {
  expect(denylist.commandIn(script)).toBe(part);
});

test("a drop-in may start itself, but not fetch its namesake", () => {
  const dropIn = new Denylist(BLOCKED, ["word_tally"]);
  expect(dropIn.locationIn("Tests load ../word_tally.py and call the route /word-tally.")).toBeUndefined();
  const scripts = ["python3 -m word_tally.cli", "word-tally", "pip install word-tally", "npx word-tally@1"];
  expect(scripts.map((script) => dropIn.commandIn(script))).toEqual([
    undefined,
    undefined,
    "word-tally",
    "word-tally@1",
  ]);
});

test("finds decompilers in a toolchain's mounts, and spares objdump for a C build", () => {
  const host = tempFolder({ "bin/jadx": "", "bin/objdump": "", "bin/node": "" });
  const mounts = [host, join(host, "bin/node")].map((path) => ({ host: path, inside: "/opt/x" }));
  const found = (programs) => decompilerPaths({ mounts, env: {}, programs }).filter((path) => path.startsWith(host));
  expect(found(["node"])).toEqual([join(host, "bin/jadx"), join(host, "bin/objdump")]);
  expect(found(["cc", "cmake"])).toEqual([join(host, "bin/jadx")]);
});
