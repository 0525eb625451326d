import { join } from "node:path";
import { expect, test } from "vitest";
import { createReplayTask } from "../../src/admin/replay.js";
import { claimsOf } from "../../src/report/claims.js";
import { exportRecording } from "../../src/runner/recording.js";
import { runTask } from "../../src/runner/run.js";
import { driverRef, REFS, reachRef } from "../../src/task/layout.js";
import { findProgram, SYSTEM_PATH } from "../../src/wall/sandbox/system.js";
import { COUNTING, call, handIn, machine, readTree, scriptedTask, tries } from "../support/scripted.js";
import { SENTENCES } from "../support/scripted-roles.js";

const COPIED = `  for (const char *cursor = text; *cursor; cursor++) {
    if (*cursor == ' ' || *cursor == '\\t') inside = 0;
    else if (!inside) { inside = 1; total += 1; }
  }`;
const ORIGINAL = {
  "wordtally.h": "int countWords(const char *text);\ntypedef void *(*tally_allocator)(unsigned long);\n",
  "wordtally.c": `#include "wordtally.h"
int countWords(const char *text) {
  int total = 0, inside = 0;
${COPIED}
  if (text[0] == '#')
    return 0;
  return text[0] == '!' ? total + 2147483647 : total;
}
`,
};
const DRIVER = `#include <stdio.h>
#include <string.h>
#include "wordtally.h"
int main(int given, char **word) {
  if (given != 4 || strcmp(word[2], "--tell") != 0) return 2;
  printf("has %d\\n", countWords(word[3]));
}
`;
const IDLE = DRIVER.replace("countWords(word[3])", "given ? 5 : countWords(word[3])");
const CONTRACT = "Given --tell and a text, the driver prints the word has, a space, and what countWords gives.";
const run = (text) => ({ argv: ["counting", "--tell", text] });

const script = {
  analyse(files, { attempt }) {
    const spec = files["out/spec-draft.json"];
    spec.non_goals = ["tally_allocator"];
    spec.observable_surface = [{ ...spec.observable_behaviors[0], claim_id: "driver-1", claim: CONTRACT }];
    files["out/analysis.json"].evidence[0].evidence_location_ref = "source/wordtally.c";
    if (attempt > 1) {
      const edit = { path: "out/driver.c", old_text: "given ? 5 : ", new_text: "" };
      return [[call("edit_file", edit), call("probe", { inputs: [run("a b"), run("!a")] })], handIn(files)];
    }
    const inputs = [run("a"), { argv: ["counting"] }, { script: 'int puts(); int main() { puts("hi"); }' }];
    const withDriver = (source, change) => handIn({ ...files, "out/driver.c": source, ...change });
    const copying = `int main() { char *text = ""; int total, inside; /* countWords */\n${COPIED}\n}`;
    return [
      handIn(files),
      withDriver(copying, { "out/spec-draft.json": { ...spec, observable_surface: [] } }),
      withDriver(DRIVER.replace("word[3]", "absent")),
      [call("write_file", { path: "out/driver.c", content: IDLE }), call("probe", { inputs })],
      handIn(files),
    ];
  },
  cases(files, { attempt }) {
    const sentences = SENTENCES.filter((words) => attempt > 1 || words.length === 5);
    const cases = sentences.map((words) => ({
      ...run(words.join(" ")),
      stdout: `has ${words.length}\n`,
      covers: ["countWords"],
    }));
    files["out/cases.json"] = { cases };
    if (attempt === 1) return undefined;
    const adding =
      (...more) =>
      (copy) =>
        void copy["out/cases.json"].cases.push(...more);
    return tries(
      adding({ call: "countWords", args: ["a"], returns: 1 }),
      adding({ argv: ["counting", "--ask"], stdout: "" }, { ...run("!a"), stdout: "has 1\n" }),
    )(files);
  },
  widen(files) {
    files["out/widening.json"] = { inputs: [run("# a remark")] };
  },
  plan(files) {
    files["out/skeleton-draft.json"].entry = { command: ["node", "./checks/driver.js"] };
    files["out/skeleton-draft.json"].areas[0].owned_path_prefixes.push("README.md");
    files["out/skeleton-draft.json"].mapping = {
      names: { rule: "They stay." },
      errors: { rule: "There are none.", merged: [] },
      options: { rule: "There are none.", as: "last-object" },
      absent: { rule: "There are none.", as: ["null"] },
    };
    files["out/plan-draft.json"].work_items[0].target_paths.push("checks/driver.js", "package.json");
  },
  implement(files) {
    files["code/package.json"] = { name: "wordtally", version: "1.0.0", type: "module", main: "src/counting.js" };
    files["code/src/counting.js"] =
      "export const countWords = (s) => s.replace(/^#.*/s, '').match(/[^ \\t]+/g)?.length ?? 0;\n";
    files["code/checks/driver.js"] =
      'import { countWords } from "../src/counting.js";\n\nconsole.log("has", countWords(process.argv[4]));\n';
  },
};

test.skipIf(["cc", "ar", "nm"].some((name) => !findProgram(name, SYSTEM_PATH)))(
  "a C library is ported through drivers, and its recording replays",
  { timeout: 300_000 },
  async () => {
    const room = await scriptedTask({
      workflow: 4,
      original: ORIGINAL,
      withCases: true,
      units: [COUNTING],
      config: { pipeline: { polish: false } },
      goal: { parity_policy: { fuzz_inputs: 25 } },
      script,
    });
    const stop = await room.run();
    expect(stop.id, stop.message).toBe("coverage-complete");
    const said = (session, tool) => room.results(session, tool).map(({ text }) => text);

    const [missing, copied, broken] = said("analyse.unit-counting.1", "submit");
    expect(missing).toContain("out/driver.c: The file is missing.");
    for (const fault of ["driver's contract", "never calls countWords", "follows the original", "it exits with 0"])
      expect(copied).toContain(fault);
    expect(broken).toMatch(/It does not compile: .*absent/);
    expect(said("analyse.unit-counting.1", "probe")[0]).toMatch(/^1: .*has 5.*\n2: .*exits with 2.*\n3: .*"hi/);
    expect(room.brief("analyse.unit-counting.2")).toContain("The cases run no line of the unit");
    expect(said("analyse.unit-counting.2", "probe")[0]).toMatch(/^1: .*has 2.*\n2: .*Undefined behaviour/);

    const [called, outside] = said("cases.unit-counting.2", "submit");
    expect(called).toContain("with the driver's name first: counting");
    expect(outside).toMatch(/Keep to its contract.*\n.*has undefined behaviour/);

    expect(room.brief("widen.unit-counting.1")).toContain("source/wordtally.c: 1 of 8");
    expect(room.read(reachRef(COUNTING)).lines).toEqual({ reached: 8, total: 8 });

    expect(room.brief("diagnose.1")).toMatch(/tally_allocator[^#]*#+ This is a port.*needs no ticket/s);

    expect(room.read(driverRef(COUNTING)).source).toBe(DRIVER);
    expect(room.sentToDenied() + JSON.stringify(readTree(room.task.roots.clean))).not.toContain("strcmp");
    const { fuzz, holdout } = room.read(REFS.parity);
    expect(Math.min(fuzz.total, holdout.total)).toBeGreaterThan(0);
    expect([fuzz.passed, holdout.passed]).toEqual([fuzz.total, holdout.total]);
    expect(JSON.stringify(claimsOf([...room.task.store.journal.entries()]))).toContain("measured through drivers");

    const { folder } = await exportRecording(room.task, join(room.home, "recording"));
    const replay = createReplayTask(folder, { base: join(room.home, "replay"), sources: [room.source] });
    expect((await runTask(replay, { mode: "unattended", machine })).id).toBe("coverage-complete");
    expect(replay.store.read(REFS.parity).holdout.total).toBe(holdout.total);
  },
);
