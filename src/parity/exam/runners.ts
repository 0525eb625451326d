import { basename, dirname } from "node:path";
import { UserError } from "../../support/errors.js";
import { shellLine } from "../../support/text.js";
import type { Contents } from "./contents.js";
import { type Exam, JAVASCRIPT } from "./exam.js";

export type RunnerName = "pytest" | "unittest" | "node:test" | "mocha" | "tape" | "jest";

export interface Runner {
  name: RunnerName;
  language: "node" | "python";
  /** What names it in a command line. */
  inLine: RegExp;
  /** What shows it in the tests' code. */
  inCode: RegExp;
  /** The package to install, unless it comes with the language. */
  needs?: string;
  /** Shell code that makes it report. `$exam` is the folder of adapters/exam. */
  setUp: string;
  /** What its command is given after any other arguments, to the same end. */
  lastArguments?: string;
  /** The line that runs the files that follow it. */
  line(contents: Contents): string;
  /** Whether each file needs a process of its own from the start. */
  isByFile?: boolean;
}

const imports = (name: string) => new RegExp(`(?:require\\(|from|import\\(?)\\s*["']${name}["']`);

/** The first whose sign is found is taken. */
const RUNNERS: Runner[] = [
  {
    name: "pytest",
    language: "python",
    inLine: /\bpy\.?test\b/,
    inCode: /^\s*(import|from) pytest\b|^(async )?def test|^class Test\w*(\((object)?\))?:/m,
    needs: "pytest",
    setUp: 'export PYTEST_PLUGINS=cleanroom_pytest PYTEST_ADDOPTS="-p no:cacheprovider -p no:randomly"',
    line: () => "python3 -m pytest -q --tb=no -o addopts= -o verbosity_assertions=2",
  },
  {
    name: "unittest",
    language: "python",
    inLine: /\bunittest\b/,
    inCode: /\b(unittest|TestCase)\b/,
    setUp: "export CLEANROOM_EXAM=unittest",
    line: () => "python3 -m unittest",
  },
  {
    name: "node:test",
    language: "node",
    inLine: /\s--test(\s|$)/,
    inCode: imports("node:test"),
    setUp: 'export NODE_OPTIONS="--test-reporter=\\"$exam/node-test.cjs\\""',
    line: () => "node",
    isByFile: true,
  },
  {
    name: "tape",
    language: "node",
    inLine: /\btape\b/,
    inCode: imports("tape"),
    needs: "tape",
    setUp: 'export NODE_OPTIONS="--require \\"$exam/tape.cjs\\""',
    line: () => "node",
    isByFile: true,
  },
  {
    name: "jest",
    language: "node",
    inLine: /\bjest\b/,
    inCode: /@jest\/globals|\bjest\.\w+\(|\)\.(not\.)?to(Be|Equal|StrictEqual|Throw|Match)\w*\(/,
    needs: "jest",
    setUp: "",
    lastArguments: '--ci --runInBand --forceExit --coverage=false --testLocationInResults --reporters="$exam/jest.cjs"',
    line: ({ manifest, code }) => {
      const config = [JSON.stringify(manifest.jest), ...[...code].filter(([file]) => file.startsWith("jest.")).flat()];
      const flags = manifest.type === "module" ? "NODE_OPTIONS=--experimental-vm-modules " : "";
      return `${flags}jest ${/testRegex/.test(config.join()) ? "" : "--testMatch='**/*' "}--runTestsByPath`;
    },
  },
  {
    name: "mocha",
    language: "node",
    inLine: /\b_?mocha\b/,
    inCode: /^\s*(describe|it|suite)\(/m,
    needs: "mocha",
    setUp: "",
    lastArguments: '--exit --no-bail --no-parallel --reporter "$exam/mocha.cjs"',
    line: ({ manifest }) => `mocha ${shellLine(mochaOptions(manifest.scripts?.test ?? ""))}`,
  },
];

const NOT_TESTS = /(^|\/)_*(fixtures?|mocks|snapshots|helpers?|support|data|files)_*\//;
const DEFINES_TESTS = {
  python: /^\s*(async )?def test|^class \w*Test|^def load_tests/m,
  node: /(?<![.\w])(test|it|describe|suite|tape|before|beforeEach)(\.\w+)*\s*[(`]|["'](tape|node:test)["']/,
};

/** The command's word counts first, then an import in the tests, then the package's own script, then the tests' style. */
export function runnerOf({ language, command }: Exam, { code, named, manifest, carried }: Contents): Runner {
  const known = RUNNERS.filter((runner) => runner.language === language);
  const tests = named.map((file) => code.get(file) ?? "");
  const scripts = Object.values(manifest.scripts ?? {}).join("\n");
  const inCode = ({ inCode }: Runner) => tests.some((text) => inCode.test(text));
  const found =
    known.find(({ inLine }) => inLine.test(command ?? "")) ??
    known.find((runner) => runner.isByFile && inCode(runner)) ??
    known.find(({ inLine }) => inLine.test(manifest.scripts?.test ?? "")) ??
    known.find(({ inLine }) => inLine.test(scripts)) ??
    known.find(
      ({ name }) => name === "pytest" && [...carried.keys()].some((file) => basename(file) === "conftest.py"),
    ) ??
    known.find(inCode);
  if (found) return found;
  throw new UserError("BAD_EXAM", `The exam holds no tests for ${known.map(({ name }) => name).join(" or ")}.`, {
    remedy: "Check the paths of --exam, or give --exam-command a line that starts one of those runners.",
  });
}

export function runnerNamed(name: string): Runner {
  const runner = RUNNERS.find((known) => known.name === name);
  if (!runner) throw new Error(`No runner is called ${name}.`);
  return runner;
}

/** The files to hand to a runner. Helpers and data in a folder of the exam are not among them. */
export function testFilesOf({ language, paths }: Exam, { named, code, carried }: Contents): string[] {
  return named.filter((file) => {
    const host = carried.get(file) ?? "";
    if (language === "node" ? !JAVASCRIPT.test(file) || /\.d\.ts$|\.test-d\./.test(file) : !file.endsWith(".py"))
      return false;
    if (basename(file) === "conftest.py") return false;
    const below = host.slice((paths.find((path) => host.startsWith(path)) ?? dirname(host)).length);
    return !NOT_TESTS.test(below) && DEFINES_TESTS[language === "node" ? "node" : "python"].test(code.get(file) ?? "");
  });
}

/** Those of the package's own script that its tests may depend on. */
function mochaOptions(script: string): string[] {
  const own = /\b_?mocha\b([^&|;]*)/.exec(script)?.[1] ?? "";
  return [...own.matchAll(/\s(--require|-r|--ui|-u|--timeout|-t)[ =]([\w./@-]+)/g)].flatMap((found) => found.slice(1));
}
