import type { ExamPaper } from "../../artifacts/examination.js";
import { sha256 } from "../../support/hash.js";
import { type ExamTest, inOrder } from "./exam.js";

const HELD_OUT_SHARE = 0.4;

/**
 * Holds out two fifths of the tests that count, at random by `seed`, and evenly across the files. Tests that share a line
 * of source stay together. What an `earlier` paper had for repair may have been shown, and is never held out.
 */
export function splitPaper(paper: ExamPaper, seed: string, earlier?: ExamPaper): ExamPaper {
  const shown = new Set(earlier?.tests.filter(({ part }) => part === "repair").map(({ id }) => id));
  const lots = groupsOf(paper.tests.filter(({ part }) => part !== "set-apart"))
    .map((group) => ({ group, lot: `${group[0]?.file ?? ""}\0${sha256(seed + group[0]?.id)}` }))
    .sort((a, b) => inOrder(a.lot, b.lot));
  const held = new Set<ExamTest>();
  let dealt = 0;
  for (const { group } of lots) {
    dealt += group.length;
    const isDue = held.size === 0 || held.size + group.length / 2 <= HELD_OUT_SHARE * dealt;
    if (isDue && !group.some(({ id }) => shown.has(id))) for (const test of group) held.add(test);
  }
  return { ...paper, tests: paper.tests.map((test) => (held.has(test) ? { ...test, part: "held-out" } : test)) };
}

function groupsOf(tests: ExamTest[]): ExamTest[][] {
  const placeOf = ({ id, source }: ExamTest) => source ?? { file: id.replace(/\[.*| #\d+$/s, ""), first: 0, last: 0 };
  const sorted = tests.toSorted(
    (a, b) => inOrder(placeOf(a).file, placeOf(b).file) || placeOf(a).first - placeOf(b).first,
  );
  const groups: { file: string; last: number; tests: ExamTest[] }[] = [];
  for (const test of sorted) {
    const { file, first, last } = placeOf(test);
    const open = groups.at(-1);
    if (open?.file === file && first <= open.last) {
      open.tests.push(test);
      open.last = Math.max(open.last, last);
    } else groups.push({ file, last, tests: [test] });
  }
  return groups.map((group) => group.tests);
}
