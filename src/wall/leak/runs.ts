import type { Channels } from "./corpus.js";
import type { Finding, Hit } from "./finding.js";
import type { Stream } from "./streams.js";
import type { Subject } from "./subject.js";

/** A run shared with the source: its part of the checked stream, and the ids that the source has for it. */
export type SharedRun = Stream & { sourceIds: Int32Array };

export type Search = {
  kind: keyof Channels;
  among: Channels;
  judge(run: SharedRun, subject: Subject): Finding["level"] | undefined;
};

/** Stands for a token that a reference or a licence accounts for. No token and no boundary has this id. */
const EXEMPT = 1 << 30;

export function findRuns(subject: Subject, stream: Stream, { kind, among, judge }: Search): Hit[] {
  if (stream.ids.length === 0) return [];
  const { index, view, stream: source } = among[kind]();
  const query = stream.ids.map(view);
  let runs = index.runs(query);
  const exempt = runs.length > 0 ? subject.corpus.exempt[kind]().index.runs(query) : [];
  for (const { start, length } of exempt) query.fill(EXEMPT, start, start + length);
  if (exempt.length > 0) runs = index.runs(query);

  return runs.flatMap((run): Hit[] => {
    const cut = (values: Int32Array, from = run.start) => values.subarray(from, from + run.length);
    const [starts, ends] = [cut(stream.starts), cut(stream.ends)];
    const level = judge({ ids: cut(stream.ids), starts, ends, sourceIds: cut(source.ids, run.sourceStart) }, subject);
    if (!level) return [];
    return [
      {
        level,
        kind: kind === "lines" ? "exact" : kind,
        start: starts[0] ?? 0,
        end: ends.at(-1) ?? 0,
        length: run.length,
        source: source.locate(run),
      },
    ];
  });
}
