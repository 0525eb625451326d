import { readFileSync, statSync } from "node:fs";
import type { SourceIndex } from "../artifacts/source-index.js";
import type { Screenshot, VisualIndex } from "../artifacts/visual-index.js";
import { systemCode, UserError } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { imageHeader } from "./image-header.js";
import { hostPath } from "./places.js";
import { selectFiles } from "./select.js";

export const IMAGE_NAME = /\.(png|jpe?g|gif|webp)$/i;
export const BATCH_IMAGES = 20;

const MAX_IMAGES = 2000;
const MAX_IMAGE_BYTES = 10_000_000;
const MAX_TOTAL_BYTES = 100_000_000;
const MAX_SIDE_PIXELS = 8000;

/** Lists the screenshots under the roots. The rules that set source files aside hold for them too. */
export function buildVisualIndex(where: Pick<SourceIndex, "source_roots" | "patterns">): VisualIndex {
  const { found, skipped } = selectFiles(where.source_roots, where.patterns);
  const images: Screenshot[] = [];
  const skipped_entries: VisualIndex["skipped_entries"] = found
    .filter(({ aside }) => !aside)
    .map(({ root, path }) => ({ root_id: root.root_id, path, kind: "file", reason: "unsupported-format" }));
  let bytes = 0;
  for (const entry of skipped) {
    const image = entry.reason === "binary-file" ? readImage(hostPath(where, entry)) : entry.reason;
    if (typeof image === "string") {
      skipped_entries.push({ ...entry, reason: image });
      continue;
    }
    const image_id = `image-${String(images.length + 1).padStart(6, "0")}`;
    images.push({ image_id, root_id: entry.root_id, path: entry.path, ...image });
    bytes += image.bytes;
    checkLimits(images.length, bytes);
  }
  return {
    visual_roots: where.source_roots,
    images,
    recommended_batches: batchesOf(images),
    skipped_entries,
    aggregate_metrics: { images: images.length, bytes },
  };
}

/** The ref of a batch or image id. */
export function visualRef(id: string): string {
  return `visual-index:${id}`;
}

/** The images that the refs name, directly or by their batch, in index order. An unknown ref names none. */
export function imagesOfRefs({ images, recommended_batches }: VisualIndex, refs: readonly string[]): Screenshot[] {
  const batched = recommended_batches.flatMap((batch) =>
    refs.includes(visualRef(batch.batch_id)) ? batch.image_ids.map(visualRef) : [],
  );
  const named = new Set([...refs, ...batched]);
  return images.filter(({ image_id }) => named.has(visualRef(image_id)));
}

/** Those of the refs that name nothing, and the refs of the batches that hold an image which they leave out. */
export function visualRefFaults(index: VisualIndex, refs: readonly string[]): { unknown: string[]; left: string[] } {
  const known = new Set(index.recommended_batches.flatMap((b) => [b.batch_id, ...b.image_ids]).map(visualRef));
  const named = new Set(imagesOfRefs(index, refs).map(({ image_id }) => image_id));
  const left = index.recommended_batches.filter(({ image_ids }) => !image_ids.every((id) => named.has(id)));
  return { unknown: refs.filter((ref) => !known.has(ref)), left: left.map(({ batch_id }) => visualRef(batch_id)) };
}

/** The file's facts, or why it is skipped. */
function readImage(host: string): Omit<Screenshot, "image_id" | "root_id" | "path"> | string {
  if (!IMAGE_NAME.test(host)) return "unsupported-format";
  try {
    if (statSync(host).size > MAX_IMAGE_BYTES) return "file-byte-limit";
    const data = readFileSync(host);
    const header = imageHeader(data);
    if (!header) return "image-header-unsupported-or-invalid";
    if (Math.max(header.width, header.height) > MAX_SIDE_PIXELS) return "image-pixel-limit";
    return { ...header, bytes: data.length, sha256: sha256(data) };
  } catch (error) {
    if (!systemCode(error)) throw error;
    return `read-error:${systemCode(error)}`;
  }
}

function batchesOf(images: Screenshot[]): VisualIndex["recommended_batches"] {
  return Array.from({ length: Math.ceil(images.length / BATCH_IMAGES) }, (_, at) => {
    const own = images.slice(at * BATCH_IMAGES, (at + 1) * BATCH_IMAGES);
    return {
      batch_id: `batch-${String(at + 1).padStart(4, "0")}`,
      image_ids: own.map(({ image_id }) => image_id),
      image_count: own.length,
      total_bytes: own.reduce((sum, { bytes }) => sum + bytes, 0),
    };
  });
}

function checkLimits(images: number, bytes: number): void {
  if (images <= MAX_IMAGES && bytes <= MAX_TOTAL_BYTES) return;
  const limit = images > MAX_IMAGES ? `${MAX_IMAGES.toLocaleString("en")} images` : `${MAX_TOTAL_BYTES / 1e6} MB`;
  throw new UserError("SOURCE_TOO_LARGE", `The screenshots are over the limit of ${limit}.`, {
    remedy: "Name only the folders that show the part to rebuild, or leave some out with --exclude.",
  });
}
