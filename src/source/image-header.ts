import type { Screenshot } from "../artifacts/visual-index.js";

type Size = [width: number, height: number];

const FORMATS: [Screenshot["media_type"], RegExp, (bytes: Buffer) => Size | undefined][] = [
  ["image/png", /^\x89PNG\r\n.\n.{4}IHDR/s, (bytes) => [bytes.readUInt32BE(16), bytes.readUInt32BE(20)]],
  ["image/gif", /^GIF8[79]a/, (bytes) => [bytes.readUInt16LE(6), bytes.readUInt16LE(8)]],
  ["image/jpeg", /^\xff\xd8\xff/, jpegSize],
  ["image/webp", /^RIFF.{4}WEBP/s, webpSize],
];

/** What the bytes say that they are, whatever the file is called. Undefined for another format or a broken header. */
export function imageHeader(bytes: Buffer): Pick<Screenshot, "media_type" | "width" | "height"> | undefined {
  const format = FORMATS.find(([, signature]) => signature.test(bytes.toString("latin1", 0, 16)));
  if (!format) return undefined;
  const [media_type, , sizeOf] = format;
  try {
    const [width, height] = sizeOf(bytes) ?? [];
    return width && height ? { media_type, width, height } : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The size is in the first frame segment: a marker from C0 to CF, but for three that hold tables. */
function jpegSize(bytes: Buffer): Size | undefined {
  for (let at = 2; bytes[at] === 0xff; ) {
    const marker = bytes.readUInt8(at + 1);
    if (marker >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(marker))
      return [bytes.readUInt16BE(at + 7), bytes.readUInt16BE(at + 5)];
    at += marker === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return undefined;
}

function webpSize(bytes: Buffer): Size | undefined {
  const chunk = bytes.toString("latin1", 12, 16);
  if (chunk === "VP8X") return [bytes.readUIntLE(24, 3) + 1, bytes.readUIntLE(27, 3) + 1];
  if (chunk === "VP8 ") return [bytes.readUInt16LE(26) & 0x3fff, bytes.readUInt16LE(28) & 0x3fff];
  if (chunk !== "VP8L") return undefined;
  const packed = bytes.readUInt32LE(21);
  return [(packed & 0x3fff) + 1, ((packed >> 14) & 0x3fff) + 1];
}
