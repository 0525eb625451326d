import { COUNTING, scriptedTask } from "./scripted.js";
import { SENTENCES } from "./scripted-roles.js";

export const MODULE = "code/src/counting.js";
export const MANIFEST = "code/package.json";

const WORDS = `const words = (s) => {
  if (typeof s !== "string") throw new TypeError("expected a string");
  return s.match(/\\S+/g) ?? [];
};
`;
export const COUNT_WORDS = `${WORDS}export const countWords = (s) => words(s).length;\n`;
export const INITIALS_OF = 'export const initialsOf = (s) => words(s).map((w) => w[0].toUpperCase()).join("");\n';
/** The original is CommonJS, so its users may import it whole. */
export const WHOLE = "export default { countWords, initialsOf };\n";

/** What good models hand in for a whole drop-in of the tiny original, as changes to the files of `goodFiles`. */
const DROP_IN = {
  analyse(files) {
    const spec = files["out/spec-draft.json"];
    const claim = "initialsOf gives each word's first letter, as a capital.";
    spec.public_surface.push({ ...spec.public_surface[0], name: "initialsOf" });
    spec.observable_behaviors.push({ ...spec.observable_behaviors[0], claim_id: "c2", claim });
    spec.test_scenarios[0].coverage.push("c2", "public_surface:spec-counting:function:initialsOf");
  },
  cases(files) {
    const initials = SENTENCES.slice(0, 8).map((words) => ({
      call: "initialsOf",
      args: [words.join(" ")],
      returns: words.map(([first]) => first.toUpperCase()).join(""),
    }));
    const { cases } = files["out/cases.json"];
    cases.splice(16, Infinity, ...initials, { call: "countWords", args: [7], raises: "type" });
  },
  implement(files) {
    files[MODULE] = COUNT_WORDS + INITIALS_OF + WHOLE;
    files[MANIFEST] = { name: "wordtally", version: "1.0.0", type: "module", main: "src/counting.js" };
  },
};

/** A `scriptedTask` of workflow 3 and one unit, which ends with no shortfall. A play gets the drop-in's files. */
export function dropInTask({ script = {}, ...options } = {}) {
  const plays = Object.keys({ ...DROP_IN, ...script }).map((key) => [
    key,
    (files, seat) => {
      DROP_IN[seat.step]?.(files);
      return script[key]?.(files, seat);
    },
  ]);
  return scriptedTask({
    workflow: 3,
    withCases: true,
    units: [COUNTING],
    config: { pipeline: { polish: false } },
    goal: { parity_policy: { fuzz_inputs: 0 } },
    ...options,
    script: Object.fromEntries(plays),
  });
}
