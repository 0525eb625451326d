import type { SkippedEntry, SourceIndex, SourceRoot } from "../artifacts/source-index.js";
import { categoryOf } from "./file-kinds.js";
import { LIMITS } from "./limits.js";
import { PathRules } from "./path-rules.js";
import { type Found, walkRoots } from "./walk.js";
import { onHost } from "./withheld.js";

interface Selection {
  /** The files to read. One with `aside` is read for the leak check alone. */
  found: Found[];
  skipped: SkippedEntry[];
  rulesOf(root: SourceRoot): PathRules;
}

/** Lists what an index reads. Files that are set aside get the room that the others leave under the limits, code first. */
export function selectFiles(roots: SourceRoot[], patterns: SourceIndex["patterns"]): Selection {
  const withheld = onHost(
    patterns.withheld ?? [],
    roots.map(({ path }) => path),
  );
  const rules = new Map<SourceRoot, PathRules>();
  const rulesOf = (root: SourceRoot) => {
    const own = rules.get(root) ?? new PathRules(root, patterns, withheld);
    rules.set(root, own);
    return own;
  };
  const { found, skipped } = walkRoots(roots, rulesOf);

  const rank = ({ aside, path }: Found) => (aside ? (categoryOf(path) === "code" ? 1 : 2) : 0);
  const fitting = new Set<Found>();
  let bytes = 0;
  for (const file of [0, 1, 2].flatMap((turn) => found.filter((each) => rank(each) === turn))) {
    const fits =
      fitting.size < LIMITS.max_files && file.bytes <= Math.min(LIMITS.max_file_bytes, LIMITS.max_total_bytes - bytes);
    if (fits) {
      fitting.add(file);
      bytes += file.bytes;
    } else if (file.aside) skipped.push({ root_id: file.root.root_id, ...file.aside, reason: "too-large-to-guard" });
  }
  return { found: found.filter((file) => fitting.has(file)), skipped, rulesOf };
}
