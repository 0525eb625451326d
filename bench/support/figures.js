export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** A figure over its target makes the script exit 1. */
export function report(name, figure, target, unit) {
  const met = figure <= target;
  if (!met) process.exitCode = 1;
  console.log(`  ${met ? "met   " : "MISSED"} ${name}: ${figure.toFixed(2)} ${unit}, at most ${target.toFixed(2)}`);
}
