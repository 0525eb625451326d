import { COUNTING, scriptedTask } from "./scripted.js";
import { SENTENCES } from "./scripted-roles.js";

/**
 * A `scriptedTask` of one unit on a compiled `original` that counts words. `names` are its public ones, and `evidence` a
 * place in it. `caseOf(text, count, at)` gives a case. The builders write `code`, by path, and verify with `command`.
 */
export function compiledTask({ names, evidence, caseOf, code, command, script = {}, ...options }) {
  const paths = Object.keys(code);
  const plays = {
    analyse(files) {
      const spec = files["out/spec-draft.json"];
      const claim = `${names.join(", ")} serve to count the words of a text.`;
      Object.assign(spec, { summary: claim, non_goals: [] });
      spec.public_surface[0].name = names[0];
      spec.observable_behaviors[0].claim = claim;
      spec.test_scenarios[0].scenario = "Count words.";
      spec.test_scenarios[0].coverage = ["c1", `public_surface:spec-counting:function:${names[0]}`];
      files["out/analysis.json"].evidence[0].evidence_location_ref = evidence;
    },
    cases(files) {
      files["out/cases.json"].cases = SENTENCES.slice(0, 14).map((words, at) =>
        caseOf(words.join(" "), words.length, at),
      );
    },
    plan(files) {
      const [skeleton, plan] = [files["out/skeleton-draft.json"], files["out/plan-draft.json"]];
      delete skeleton.entry;
      skeleton.areas[0].owned_path_prefixes = paths;
      Object.assign(plan.work_items[0], { target_paths: paths, test_paths: [] });
      plan.verification_strategy[0].command = command;
    },
    implement(files) {
      for (const path of Object.keys(files)) if (path.startsWith("code/")) delete files[path];
      for (const path of paths) files[`code/${path}`] = code[path];
    },
  };
  const both = Object.keys({ ...plays, ...script }).map((step) => [
    step,
    (files, seat) => {
      plays[step]?.(files);
      return script[step]?.(files, seat);
    },
  ]);
  return scriptedTask({
    workflow: 4,
    withCases: true,
    units: [COUNTING],
    config: { pipeline: { polish: false } },
    goal: { parity_policy: { fuzz_inputs: 10 } },
    ...options,
    script: Object.fromEntries(both),
  });
}
