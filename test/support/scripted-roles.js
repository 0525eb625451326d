/** A tiny original. `splitIntoChunks` and `GAP_BETWEEN_WORDS` are private; the two functions of the README are public. */
export const ORIGINAL = {
  "package.json": '{ "name": "wordtally", "version": "1.0.0", "main": "lib/tally-engine.js" }\n',
  "README.md":
    "# wordtally\n\n`countWords(text)` tells how many words a text has. `initialsOf(text)` abbreviates it.\n",
  "lib/tally-engine.js": `// Runs of blanks collapse before anything else happens, so that a stray tab never yields a phantom empty word.
const GAP_BETWEEN_WORDS = /\\s+/;

function splitIntoChunks(rawText) {
  if (typeof rawText !== "string") throw new TypeError("expected a string");
  const keptChunks = [];
  for (const chunk of rawText.split(GAP_BETWEEN_WORDS)) {
    if (chunk.length > 0) keptChunks.push(chunk);
  }
  return keptChunks;
}

function countWords(text) {
  return splitIntoChunks(text).length;
}

function initialsOf(text) {
  let gatheredLetters = "";
  for (const chunk of splitIntoChunks(text)) gatheredLetters += chunk[0].toUpperCase();
  return gatheredLetters;
}

module.exports = { countWords, initialsOf };
`,
  "test/tally-engine.test.js": `const assert = require("node:assert");
const { countWords } = require("../lib/tally-engine.js");

assert.strictEqual(countWords("  red   green "), 2);
`,
};

const WORDS = "oak birch larch elm rowan yew maple fir hazel pine alder teak cedar".split(" ");

/** The inputs of the scripted cases, as lists of words. No two have the same initials. */
export const SENTENCES = Array.from({ length: 26 }, (_, at) =>
  Array.from({ length: 5 + (at % 2) }, (_, word) => WORDS[(at + word * (1 + (at % 3))) % WORDS.length]),
);

const COUNTING = {
  name: "countWords",
  kind: "function",
  claim: "countWords gives the number of words.",
  code: "export const countWords = (s) => s.match(/\\S+/g)?.length ?? 0;\n",
  check: 'built.countWords("a b c") === 3',
};

/** What each unit builds. A unit that is not listed builds the same as unit-counting, in files of its own. */
const FEATURES = {
  "unit-foundation": {
    name: "wordtally",
    kind: "package",
    claim: "The package is called wordtally.",
    path: "package.json",
    code: '{\n  "type": "module",\n  "name": "wordtally"\n}\n',
    check: 'JSON.parse(readFileSync("package.json")).name === "wordtally"',
  },
  "unit-initials": {
    name: "initialsOf",
    kind: "function",
    claim: "initialsOf gives each word's first letter, as a capital.",
    code: 'export const initialsOf = (s) => s.replace(/\\s*(\\S)\\S*\\s*/g, "$1").toUpperCase();\n',
    check: 'built.initialsOf("a b") === "AB"',
  },
};

export function unitDraft(unit_id) {
  return {
    unit_id,
    unit_kind: unit_id === "unit-foundation" ? "foundation" : "behavior",
    description: `All that belongs to ${unit_id}.`,
    intent: `Provide the ${unit_id.replace("unit-", "")} part.`,
    spec_outline: "behavior",
    source_index_refs: ["source-index:batch-0001"],
  };
}

/** The files, by mount path, that a good model hands in at a step. */
export function goodFiles({ step, unit, units, brief }) {
  if (step === "decompose") return { "out/units.json": { units: units.map(unitDraft) } };
  if (step === "diagnose") return { "out/diagnosis.json": { summary: "The goal leaves it all out.", tickets: [] } };
  if (!unit) return STEPS[step]({ stem: "the last touches" });
  const stem = unit.replace("unit-", "");
  const feature = { path: `src/${stem}.js`, testPath: `checks/${stem}.js`, ...(FEATURES[unit] ?? COUNTING) };
  const obligations = [...new Set(brief.match(/(?<=^- )public_surface:.*$/gm))];
  return STEPS[step]({ ...feature, unit, stem, brief, obligations });
}

const STEPS = {
  analyse: ({ stem, name, kind, claim, brief }) => ({
    "out/spec-draft.json": {
      summary: claim,
      compatibility_level: "behavior-compatible",
      evidence_status: "observed",
      confidence: "high",
      leakage_risk: "low",
      ...(brief.includes("## Its public surface") && {
        non_goals: ["countWords and initialsOf do no more than is claimed."],
      }),
      public_surface: [{ name, kind, visibility: "public", compatibility_reason: "Callers use it." }],
      observable_behaviors: [{ claim_id: "c1", claim, evidence_status: "observed", evidence_refs: ["e1"] }],
      test_scenarios: [
        {
          scenario_id: "s1",
          scenario: `Use ${name}.`,
          expected_result: "It is as claimed.",
          coverage: ["c1", `public_surface:spec-${stem}:${kind}:${name}`],
        },
      ],
    },
    "out/analysis.json": {
      evidence: [
        {
          evidence_id: "e1",
          evidence_type: "source-observation",
          description: "The public functions.",
          evidence_location_ref: "source/lib/tally-engine.js:13-23",
        },
      ],
    },
  }),

  sanitize: () => ({ "out/sanitizer-review.json": { status: "passed", notes: "Nothing had to change." } }),

  cases: ({ name }) => ({
    "out/cases.json": {
      cases: SENTENCES.map((words) => ({
        call: name,
        args: [words.join(" ")],
        returns: name === "countWords" ? words.length : words.map(([first]) => first.toUpperCase()).join(""),
      })),
    },
  }),

  widen({ brief }) {
    const paths = brief.match(/(?<=^- )source\/.*(?=: \d+ of \d+$)/gm);
    const explained = paths.map((path) => ({ path, from: 1, to: 9999, reason: "Another unit has this behaviour." }));
    return { "out/widening.json": { inputs: [], explained } };
  },

  outline(feature) {
    const skeleton = STEPS.plan(feature)["out/skeleton-draft.json"];
    skeleton.areas[0].spec_ids = [...new Set(["spec-foundation", `spec-${feature.stem}`])];
    return { "out/skeleton-draft.json": skeleton };
  },

  appraise: (feature) => STEPS.verify(feature),

  plan: ({ path, testPath, obligations }) => ({
    "out/skeleton-draft.json": {
      architecture_summary: "One small library.",
      entry: { module: path },
      areas: [
        {
          area_id: "library",
          purpose: "The library.",
          owned_path_prefixes: ["package.json", "src/", "checks/"],
          responsibilities: ["All behaviour."],
        },
        { area_id: "manual", purpose: "The manual.", owned_path_prefixes: ["docs/"], responsibilities: ["Prose."] },
      ],
    },
    "out/plan-draft.json": {
      foundation_summary: "Plain modules.",
      work_items: [
        {
          work_item_id: "w1",
          summary: "Build it.",
          architecture_area_refs: ["library"],
          public_contract_refs: obligations,
          target_paths: [path],
          test_paths: [testPath],
          acceptance_criteria: ["The scenario passes."],
        },
      ],
      verification_strategy: [{ command_id: "tests", command: ["node", testPath], run_type: "test", purpose: "Test." }],
    },
  }),

  implement: ({ path, testPath, code, check }) => ({
    [`code/${path}`]: code,
    [`code/${testPath}`]: [
      path.endsWith(".js") ? `import * as built from "../${path}";` : 'import { readFileSync } from "node:fs";',
      `const good = ${check};`,
      'console.log(good ? "1 passed, 0 failed" : "0 passed, 1 failed");',
      "process.exitCode = good ? 0 : 1;\n",
    ].join("\n"),
    "out/implementation-draft.json": { final_status: "complete", summary: "Built.", completed_work_items: ["w1"] },
    "out/qc-draft.json": { architecture_status: "aligned", leakage_status: "passed", untested_scenarios: [] },
  }),

  polish: ({ stem }) => ({ "out/polish-draft.json": { final_status: "passed", commit_message: `Add ${stem}` } }),

  verify: ({ obligations, brief }) => ({
    "out/coverage-verdict.json": {
      summary: "It behaves like the original.",
      obligations: obligations.map((ref) => ({ ref, status: "covered" })),
      resolved_tickets: brief.match(/(?<=^- )ticket-[a-z0-9-]+/gm) ?? [],
      resemblance: { verdict: "independent", notes: "It is built another way." },
    },
  }),
};
