import type { SourceIndex } from "../artifacts/source-index.js";

export const LIMITS: Readonly<SourceIndex["limits"]> = {
  max_files: 100_000,
  max_file_bytes: 5_000_000,
  max_total_bytes: 200_000_000,
  max_batch_tokens: 20_000,
};
