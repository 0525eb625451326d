import { checksOf } from "./planted-checks.js";
import { differencesOf } from "./planted-oracle.js";

/** The oracle is sized as if a run fuzzed at least so many inputs. */
const LEAST_FUZZED = 3000;

/** For each mutant, the first `check` that notices it, and its `change`: "behaviour", "wording" or none. */
export async function judge(copies, mutants, { seed, paths, times, say }) {
  const checks = await checksOf(copies);
  say("  The checks have been tried on the unmutated code");
  const control = { path: paths[0], line: 1, removed: [], added: [] };
  const noticedBy = new Map();
  for (const check of checks) {
    const noticed = await check.run([...mutants.filter((mutant) => !noticedBy.has(mutant)), control]);
    if (noticed.has(control)) throw new Error(`The ${check.name} fail on a copy with no change, so they are unsteady.`);
    for (const mutant of noticed.keys()) noticedBy.set(mutant, check);
    say(`  ${String(noticed.size).padStart(4)} first noticed by the ${check.size} ${check.name}`);
  }

  // The rebuild's own tests may look at what no caller sees, so their failure proves no change of behaviour.
  const unproven = mutants.filter((mutant) => !noticedBy.has(mutant) || noticedBy.get(mutant).isOwn);
  const count = times * Math.max(LEAST_FUZZED, checks.find(({ isFuzz }) => isFuzz).size);
  const { found, compared } = await differencesOf(copies, unproven, { seed, count, paths });
  say(`  The oracle compared ${unproven.length} mutants with the rebuild, on up to ${compared} inputs`);

  return mutants.map((mutant) => {
    const difference = found.get(mutant);
    const change = !unproven.includes(mutant)
      ? "behaviour"
      : difference && (difference.wording ? "wording" : "behaviour");
    return { mutant, check: noticedBy.get(mutant), difference, change };
  });
}
