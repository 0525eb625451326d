import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Node } from "web-tree-sitter";
import { UserError } from "../../../support/errors.js";
import { shellLine } from "../../../support/text.js";
import { readRegularFile } from "../../../wall/safe-files.js";
import { entries } from "../../../wall/sandbox/system.js";
import type { Examiner, Fault, Item, Suite, TestProgram } from "../examiner.js";
import { masked } from "../masked.js";
import { findingsIn } from "./exam-report.js";
import { JVM_FLAGS } from "./run.js";

const LAUNCHER = /^junit-platform-console-standalone.*\.jar$/;
/** The launcher holds its own version of these. */
const PART_OF_JUNIT = /^junit(-\d|-(jupiter|platform|vintage))/;
const TEST =
  /@([\w.]*\.)?(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b|\bpublic\s+void\s+test\w*\s*\(\s*\)/;
const VITAL = /@(Before|After|Override|Rule|ClassRule|RegisterExtension)|\b(setUp|tearDown)\s*\(/;
/** The library's own jars come last, since the original's hold another version of JUnit. */
const CLASS_PATH = `"$built/classes:$room/_lent/*:$room/_junit.jar:$built/lib/*"`;
const TIME_OUT = ["default=30s", "thread.mode.default=SEPARATE_THREAD"].map(
  (it) => `--config=junit.jupiter.execution.timeout.${it}`,
);

export const JAVA_EXAMINER: Examiner = {
  code: /\.java$/,
  isOwn: (file) => file.startsWith("src/main/") || !/(^|\/)tests?\/|Tests?\.java$/.test(file),
  runnerOf: () => "JUnit",
  itemsIn: (root) => root.namedChildren.flatMap(itemsOf),
  async furnish(suite, { home }) {
    lendJars(suite, home);
    return "options=$JAVA_TOOL_OPTIONS; unset JAVA_TOOL_OPTIONS; export options";
  },
  programsOf,
  faultsIn,
};

/** A jar that holds a class of the original is left out. Its index spells the names of its files plainly. */
function lendJars({ root, installed, product }: Suite, home: string): void {
  const jars = [...installed, root].flatMap((folder) => entries(join(folder, "lib"), /\.jar$/));
  const launcher = jars.find((jar) => LAUNCHER.test(basename(jar)));
  const bytes = launcher && readRegularFile(launcher);
  if (!bytes) {
    throw new UserError("EXAM_RUNNER_MISSING", "The exam needs JUnit's console launcher, which has not been fetched.", {
      remedy:
        "Add --fetch, or put junit-platform-console-standalone.jar, 1.10 or later, into the source's folder `lib`.",
    });
  }
  writeFileSync(join(home, "_junit.jar"), bytes);
  const own = [...product.keys()].filter((file) => /(?<!-info)\.java$/.test(file));
  const classes = own.slice(0, 50).map((file) => file.replace(/^(.*\/java|src)\//, "").replace(/java$/, "class"));
  mkdirSync(join(home, "_lent"));
  for (const jar of jars.filter((path) => !PART_OF_JUNIT.test(basename(path)))) {
    const content = readRegularFile(jar);
    if (content && !classes.some((name) => content.includes(name)))
      writeFileSync(join(home, "_lent", basename(jar)), content);
  }
}

/**
 * The launcher gives the tests a class loader of their own. They are thus in another package than the library, whatever
 * they declare, and the JVM refuses them what is not public.
 */
function programsOf({ named, code }: Suite): TestProgram[] {
  const files = [...code.keys()].filter((file) => !/\/resources\/|module-info\.java$/.test(file));
  const classes = named.flatMap((file) => {
    const text = masked(code.get(file) ?? "");
    const name = basename(file, ".java");
    const isAbstract = new RegExp(`(abstract\\s+class|interface)\\s+${name.replace(/\W/g, ".")}\\b`).test(text);
    const isTest = TEST.test(text) || (/^Test|Test(s|Case)?$/.test(name) && /\b(extends|implements)\b/.test(text));
    const home = /^\s*package\s+([\w.]+)/m.exec(text)?.[1];
    return files.includes(file) && isTest && !isAbstract ? { file, name: home ? `${home}.${name}` : name } : [];
  });
  const javac = [
    "javac",
    ...JVM_FLAGS.map((flag) => `-J${flag}`),
    "-encoding",
    "UTF-8",
    "-proc:none",
    "-nowarn",
    "-parameters",
  ];
  const compile = `cd "$tree"; rm -rf "$out/classes"; mkdir "$out/classes"
for file in ${shellLine(files)}; do [ ! -f "$file" ] || printf '"./%s"\\n' "$file"; done >"$out/sources"
${shellLine(javac)} -Xmaxerrs 9999 -cp ${CLASS_PATH} -d "$out/classes" @"$out/sources"`;
  const launch = (name: string) =>
    `${shellLine(["java", ...JVM_FLAGS, "-ea", "-Dfile.encoding=UTF-8"])} $options -cp "$1" org.junit.platform.console.ConsoleLauncher \\
  execute --details=none -cp "$2/classes:src/test/resources" --reports-dir "$2/reports" ${shellLine([...TIME_OUT, `--select-class=${name}`])}`;
  const trials = classes.map(({ file, name }) => ({
    file,
    folder: ".",
    isLong: true,
    line: `sh -c ${shellLine([`rm -rf "$2/reports"; ${launch(name)} >"$2/said" 2>&1; cat "$2"/reports/*.xml || tail "$2/said"`])} sh ${CLASS_PATH} "$out"`,
    read: findingsIn,
  }));
  return classes.length > 0 ? [{ files, helpers: [], compile, trials: () => trials }] : [];
}

/** Imports, and the members of classes at any depth. */
function itemsOf(node: Node | null): Item[] {
  if (!node || node.type.endsWith("comment") || node.type === "package_declaration") return [];
  const item = { start: node.startIndex, end: node.endIndex };
  const body = node.childForFieldName("body");
  const head = node.text.slice(0, (body ?? node).startIndex - node.startIndex);
  if (node.type === "class_declaration") return [item, ...(body?.namedChildren.flatMap(itemsOf) ?? [])];
  const test = node.type === "method_declaration" && TEST.test(head) ? node.childForFieldName("name")?.text : undefined;
  const isUnnamed = ["static_initializer", "block", "constructor_declaration"].includes(node.type);
  return [{ ...item, test, isVital: !test && (isUnnamed || VITAL.test(body ? head : node.text)) }];
}

/** javac shows the line, a caret under the column, and then what it did not find. */
function faultsIn(log: string): Fault[] {
  const errors = log.matchAll(/^(?:\.\/)?(\S+\.java):(\d+): error: (.*)\n(?:.*\n(\s*\^)\n(?: +(symbol:.*))?)?/gm);
  return [...errors].map(([, file = "", line, said = "", caret, symbol = ""]) => ({
    message: `${file}:${line}: ${said} ${symbol}`.replace(/\s+/g, " ").trim(),
    at: { file, line: Number(line), column: caret?.length },
    isLack: /^package \S+ does not exist/.test(said),
  }));
}
