import type { Image, Message } from "../models/model.js";
import { sha256 } from "../support/hash.js";
import { AccessError, type Mounts } from "../wall/mounts.js";
import type { ImageRef, Transcript } from "./transcript.js";

/** Every request repeats each image of the conversation, and servers limit what one request may hold. */
const MAX_IMAGES = 100;
const MAX_BYTES = 20_000_000;

const GONE = "\n[The picture has changed since, and is no longer shown.]";

/** The present conversation, with the picture of each result that refers to one. */
export function messagesWithImages(transcript: Transcript, mounts: Mounts): Message[] {
  const shown = imagesShown(transcript);
  return transcript.messages.map((message) => {
    const ref = message.role === "tool" && shown.get(message.callId);
    if (!ref) return message;
    const image = loadImage(mounts, ref);
    return image ? { ...message, image } : { ...message, text: message.text + GONE };
  });
}

export function holdsTooManyImages(transcript: Transcript): boolean {
  const refs = [...imagesShown(transcript).values()];
  return refs.length > MAX_IMAGES || refs.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_BYTES;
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

function imagesShown(transcript: Transcript): Map<string, ImageRef> {
  const results = transcript.since("restart").filter((entry) => entry.type === "result");
  return new Map(results.flatMap(({ callId, image }) => (image ? [[callId, image] as const] : [])));
}
