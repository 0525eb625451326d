import { stripVTControlCharacters } from "node:util";

/** One count for each of a runner's summaries in the output. */
type Reader = (output: string) => number[];

/** The most distinctive summaries come first, since some runners also print lines that look like another's. */
const READERS: readonly Reader[] = [
  nodeTest,
  ctest,
  vitest,
  jest,
  cargo,
  pytest,
  unittest,
  maven,
  junit,
  goTest,
  mocha,
  tap,
  plain,
];

/** How many tests ran, passing or failing, without skipped ones. Undefined when no runner's summary is there. */
export function countTests(output: string): number | undefined {
  const text = stripVTControlCharacters(output).replaceAll("\r", "");
  for (const read of READERS) {
    const counts = read(text);
    if (counts.length > 0) return Math.max(0, sum(counts));
  }
  return undefined;
}

function nodeTest(output: string): number[] {
  let from = 0;
  return [...output.matchAll(/^[#ℹ] pass (\d+)\n[#ℹ] fail (\d+)\n[#ℹ] cancelled /gm)].map((summary) => {
    const report = output.slice(from, summary.index);
    from = summary.index;
    return Math.max(0, Number(summary[1]) + Number(summary[2]) - filesAsTests(report));
  });
}

/** Node reports a file that holds no test, or that fails to load, as one test named after the file. */
function filesAsTests(report: string): number {
  const groups = new Set(captures(report, /^(?:▶ | {4}1\.\.\d+\n(?:not )?ok \d+ - )(.*)$/gm));
  const results = [
    ...captures(report, /^(?:not )?ok \d+ - (.*)$/gm),
    ...captures(report, /^[✔✖] (.*) \([\d.]+ms\)$/gm),
  ];
  return new Set(results.filter((name) => !groups.has(name) && isScriptPath(name))).size;
}

/** "test/my file.js" is one, and "loads index.js" is not. */
function isScriptPath(name: string): boolean {
  return /\.[cm]?[jt]sx?$/.test(name) && (!name.includes(" ") || /^[^ /]*\/|[._-]test\.\w+$/.test(name));
}

function ctest(output: string): number[] {
  const totals = captures(output, /^\d+% tests passed(?:, \d+ tests? failed)? out of (\d+)$/gm).map(Number);
  if (totals.length === 0) return /^No tests were found!!!$/m.test(output) ? [0] : [];
  return [sum(totals) - captures(output, /^\t *\d+ - .* \((Skipped|Not Run)\)/gm).length];
}

function vitest(output: string): number[] {
  return captures(output, /^ +Tests {2}(no tests|\d.*\(\d+\))$/gm).map(ran);
}

function jest(output: string): number[] {
  return captures(output, /^Tests: +(\d.* total)$/gm).map(ran);
}

function cargo(output: string): number[] {
  return captures(output, /^test result: \w+\. (.*)$/gm).map(ran);
}

function pytest(output: string): number[] {
  const summary = /^(?:=+ )?(no tests ran|\d+ [a-z ]+(?:, \d+ [a-z ]+)*) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/gm;
  return captures(output, summary)
    .filter((line) => /no tests|passed|failed|skipped|deselected|error|warning/.test(line))
    .map((line) => tally(line, "x?passed|x?failed"));
}

function unittest(output: string): number[] {
  return [...output.matchAll(/^Ran (\d+) tests? in [\d.]+s$(?:\n\n.*skipped=(\d+))?/gm)].map(lessSkipped);
}

/** Maven's lines for single classes go on with a time, so only its totals match. */
function maven(output: string): number[] {
  const summary =
    /^(?:\[\w+\] )?Tests run: (\d+), +Failures: \d+(?:, Errors: \d+, Skipped: (\d+)(?:, Flakes: \d+)?)?$/gm;
  return [...output.matchAll(summary)].map(lessSkipped);
}

function junit(output: string): number[] {
  return [
    ...captures(output, /^OK \((\d+) tests?\)$/gm),
    ...captures(output, /^\[ *(\d+) tests (?:successful|failed) *\]$/gm),
  ].map(Number);
}

/** Without `-v`, Go names no passing test, so a package that passed counts as one. */
function goTest(output: string): number[] {
  const packages = captures(output, /^((?:ok|FAIL|\?) *\t\S+[\t ].*)$/gm);
  if (packages.length === 0) return [];
  const named = captures(output, /^--- (PASS|FAIL): /gm).length;
  if (/^=== RUN /m.test(output)) return [named];
  return [named + packages.filter((line) => line.startsWith("ok") && !line.includes("[no tests")).length];
}

function mocha(output: string): number[] {
  return captures(output, /^ +(\d+ passing \(\w+\)(?:\n +\d+ (?:pending|failing))*)$/gm).map(ran);
}

function tap(output: string): number[] {
  if (!/^1\.\.\d+/m.test(output)) return captures(output, /^Files=\d+, Tests=(\d+),/gm).map(Number);
  return [captures(output, /^(?:not )?ok\b(.*)$/gm).filter((rest) => !/(?<!\\)# *(skip|todo)/i.test(rest)).length];
}

/** Only the last line counts: a hand-made runner may print one for each file before its total. */
function plain(output: string): number[] {
  const summary = /\b(\d+ (?:tests? )?(?:passed, \d+ (?:tests? )?failed|failed, \d+ (?:tests? )?passed))\b/gi;
  return captures(output, summary).slice(-1).map(ran);
}

function ran(summary: string): number {
  return tally(summary, "(?:tests? )?(?:passed|failed|passing|failing)");
}

function tally(summary: string, words: string): number {
  return sum(captures(summary, new RegExp(`\\b(\\d+) (?:${words})\\b`, "gi")).map(Number));
}

function lessSkipped(summary: RegExpMatchArray): number {
  return Number(summary[1]) - Number(summary[2] ?? 0);
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

function sum(counts: number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
