// A generated original of any size, and the scripted model that rebuilds it. Each module holds functions that price an
// amount by bands. The original tests each band in turn, and the new code looks it up in a table.
import { createHash } from "node:crypto";
import { goodFiles } from "../../test/support/scripted-roles.js";

const FOUNDATION = "unit-foundation";
const BAND = 10;
const CASES_A_FUNCTION = 6;
const range = (length) => Array.from({ length }, (_, at) => at);
const lines = (...parts) => `${parts.flat(2).join("\n")}\n`;

/** `{ original, turnsFor }`: the source's files by path, and for a brief the calls of each turn. */
export function tariffs({ modules: count, functions, bands }) {
  const modules = range(count).map((at) => moduleAt(at, functions, bands));
  return { original: originalOf(modules), turnsFor: (brief) => turnsFor(modules, brief) };
}

export function seatOf(brief) {
  const [, id, step, unit] = /^Session (([a-z]+)(?:\.([a-z0-9-]+))?\.\d+)\. /m.exec(brief);
  return { id, step, unit };
}

function moduleAt(at, functions, bands) {
  const stem = `zone${String(at + 1).padStart(2, "0")}`;
  const prices = range(functions).map((number) => {
    const name = `${stem}Price${number + 1}`;
    const bytes = createHash("shake256", { outputLength: 2 * bands })
      .update(name)
      .digest();
    return { name, bands: range(bands).map((band) => ({ rate: 2 + bytes[2 * band], fee: 1 + bytes[2 * band + 1] })) };
  });
  return { stem, unit: `unit-${stem}`, source: `lib/ladder-${at + 1}.js`, prices };
}

function originalOf(modules) {
  const codeOf = ({ name, bands }) => [
    `function ${name}(billedQuantity) {`,
    ...bands.flatMap(({ rate, fee }, band) => [
      `  if (billedQuantity < ${BAND * (band + 1)}) {`,
      `    return billedQuantity * ${rate} + ${fee};`,
      "  }",
    ]),
    "  return -1;",
    "}",
    "",
  ];
  const moduleOf = ({ prices }) =>
    lines(prices.map(codeOf), `module.exports = { ${prices.map(({ name }) => name).join(", ")} };`);
  return {
    "package.json": '{ "name": "tariffs", "version": "1.0.0", "main": "lib/front-door.js" }\n',
    "lib/front-door.js": lines(modules.map(({ source }) => `Object.assign(exports, require("../${source}"));`)),
    ...Object.fromEntries(modules.map((module) => [module.source, moduleOf(module)])),
  };
}

/** A session looks around, and then hands in. */
function turnsFor(modules, brief) {
  const { step, unit } = seatOf(brief);
  const own = modules.find((module) => module.unit === unit);
  const files = goodFiles({ step, unit, units: [FOUNDATION, ...modules.map((module) => module.unit)], brief });
  (own ? BEHAVIOUR : WHOLE)[step]?.(files, own ?? modules);
  const call = (name, args = {}) => ({ name, arguments: args });
  const reads =
    own && ["analyse", "verify"].includes(step) ? [call("read_file", { path: `source/${own.source}` })] : [];
  const edits = own && step === "implement" ? [call("edit_file", tickOff(own))] : [];
  const writes = Object.entries(files).map(([path, content]) => call("write_file", { path, content }));
  return [
    [call("list_files"), ...reads],
    [...writes, ...edits, call("submit")],
  ];
}

/** Every unit changes its own line of one file, so each landing is a real merge, and their order does not matter. */
function tickOff({ stem }) {
  return { path: "code/docs/zones.md", old_text: `${stem} is to come.`, new_text: `${stem} is built.` };
}

/** Two files, each within the default limit on lines. */
function partsOf(stem, prices) {
  return [0, 1].map((half) => [`${stem}-${half + 1}.js`, prices.filter((_, at) => at % 2 === half)]);
}

function plan(files, paths) {
  files["out/skeleton-draft.json"].entry = { module: "src/index.js" };
  const [item] = files["out/plan-draft.json"].work_items;
  item.architecture_area_refs.push("manual");
  item.target_paths.push("docs/zones.md", ...paths);
}

const WHOLE = {
  decompose(files, modules) {
    const [foundation, ...units] = files["out/units.json"].units;
    // The index numbers its files in the order of their paths.
    const paths = Object.keys(originalOf(modules)).sort();
    const refOf = (path) => `source-index:file-${String(paths.indexOf(path) + 1).padStart(6, "0")}`;
    foundation.source_index_refs = ["package.json", "lib/front-door.js"].map(refOf);
    for (const [at, unit] of units.entries()) unit.source_index_refs = [refOf(modules[at].source)];
  },
  analyse(files) {
    for (const path of Object.keys(files)) {
      const text = JSON.stringify(files[path]).replaceAll("wordtally", "tariffs");
      files[path] = JSON.parse(text.replace(/source\/lib[^"]*/, "source/package.json"));
    }
  },
  plan: (files, modules) =>
    plan(files, ["src/index.js", "src/priced.js", ...modules.map(({ stem }) => `src/${stem}.js`)]),
  implement(files, modules) {
    for (const path of ["code/package.json", "code/checks/foundation.js"])
      files[path] = files[path].replace("wordtally", "tariffs");
    files["code/src/index.js"] = lines(modules.map(({ stem }) => `export * from "./${stem}.js";`));
    files["code/src/priced.js"] = lines(
      "export const priced = (rows) => (items) => {",
      `  const row = rows[Math.max(0, Math.floor(items / ${BAND}))];`,
      "  return row ? row.fee + row.each * items : -1;",
      "};",
    );
    files["code/docs/zones.md"] = lines(modules.map(({ stem }) => `${stem} is to come.\n`));
    for (const { stem } of modules) files[`code/src/${stem}.js`] = "export {};\n";
  },
};

const BEHAVIOUR = {
  analyse(files, { stem, source, prices }) {
    const spec = files["out/spec-draft.json"];
    const [[surface], [claim], [scenario]] = [spec.public_surface, spec.observable_behaviors, spec.test_scenarios];
    const inWords = ({ rate, fee }, band) => `From ${BAND * band} on, the fee is ${fee} and each item costs ${rate}.`;
    spec.summary = `The prices of ${stem}.`;
    spec.public_surface = prices.map(({ name }) => ({ ...surface, name }));
    spec.observable_behaviors = prices.map(({ name, bands }, at) => ({
      ...claim,
      claim_id: `c${at}`,
      claim: `${name} prices an order. ${bands.map(inWords).join(" ")} Past the last band it gives minus one.`,
    }));
    spec.test_scenarios = prices.map(({ name }, at) => ({
      ...scenario,
      scenario_id: `s${at}`,
      scenario: `Use ${name}.`,
      coverage: [`c${at}`, `public_surface:spec-${stem}:function:${name}`],
    }));
    files["out/analysis.json"].evidence[0].evidence_location_ref = `source/${source}`;
  },
  cases(files, { prices }) {
    files["out/cases.json"].cases = prices.flatMap(({ name, bands }) =>
      range(CASES_A_FUNCTION).map((at) => {
        const band = (5 * at) % bands.length;
        const amount = BAND * band + at;
        return { call: name, args: [amount], returns: amount * bands[band].rate + bands[band].fee };
      }),
    );
  },
  plan: (files, { stem, prices }) =>
    plan(
      files,
      partsOf(stem, prices).map(([part]) => `src/${part}`),
    ),
  implement(files, { stem, prices }) {
    const tableOf = ({ name, bands }) => [
      `export const ${name} = priced([`,
      ...bands.map(({ rate, fee }) => `  {\n    fee: ${fee}, each: ${rate},\n  },`),
      "]);",
      "",
    ];
    for (const [part, own] of partsOf(stem, prices))
      files[`code/src/${part}`] = lines('import { priced } from "./priced.js";\n', own.map(tableOf));
    files[`code/src/${stem}.js`] = lines(partsOf(stem, prices).map(([part]) => `export * from "./${part}";`));
    const [{ name, bands }] = prices;
    const check = `code/checks/${stem}.js`;
    files[check] = files[check].replace(/(?<=const good = ).*/, `built.${name}(0) === ${bands[0].fee};`);
  },
};
