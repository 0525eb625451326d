import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { caseSetRef, REFS } from "../../src/task/layout.js";
import { summarize } from "../../src/views/summary.js";
import { cleanroom } from "../support/cli.js";
import { call, handIn, ORIGINAL, scriptedTask, tries, unitDraft } from "../support/scripted.js";

const UNIT = "unit-lines";
const SPEC = "out/spec-draft.json";

const PROGRAM = `#!/bin/sh
# Dispatches on the opening word alone, and pays no heed to whatever trails behind it.
case "$1" in
  "") printf 'lineTotal %d\\n' "$(wc -l)" ;;
  add) cat >> log.txt ;;
  *) printf 'no %s\\n' "$1"; exit 2 ;;
esac
`;

const REBUILT = `import { appendFileSync, readFileSync } from "node:fs";
export const lines = (text) => text.split("\\n").length - 1;
if (process.argv[1].endsWith("src/lines.js")) {
  const verb = process.argv[2];
  if (verb === "add") appendFileSync("log.txt", readFileSync(0));
  else console.log(verb ? "no " + verb : "lineTotal " + lines(readFileSync(0, "utf8")));
  if (verb && verb !== "add") process.exitCode = 2;
}
`;

const CASES = ["oak", "elm", "fir", "yew"].flatMap((word, at) => [
  { argv: [], stdin: `${word}\n`.repeat(at), stdout: `lineTotal ${at}\n`, covers: ["lineTotal"] },
  { argv: ["add"], stdin: word, files: { "log.txt": "ash " }, stdout: "", files_after: { "log.txt": `ash ${word}` } },
  { argv: [word], stdout: `no ${word}\n`, exit_code: 2, covers: ["echoedWord"] },
]);

function observed(files) {
  files["out/analysis.json"].evidence[0] = {
    evidence_id: "e1",
    evidence_type: "runtime-observation",
    description: "What the program gave.",
    evidence_location_ref: "probe",
  };
}

const SCRIPT = {
  decompose(files) {
    const unit = (id) => ({ ...unitDraft(id), source_index_refs: ["black-box:program"] });
    files["out/units.json"].units = [unit(UNIT)];
  },
  [`analyse.${UNIT}`](files) {
    observed(files);
    const [spec, names] = [files[SPEC], ["lineTotal", "echoedWord"]];
    spec.summary = spec.observable_behaviors[0].claim = "It counts lines, or adds them to a log.";
    spec.public_surface = names.map((name) => ({ ...spec.public_surface[0], name }));
    spec.test_scenarios[0].scenario = "Count two lines.";
    spec.test_scenarios[0].coverage = ["c1", ...names.map((name) => `public_surface:spec-lines:function:${name}`)];
    const inputs = [{ argv: [], stdin: "a\nb\n" }, { argv: ["echoedWord"] }];
    return [[call("read_file", { path: "source/tally.sh" }), call("probe", { inputs })], handIn(files)];
  },
  cases: () =>
    [CASES.map((entry) => ({ ...entry, exit_code: 0 })), CASES].map((cases) => handIn({ "out/cases.json": { cases } })),
  [`plan.${UNIT}`](files) {
    files["out/skeleton-draft.json"].entry = { command: ["node", "./src/lines.js"] };
    return tries((faulty) => delete faulty["out/skeleton-draft.json"].entry)(files);
  },
  [`implement.${UNIT}`](files) {
    files["code/src/lines.js"] = REBUILT;
    files["code/checks/lines.js"] = files["code/checks/lines.js"].replace(/built\..*;/, 'built.lines("a\\n") === 1;');
  },
};

test("a program that may only be run is probed, rebuilt and measured, and status prints its parity", async () => {
  const room = await scriptedTask({
    original: { "tally.sh": PROGRAM },
    withCases: true,
    script: SCRIPT,
    goal: { parity_policy: { fuzz_inputs: 25 } },
    config: { original: { evidence: "black-box", command: ["./tally.sh"] }, pipeline: { polish: false } },
  });
  chmodSync(join(room.source, "tally.sh"), 0o755);
  expect(await room.run()).toMatchObject({ id: "coverage-complete" });

  const [read, probe] = room.results(`analyse.${UNIT}.1`);
  expect(read).toEqual({ outcome: "error", text: expect.stringContaining("There is no file") });
  expect(probe.text.split("\n").map((line) => JSON.parse(line.slice("1: ".length)))).toMatchObject([
    { exit_code: 0, stdout: "lineTotal 2\n" },
    { exit_code: 2, stdout: "no echoedWord\n" },
  ]);
  expect(JSON.stringify(room.server.requests)).not.toContain("pays no heed");
  const earned = room.read(REFS.publicNames).names.filter(({ spec_id }) => spec_id === "spec-lines");
  expect(earned).toMatchObject([{ name: "lineTotal", basis: "observed" }]);

  const [wrongExits, confirmed] = room.results(`cases.${UNIT}.1`, "submit");
  expect(wrongExits.text.match(/The original gives something else/g)).toHaveLength(4);
  expect(confirmed.outcome).toBe("ok");
  const { cases } = room.read(caseSetRef(UNIT));
  expect(cases.map(({ standing }) => standing)).toEqual(Array(12).fill("confirmed"));
  expect(cases[1].expected).toEqual({ exit_code: 0, stdout: "", files: { "log.txt": "ash oak" } });
  expect(room.results(`plan.${UNIT}.1`, "submit")[0].text).toContain("The cases need entry.command.");

  expect(summarize(room.task).units[0].assurance).toBe("measured");
  const { stdout } = await cleanroom(["status", "--task", room.task.dir]);
  expect(stdout.replace(/\s+/g, " ")).toContain(
    "Parity visible 6 of 6 (100%) · sealed 3 of 3 (100%) · fuzz 5 of 5 (100%) holdout 8 of 8 (100%)",
  );
});

const USAGE = `Usage: show [options] <file>

  --tree-depth <n>  stop if a folder lies deeper than this
  --dry-run         print the names, and open nothing
  --format a|b      choose a layout for each line
  --quiet           say nothing of files that are absent
  --help            print this text and exit
  --version         print the version and exit
`;
const SHOWING = {
  "show.sh": `#!/bin/sh\nif [ "$1" = --help ]; then cat <<END\n${USAGE}END\nelse echo "$1:"; cat "$(dirname "$0")/$1"; exit 3; fi\n`,
  "statements.js": ORIGINAL["lib/tally-engine.js"],
  "expressions.js":
    "const treeDepth = (rawTree) => rawTree.kids.map(treeDepth).reduce((most, one) => most > one ? most : one, 0)\n",
  "plain.sh": Array.from({ length: 30 }, (_, at) => `echo "step ${at}" | tee log${at}\n`).join(""),
};

test("a probe withholds the black box's own files, and shows its help and its exit code", async () => {
  const inputs = ["statements.js", "expressions.js", "plain.sh", "--help"].map((word) => ({ argv: [word] }));
  const room = await scriptedTask({
    workflow: 4,
    original: SHOWING,
    script: { decompose: () => [[call("probe", { inputs })]] },
    config: { original: { evidence: "black-box", command: ["./show.sh"] } },
  });
  chmodSync(join(room.source, "show.sh"), 0o755);
  await room.run();

  const lines = room.results("decompose.1", "probe")[0].text.split("\n");
  const shut = { exit_code: 3, withheld: "The program's own code shows in: stdout." };
  expect(lines.map((line) => JSON.parse(line.slice("1: ".length)))).toMatchObject([
    shut,
    shut,
    shut,
    { stdout: USAGE },
  ]);
  expect(JSON.stringify(room.server.requests)).not.toMatch(/keptChunks|rawTree|tee log/);
});
