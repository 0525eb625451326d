import type { SourceIndex } from "../artifacts/source-index.js";

export const LIMITS: Readonly<SourceIndex["limits"]> = {
  max_files: 100_000,
  max_file_bytes: 5_000_000,
  max_total_bytes: 200_000_000,
  max_batch_tokens: 20_000,
};

/** Folders within folders. The cost of a path grows with its length, so without this no walk would be linear. */
export const MAX_DEPTH = 100;

/** For each side of a leak check, which reads far more than an index does. */
export const LEAK_CHECK_LIMITS = { max_file_bytes: 50_000_000, max_total_bytes: 400_000_000 } as const;
