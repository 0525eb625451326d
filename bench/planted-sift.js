// Runs many inputs on many mutants at the cost of few runs: mutants go together, and alone only where that differs.

const BATCH = 1000;
const MOST_SUSPECTS = 12;

/**
 * By mutant, an item on which it differs when it is planted alone. The `trial` has three functions, each of which
 * returns items: `prepare` adds what is expected, `differing` runs mutants, and `sound` drops what differs by no fault of theirs.
 */
export async function sift(mutants, items, { linesApart, ...trial }) {
  const found = new Map();
  const open = (group) => group.filter((mutant) => !found.has(mutant));

  const blame = async (group, differing) => {
    if (differing.length === 0) return;
    if (group.length === 1) return void found.set(group[0], shortestFirst(differing)[0]);
    const suspects = shortestFirst(differing).slice(0, MOST_SUSPECTS);
    for (const mutant of group) if (!found.has(mutant)) await retry([mutant], suspects);
    // One that differs may have hidden another. If none differs alone, it took two.
    const rest = open(group);
    const half = Math.ceil(rest.length / 2);
    for (const part of rest.length < group.length ? [rest] : [rest.slice(0, half), rest.slice(half)])
      await retry(part, differing);
  };
  const retry = async (group, batch) => group.length > 0 && blame(group, await trial.differing(group, batch));

  const groups = apart(mutants, linesApart);
  const batches = Array.from({ length: Math.ceil(items.length / BATCH) }, (_, at) =>
    items.slice(at * BATCH, (at + 1) * BATCH),
  );
  await inPairs(batches, async (unprepared) => {
    if (open(mutants).length === 0) return;
    const batch = await trial.prepare(unprepared);
    for (const members of groups) {
      const group = open(members);
      if (group.length > 0) await blame(group, await trial.sound(await trial.differing(group, batch)));
    }
  });
  return found;
}

/** Two at a time, which keeps two cores busy. */
export async function inPairs(items, work) {
  const [queue, results] = [items.entries(), []];
  const worker = async () => {
    for (const [at, item] of queue) results[at] = await work(item);
  };
  await Promise.all([worker(), worker()]);
  return results;
}

/** By mutant, what `faultOf` finds in it, if anything. */
export async function oneByOne(mutants, faultOf) {
  const faults = await inPairs(mutants, faultOf);
  return new Map(mutants.flatMap((mutant, at) => (faults[at] ? [[mutant, faults[at]]] : [])));
}

function shortestFirst(items) {
  return items.toSorted((a, b) => JSON.stringify(a.input).length - JSON.stringify(b.input).length);
}

/** Groups whose members do not overlap, and have so many lines between them. */
function apart(mutants, lines) {
  const endOf = ({ line, removed }) => line + Math.max(1, removed.length) + lines;
  const isNear = (a, b) => a.path === b.path && a.line < endOf(b) && b.line < endOf(a);
  const groups = [];
  for (const mutant of mutants) {
    const group = groups.find((members) => !members.some((other) => isNear(mutant, other)));
    if (group) group.push(mutant);
    else groups.push([mutant]);
  }
  return groups;
}
