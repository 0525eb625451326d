import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256 } from "../../../support/hash.js";
import { shellLine } from "../../../support/text.js";
import type { Examiner, Fault, Item, Suite, TestProgram } from "../examiner.js";
import { masked } from "../masked.js";
import { type Framework, frameworkOf, MAIN, testFinder } from "./exam-frameworks.js";
import { includedBy, withoutEmptyMacros, withPublicIncludes } from "./exam-includes.js";
import { definitionsIn } from "./exam-items.js";
import { CPP_SOURCE, isBeside } from "./layout.js";

const SOURCE = /\.(c|cc|cpp|cxx)$/;
const FRAMEWORK = /(^|\/)(unity|googletest|googlemock|g(test|mock)[-\d.]*|catch2?|doctest|cmocka|(lib)?tap)\//i;
const AMALGAMATION = /(^|\/)g(test|mock)-all\.cc$/;
const VITAL = /\b(main|setUp|tearDown|suiteSetUp|suiteTearDown)\s*\(/;

export const C_EXAMINER: Examiner = {
  code: /\.(c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
  isOwn: (file, text) => !isBeside(file) && !/(^|\/)(t|checks?|specs?)\/|test/i.test(file) && !frameworkOf(text, []),
  isLent: (file) => FRAMEWORK.test(file),
  runnerOf: (suite) =>
    [...new Set([...testsOf(suite).values()].map(({ name }) => name))].join(" and ") || "The compiler",
  adapt: (suite) => adapted(suite).texts,
  itemsIn: (_, text) => itemsIn(text),
  async furnish(suite, { home }) {
    mkdirSync(join(home, "_stand-ins"));
    for (const [file, text] of adapted(suite).standIns) writeFileSync(join(home, "_stand-ins", file), text);
    return "export LC_ALL=C";
  },
  programsOf,
  faultsIn,
};

function testsOf(suite: Suite): Map<string, Framework> {
  const sources = suite.named.filter((file) => SOURCE.test(file) && !FRAMEWORK.test(file));
  const included = new Map(sources.map((file) => [file, [...includedBy(file, suite).keys()]]));
  const textOf = (file: string) => suite.code.get(file) ?? "";
  return new Map(
    sources.flatMap((file): [string, Framework][] => {
      const near = (included.get(file) ?? []).filter((header) => !FRAMEWORK.test(header));
      const framework = frameworkOf(textOf(file), near.map(textOf));
      return framework ? [[file, framework]] : [];
    }),
  );
}

function adapted(suite: Suite) {
  const tests = testsOf(suite);
  const standIns = new Map<string, string>();
  const standIn = (text: string) => {
    const file = `stand-in-${sha256(text).slice(0, 12)}.h`;
    standIns.set(file, text);
    return file;
  };
  const plain = withoutEmptyMacros(suite);
  const own = [...suite.code.keys()].filter((file) => !FRAMEWORK.test(file));
  const texts = own.map((file): [string, string] => {
    const text = plain(withPublicIncludes(file, suite, standIn));
    return [file, tests.get(file)?.adapt?.(text) ?? text];
  });
  return { texts: new Map(texts), standIns };
}

/** A file whose tests cannot be told apart is compiled whole or not at all. */
function itemsIn(text: string): Item[] {
  const testOf = testFinder(text);
  const items = definitionsIn(text).map(({ start, end, head }) => ({
    start,
    end,
    test: testOf(head),
    isVital: VITAL.test(head),
  }));
  const isWhole = !items.some(({ test }) => test) && (MAIN.test(masked(text)) || frameworkOf(text, []) !== undefined);
  const calls = [...text.matchAll(/\{ int cleanroom_wants\([^;]*;[^;]*; \}/g)];
  return [
    ...items.map((item) => ({ ...item, isVital: item.isVital || isWhole })),
    ...calls.map(({ 0: call, index }) => ({ start: index, end: index + call.length })),
  ];
}

function programsOf(suite: Suite): TestProgram[] {
  const tests = testsOf(suite);
  const sources = [...suite.code.keys()].filter((file) => SOURCE.test(file));
  const isLoose = (file: string) => !FRAMEWORK.test(file) && !frameworkOf(suite.code.get(file) ?? "", []);
  const loose = sources.filter((file) => !tests.has(file) && isLoose(file));
  const inTree = (file: string) => `"$tree"/${shellLine([file])}`;
  return [...tests].map(([file, framework]) => {
    const included = includedBy(file, suite);
    const isGoogle = framework.name === "GoogleTest";
    const bundled = isGoogle ? sources.filter((it) => AMALGAMATION.test(it)) : [];
    const stems = [...included.keys()].map((header) => header.replace(/\.\w+$/, ""));
    const partners = sources.filter((it) => !isGoogle && FRAMEWORK.test(it) && stems.includes(it.replace(SOURCE, "")));
    const near = loose.filter(
      (it) =>
        `${dirname(file)}/`.startsWith(`${dirname(it)}/`) ||
        stems.some((stem) => basename(stem) === basename(it).replace(SOURCE, "")),
    );
    const support = [...bundled, ...partners, ...near].filter((it) => !included.has(it));
    const folders = [...included.values(), ...bundled.flatMap((it) => [join(it, "../.."), join(it, "../../include")])];
    const paths = ['-I "$room/_stand-ins"', ...[...new Set(folders)].map((folder) => `-I ${inTree(folder)}`)].join(" ");
    const libraries = [
      ...(isGoogle
        ? googleLibraries([file, ...included.keys()].map((it) => suite.code.get(it)).join("\n"), bundled)
        : []),
      ...([file, ...support].some((it) => CPP_SOURCE.test(it)) ? ["-lstdc++"] : []),
    ];
    // From an archive the linker takes only what is needed, so a helper that does not compile harms only its users.
    const compile = `rm -f "$out/support.a"
support() {
  object=$room/_support-$1.o
  [ -e "$object" ] || { linked ${paths} -c "$2" -o "$out/one.o" 2>/dev/null && mv "$out/one.o" "$object"; } || return
  ar rcs "$out/support.a" "$object"
}
${support.map((it) => `support ${sources.indexOf(it)} ${inTree(it)}`).join("\n")}
set --; [ ! -e "$out/support.a" ] || set -- "$out/support.a"
cd "$tree" && linked ${paths} ${shellLine([`./${file}`])} "$@" ${libraries.join(" ")} -o "$out/program"`;
    const helpers = [...included.keys()].filter((header) => !FRAMEWORK.test(header));
    return { files: [file], helpers, compile, ...framework.running(file) };
  });
}

function googleLibraries(text: string, bundled: string[]): string[] {
  const [main] = bundled.filter((file) => file.endsWith("gtest-all.cc"));
  if (main) return MAIN.test(masked(text)) ? [] : [`"$tree"/${shellLine([main.replace(/-all\.cc$/, "_main.cc")])}`];
  return [...(/\bgmock\.h/.test(text) ? ["-lgmock"] : []), "-lgtest_main", "-lgtest"];
}

/** An error in a macro or a template is put down to the line that uses it. */
function faultsIn(log: string): Fault[] {
  const faults: Fault[] = [];
  let user: Fault["at"];
  let isInError = false;
  for (const message of log.split("\n")) {
    const [, file = "", line, column, said = ""] = /^(?:\.\/)?(\S[^:]*):(\d+):(\d+): +(.*)/.exec(message) ?? [];
    const at = { file, line: Number(line), column: Number(column) };
    const last = faults.at(-1);
    const unlinked = /undefined (?:reference to [`']|symbol: )(?:[\w:]*::)?(\w+)/.exec(message)?.[1];
    if (unlinked) faults.push({ message: message.replace(/.*(?=undefined )/, ""), name: unlinked });
    else if (/^(fatal )?error/.test(said)) {
      const name = /(?:implicit declaration of|call to undeclared) function '(\w+)'/.exec(said)?.[1];
      faults.push({ message: message.replace(/^\.\//, ""), at: user ?? at, name, isLack: said.startsWith("fatal") });
      isInError = true;
    } else if (said.startsWith("warning")) isInError = false;
    else if (said === "required from here") user = at;
    else if (/: In (function|member function)|: At global scope/.test(message)) user = undefined;
    else if (last && isInError && /^note: in (expansion of macro|instantiation of)/.test(said)) last.at = at;
  }
  return faults;
}
