import type { Image, Message } from "../models/model.js";
import { imageHeader } from "../source/image-header.js";
import { sha256 } from "../support/hash.js";
import { AccessError, type Mounts } from "../wall/mounts.js";
import type { ImageRef, Transcript } from "./transcript.js";

/** Every request repeats each image of the conversation, and servers limit what one request may hold. */
const MAX_IMAGES = 100;
/** Claude takes no more images than this in a request in which one has a longer side. */
const LARGE = { images: 20, pixels: 2000 };

/** In bytes of the files. Providers count them in base64, a third more, and a request also holds text. */
interface Limits {
  each: number;
  all: number;
}

const ON_A_CLOUD: Limits = { each: 3_932_160, all: 12_000_000 };
const ELSEWHERE: Limits = { each: Number.POSITIVE_INFINITY, all: 20_000_000 };
const LIMITS = new Map([
  ["anthropic", { ...ELSEWHERE, each: 7_500_000 }],
  ["bedrock", ON_A_CLOUD],
  ["vertex", ON_A_CLOUD],
]);

const GONE = "\n[The picture has changed since, and is no longer shown.]";

/** The present conversation, with the picture of each result that refers to one that this model's server takes. */
export function messagesWithImages(transcript: Transcript, mounts: Mounts, model: string): Message[] {
  const shown = imagesShown(transcript);
  const { each } = limitsOf(model);
  return transcript.messages.map((message) => {
    const ref = message.role === "tool" && shown.get(message.callId);
    if (!ref) return message;
    if (ref.bytes > each) return { ...message, text: message.text + tooLarge(each) };
    const image = loadImage(mounts, ref);
    return image ? { ...message, image } : { ...message, text: message.text + GONE };
  });
}

export function holdsTooManyImages(messages: Message[], model: string): boolean {
  const images = messages.flatMap((message) => (message.role === "tool" && message.image) || []);
  const bytes = images.reduce((sum, { base64 }) => sum + Buffer.byteLength(base64, "base64"), 0);
  if (images.length > MAX_IMAGES || bytes > limitsOf(model).all) return true;
  return images.length > LARGE.images && images.some(isLarge);
}

/** Undefined if the file is no longer the one that was shown. */
export function loadImage(mounts: Mounts, ref: ImageRef): Image | undefined {
  try {
    const data = mounts.read(ref.path);
    return sha256(data) === ref.sha256 ? { mediaType: ref.mediaType, base64: data.toString("base64") } : undefined;
  } catch (error) {
    if (error instanceof AccessError) return undefined;
    throw error;
  }
}

function limitsOf(model: string): Limits {
  return LIMITS.get(model.replace(/:.*/s, "")) ?? ELSEWHERE;
}

function isLarge({ base64 }: Image): boolean {
  const { width = 0, height = 0 } = imageHeader(Buffer.from(base64, "base64")) ?? {};
  return Math.max(width, height) > LARGE.pixels;
}

function tooLarge(most: number): string {
  return (
    `\n[The picture is too large for your server, which takes ${most} bytes, and you have not seen it. ` +
    "If the work depends on it, call block and ask for a smaller copy.]"
  );
}

function imagesShown(transcript: Transcript): Map<string, ImageRef> {
  const results = transcript.since("restart").filter((entry) => entry.type === "result");
  return new Map(results.flatMap(({ callId, image }) => (image ? [[callId, image] as const] : [])));
}
