// Measures 1,000 library cases, run on a Node and a Python library in the sandbox and compared. Needs a build.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runLibraryCases } from "../dist/src/parity/library.js";
import { sameValue } from "../dist/src/parity/values.js";
import { openSandbox } from "../dist/src/wall/sandbox/open.js";
import { findToolchain } from "../dist/src/wall/sandbox/toolchain.js";
import { median, report } from "./support/figures.js";

const LIMITS = { timeoutSeconds: 60, memoryMb: 2048, processes: 512 };
const NODE = `exports.parsePairs = (text, { pairSeparator }) =>
  Object.fromEntries(text.split(pairSeparator).map((pair) => pair.split("=")));`;
const PYTHON = `def parse_pairs(text, pair_separator):
    return dict(pair.split("=") for pair in text.split(pair_separator))`;

const inputs = Array.from({ length: 1000 }, (_, n) => {
  const text = Array.from({ length: 1 + (n % 20) }, (_, at) => `key${at}=${n * at}`).join(";");
  return { calls: [{ call: "parsePairs", args: [text], options: { pairSeparator: ";" } }] };
});
const sandbox = await openSandbox({ backend: "auto" });
const work = mkdtempSync(join(tmpdir(), "cleanroom-scoring-speed-"));

try {
  const original = await side("javascript", "pairs.cjs", NODE, {
    adapter: "node",
    module: "pairs.cjs",
    paths: [],
    spelling: "same",
  });
  const rebuilt = await side("python", "pairs.py", PYTHON, {
    adapter: "python",
    module: "pairs",
    paths: ["."],
    spelling: "native",
  });
  const seconds = [];
  for (let round = 0; round < 5; round++) {
    const start = performance.now();
    const expected = await original();
    const actual = await rebuilt();
    const wrong = expected.findIndex(
      ({ returns }, at) => !returns || !sameValue(returns, actual[at].returns, "across-languages"),
    );
    if (wrong >= 0) throw new Error(`Case ${wrong} differs: ${JSON.stringify([expected[wrong], actual[wrong]])}`);
    seconds.push((performance.now() - start) / 1000);
  }
  report(`1,000 cases on both sides (${sandbox.backend}, median of 5)`, median(seconds), 5, "s");
} finally {
  rmSync(work, { recursive: true, force: true });
}

async function side(language, file, code, library) {
  const scratch = join(work, language);
  mkdirSync(scratch);
  writeFileSync(join(scratch, file), code);
  const toolchain = await findToolchain({ language });
  const execute = (argv) => sandbox.run({ argv, scratch, readOnly: {}, hidden: [], toolchain, limits: LIMITS });
  return () => runLibraryCases({ scratch, execute }, library, inputs);
}
