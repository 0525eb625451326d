import type { Channels } from "./corpus.js";
import type { Finding, Hit } from "./finding.js";
import type { Subject } from "./subject.js";
import type { Stream } from "./tokens.js";

/** A run shared with the source: its part of the checked stream, and the ids that the source has for it. */
export type SharedRun = Stream & { sourceIds: Int32Array };

export type Search = {
  kind: keyof Channels;
  among: Channels;
  /** The shortest run that the judge can object to, where that is longer than the channel's own. */
  least?: number;
  judge(run: SharedRun, subject: Subject): Finding["level"] | undefined;
};

/** Stands for a token that a reference or a licence accounts for. No token and no boundary has this id. */
const EXEMPT = 1 << 30;

export function findRuns(subject: Subject, stream: Stream, { kind, among, least: asked, judge }: Search): Hit[] {
  if (stream.ids.length === 0) return [];
  const { index, view, least: usual, stream: source } = among[kind]();
  const least = asked ?? usual;
  if (source.ids.length === 0) return [];
  const query = view?.(stream.ids) ?? stream.ids;
  let runs = index.runs(query, least);
  const exempt = runs.length > 0 ? subject.corpus.exempt[kind]().index.runs(query, usual) : [];
  if (exempt.length > 0) {
    const rest = query.slice();
    for (const { start, length } of exempt) rest.fill(EXEMPT, start, start + length);
    runs = index.runs(rest, least);
  }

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
