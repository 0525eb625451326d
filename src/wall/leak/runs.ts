import type { Channel, Channels, Corpus } from "./corpus.js";
import type { Finding, Hit } from "./finding.js";
import { BOUNDARY, type Run } from "./gram-index.js";
import type { Subject } from "./subject.js";
import type { Stream } from "./tokens.js";

/** A run shared with the source: its part of the checked stream, and the ids that the source has for it. */
export type SharedRun = Stream & { sourceIds: Int32Array };

export type Search = {
  kind: keyof Channels;
  among: Channels;
  /** The shortest run that the judge can object to, where that is longer than the channel's own. */
  least?: number;
  judge(run: SharedRun, subject: Subject<Corpus>): Finding["level"] | undefined;
  /** Exempt in this search, beside the references and licences. */
  allowed?: Channels;
  /** Told of each file of the source whose tokens are all in one run. */
  onWholeFile?(path: string): void;
};

/** Stands for a token that a reference or a licence accounts for. No token and no boundary has this id. */
const EXEMPT = 1 << 30;

export function findRuns(subject: Subject<Corpus>, stream: Stream, search: Search): Hit[] {
  const { kind, among, least: asked, judge, allowed, onWholeFile } = search;
  if (stream.ids.length < (asked ?? 1)) return [];
  const { index, view, least: usual, stream: source } = among[kind]();
  const least = asked ?? usual;
  if (source.ids.length === 0) return [];
  const query = view?.(stream.ids) ?? stream.ids;
  let runs = index.runs(query, least);
  const exempt = (runs.length > 0 ? [subject.corpus.exempt, allowed] : []).flatMap((each) =>
    each ? exemptNear(runs, query, each[kind]()) : [],
  );
  if (exempt.length > 0) {
    const rest = query.slice();
    for (const { start, length } of exempt) rest.fill(EXEMPT, start, start + length);
    runs = index.runs(rest, least);
  }

  return runs.flatMap((run): Hit[] => {
    const edges = [source.ids[run.sourceStart - 1] ?? BOUNDARY, source.ids[run.sourceStart + run.length]];
    if (edges.every((id) => id === BOUNDARY)) onWholeFile?.(source.locate(run).path);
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

/** The runs of an exempt channel that touch those found. Elsewhere they would change nothing. */
function exemptNear(found: Run[], query: Int32Array, { index, least, stream }: Channel): Run[] {
  if (stream.ids.length === 0) return [];
  const stretches: [number, number][] = [];
  for (const { start, length } of found.toSorted((a, b) => a.start - b.start)) {
    const [from, to, last] = [Math.max(start - least, 0), start + length + least, stretches.at(-1)];
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else stretches.push([from, to]);
  }
  return stretches.flatMap(([from, to]) =>
    index.runs(query.subarray(from, to), least).map((run) => ({ ...run, start: run.start + from })),
  );
}
