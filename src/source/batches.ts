import type { Batch, FileSegment, Group, SourceFile } from "../artifacts/source-index.js";
import { Multimap, reach } from "./graph.js";
import { LIMITS } from "./limits.js";
import { linksOf } from "./links.js";

const MAX_BATCH_ITEMS = 100;

/** Puts each file in one group: code with the code that imports join it to, a test or doc after what it covers. */
export function groupFiles(files: SourceFile[]): Group[] {
  const code = files.filter((file) => file.category === "code");
  const { uses, usedBy } = linksOf(code);
  const followers = new Multimap<string, string>();
  for (const { covers, file_id } of files) if (covers[0]) followers.add(covers[0], file_id);

  const unplaced = new Set(code.map((file) => file.file_id));
  const groups: string[][] = [];
  for (const start of unplaced) {
    const joined = [...reach([start], (id) => [...uses.get(id), ...usedBy.get(id)])];
    const members = joined.filter((id) => unplaced.delete(id)).sort();
    groups.push(members.flatMap((id) => [id, ...followers.get(id)]));
  }
  const loose = files.filter((file) => file.category !== "code" && file.covers.length === 0);
  for (const category of ["test", "doc", "config", "licence", "other"]) {
    groups.push(loose.filter((file) => file.category === category).map((file) => file.file_id));
  }
  return groups.filter((ids) => ids.length > 0).map((file_ids, at) => ({ group_id: numbered("group", at), file_ids }));
}

/** Fills batches in the groups' order. A group that fits in one batch is never split. */
export function packBatches(groups: Group[], files: SourceFile[], segments: FileSegment[]): Batch[] {
  const parts = new Multimap<string, SourceFile | FileSegment>();
  for (const segment of segments) parts.add(segment.file_id, segment);
  for (const file of files) if (parts.get(file.file_id).length === 0) parts.add(file.file_id, file);

  const batches: Batch[] = [];
  const batchWithRoom = (tokens: number, items: number): Batch => {
    const last = batches.at(-1);
    if (last && fits(last.estimated_tokens + tokens, last.file_ids.length + last.segment_ids.length + items))
      return last;
    const batch = { batch_id: numbered("batch", batches.length), file_ids: [], segment_ids: [], estimated_tokens: 0 };
    batches.push(batch);
    return batch;
  };

  for (const group of groups) {
    const members = group.file_ids.flatMap((id) => parts.get(id));
    const total = members.reduce((sum, part) => sum + part.metrics.estimated_tokens, 0);
    if (fits(total, members.length)) batchWithRoom(total, members.length);
    for (const part of members) {
      const batch = batchWithRoom(part.metrics.estimated_tokens, 1);
      if ("segment_id" in part) batch.segment_ids.push(part.segment_id);
      else batch.file_ids.push(part.file_id);
      batch.estimated_tokens += part.metrics.estimated_tokens;
    }
  }
  return batches;
}

function fits(tokens: number, items: number): boolean {
  return tokens <= LIMITS.max_batch_tokens && items <= MAX_BATCH_ITEMS;
}

function numbered(prefix: string, position: number): string {
  return `${prefix}-${String(position + 1).padStart(4, "0")}`;
}
