import { z } from "zod";

const Count = z.int().nonnegative();
const RootId = z.string().regex(/^root-\d+$/);
const ImageId = z.string().regex(/^image-\d{6,}$/);

export const MediaType = z.enum(["image/png", "image/jpeg", "image/gif", "image/webp"]);
export type MediaType = z.infer<typeof MediaType>;

const Screenshot = z.strictObject({
  image_id: ImageId,
  root_id: RootId,
  path: z.string().describe("Relative to its root, with forward slashes."),
  media_type: MediaType,
  width: Count,
  height: Count,
  bytes: Count,
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
});
export type Screenshot = z.infer<typeof Screenshot>;

export const VisualIndex = z.strictObject({
  visual_roots: z.array(
    z.strictObject({ root_id: RootId, path: z.string().describe("Absolute, with links resolved.") }),
  ),
  images: z.array(Screenshot),
  recommended_batches: z.array(
    z.strictObject({
      batch_id: z.string().regex(/^batch-\d{4,}$/),
      image_ids: z.array(ImageId),
      image_count: Count,
      total_bytes: Count,
    }),
  ),
  skipped_entries: z.array(
    z.strictObject({ root_id: RootId, path: z.string(), kind: z.enum(["file", "directory"]), reason: z.string() }),
  ),
  aggregate_metrics: z.strictObject({ images: Count, bytes: Count }),
});
export type VisualIndex = z.infer<typeof VisualIndex>;
