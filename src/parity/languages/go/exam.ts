import { dirname, join } from "node:path";
import type { Node } from "web-tree-sitter";
import { shellLine } from "../../../support/text.js";
import { readRegularFile } from "../../../wall/safe-files.js";
import { type Examiner, type Fault, type Item, type Suite, type TestProgram, TREE, type Trial } from "../examiner.js";
import { blank, masked } from "../masked.js";
import { IMPORTS, lendModules } from "./exam-modules.js";

const TEST_FILE = /_test\.go$/;
const TEST = /^(Test(?!Main$)|Fuzz|Example)(?![a-z])/;
const PACKAGE = /^package\s+(\w+)/m;

export const GO_EXAMINER: Examiner = {
  code: /\.go$/,
  isOwn: (file) => !TEST_FILE.test(file) && !/(^|\/)testdata\//.test(file),
  isLent: (file) => TEST_FILE.test(file) && !file.startsWith("vendor/"),
  amidCode: /(_test\.go|^testdata)$/,
  runnerOf: () => "go test",
  adapt: (suite) =>
    new Map(
      [...suite.code.keys()].filter((file) => TEST_FILE.test(file)).map((file) => [file, fromOutside(file, suite)]),
    ),
  itemsIn,
  async furnish(suite, { home, shell }) {
    const setUp = 'export GOCACHE="$room/_cache"';
    const lending = lendModules(suite, join(home, "_lent"));
    await shell(`cp -R "$built/cache" _cache; cp -R "$built/module/." .; chmod -R u+w .\n${setUp}\n${lending}`);
    return setUp;
  },
  programsOf,
  faultsIn,
};

/** The tests lie in a package apart, so one that was written inside the library's now imports that, with a dot. */
function fromOutside(file: string, { code, name, imports }: Suite): string {
  const isPrivate = (path: string) => `${path}/`.startsWith(`${name}/`) && !imports.includes(path);
  const text = (code.get(file) ?? "").replace(IMPORTS, (all) =>
    all.replace(/(import\s+)?([\w.]+[ \t]+)?"([^"]+)"/g, (spec, _, __, path) => (isPrivate(path) ? blank(spec) : spec)),
  );
  const clause = PACKAGE.exec(masked(text));
  const home = join(name, dirname(file));
  if (!clause || clause[1]?.endsWith("_test") || !imports.includes(home)) return text;
  const end = clause.index + clause[0].length;
  return `${text.slice(0, end)}; import (. "${home}")${text.slice(end)}`;
}

function itemsIn(root: Node): Item[] {
  return root.namedChildren.flatMap((node): Item[] => {
    if (!node || ["comment", "package_clause"].includes(node.type)) return [];
    const list = node.namedChildren.find((part) => part?.type === "import_spec_list");
    if (list) return list.namedChildren.flatMap((spec) => (spec ? { start: spec.startIndex, end: spec.endIndex } : []));
    const name = node.type === "function_declaration" ? (node.childForFieldName("name")?.text ?? "") : "";
    const isTest = TEST.test(name) && (!name.startsWith("Example") || /\/\/\s*(unordered )?output:/i.test(node.text));
    const isVital = ["init", "TestMain"].includes(name);
    return [{ start: node.startIndex, end: node.endIndex, test: isTest ? name : undefined, isVital }];
  });
}

function programsOf({ root, named, code }: Suite): TestProgram[] {
  const isTest = (file: string) => TEST_FILE.test(file) && !/(^|\/)testdata\//.test(file);
  const version = /^go (1\.\d+)/m.exec(`${readRegularFile(join(root, "go.mod")) ?? ""}`)?.[1];
  return [...new Set(named.filter(isTest).map(dirname))].map((folder) => {
    const files = [...code.keys()].filter((file) => isTest(file) && dirname(file) === folder);
    const flags = `-gcflags=-e${version ? ` -lang=go${version}` : ""}`;
    const fileOf = (name: string) =>
      files.find((file) => new RegExp(`^func ${name}\\(`, "m").test(code.get(file) ?? ""));
    return {
      files,
      helpers: [],
      compile: `go test -c -vet=off -o "$out/program" ${shellLine([flags, `./${join(TREE, folder)}`])}`,
      list: `cd "$tree"/${shellLine([folder])} && "$out/program" -test.list . </dev/null`,
      trials: (listed) =>
        [...new Set(listed.split("\n"))]
          .filter((name) => TEST.test(name) && /^\w+$/.test(name))
          .map((name) => ({ name, folder, file: fileOf(name) ?? "", ...trialOf(name) })),
    };
  });
}

function trialOf(name: string): Pick<Trial, "line" | "read"> {
  return {
    line: `"$out/program" -test.v -test.run '^${name}$'`,
    read(output, status) {
      const word = new RegExp(`--- (PASS|FAIL|SKIP): ${name} `).exec(output)?.[1];
      if (word === "PASS" && status === 0) return [{ name, outcome: "passed" }];
      if (!word || word === "PASS") return undefined;
      const message = output.replace(/^\s*(=== \w+|--- PASS|FAIL$|PASS$).*\n?| \([\d.]+s\)$/gm, "");
      return [{ name, outcome: word === "SKIP" ? "skipped" : "failed", message }];
    },
  };
}

function faultsIn(log: string): Fault[] {
  return [...log.matchAll(/^\s*(?:\.\/)?(\S+\.go):(\d+):(\d+): (.*)/gm)].map(
    ([message, file = "", line, column, said = ""]) => ({
      message: message.trim(),
      at: { file, line: Number(line), column: Number(column) },
      isLack: /cannot find (module|package)|no required module|missing go\.sum|is not in std/.test(said),
    }),
  );
}
