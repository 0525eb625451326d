import { textsBelow } from "./files.js";
import { entriesOfType, lineOf, type Timeline } from "./timeline.js";
import type { Leak, Requirement, Trial } from "./trial.js";

const PHRASE_WORDS = 4;
/** A requirement shares some phrases with any text on its subject. */
const TELLING_SHARE = 0.5;

/** The first place where each requirement could be seen before it was sent. `typed` tells which ids were the person's. */
export function leaksOf(requirements: Requirement[], typed: string, trial: Trial, timeline: Timeline): Leak[] {
  const interventions = entriesOfType(timeline, "person.intervened");
  const calls = new Map(
    timeline.moments.map((moment) => [lineOf(moment), `${moment.asked.replace(/\\[nt]/g, " ")}\n${moment.output}`]),
  );
  const places: [Leak["by"], place: string, text: string][] = [];
  places.push(["method", "the prompt", trial.record.prompt]);
  for (const [path, text] of textsBelow(trial.received)) places.push(["method", `the project's file ${path}`, text]);
  for (const { seq, detail, paths = [] } of interventions) {
    places.push([
      "evaluator",
      `the intervention at #${seq}`,
      [detail, ...textsBelow(trial.workspace, paths).values()].join("\n"),
    ]);
  }
  for (const { seq, requirements } of entriesOfType(timeline, "change.sent"))
    places.push(["evaluator", `the change at #${seq}`, requirements.map(({ text }) => text).join("\n")]);
  for (const [line, text] of calls) places.push(["evaluator", `the call at #${line}`, text]);

  return requirements.flatMap(({ id, text }) => {
    const words = wordsOf(text);
    const size = Math.min(PHRASE_WORDS, words.length);
    const phrases = words.slice(size - 1).map((_, at) => words.slice(at, at + size).join(" "));
    const shows = (seen: string) => {
      const plain = ` ${wordsOf(seen).join(" ")} `;
      const shared = phrases.filter((phrase) => plain.includes(` ${phrase} `)).length;
      return (
        (shared > 0 && shared >= phrases.length * TELLING_SHARE) ||
        (typed.includes(id) && new RegExp(`\\b${id}\\b`).test(seen))
      );
    };
    const [by, place] = places.find(([, , seen]) => shows(seen)) ?? [];
    return by && place ? { by, requirement: id, place } : [];
  });
}

function wordsOf(text: string): string[] {
  return (
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}
