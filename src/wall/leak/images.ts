import type { Hit } from "./finding.js";
import { foldLookAlikes } from "./look-alikes.js";
import { keyOf, partsOf } from "./phrases.js";
import type { Subject } from "./subject.js";

/** The screenshots of a task, by sorted keys of their names. */
export type Images = {
  nameKeys: string[];
  /** Names without the extension that have several parts. A single word is only a word. */
  stemKeys: string[];
  hashes: string;
};

const LEAST_STEM_CHARS = 8;
const HEX_RUN = /[0-9a-f]{12,}/gi;
const INDEX_REF = /visual-index:[\w-]{1,32}/g;
/** A data URL, the start of one of the four formats in base64, or a full line of base64 or hex. */
const IMAGE_DATA =
  /data:image\/[\w.+-]{1,32};base64,|(?:iVBORw0KGgo|\/9j\/|R0lGOD|UklGR)[A-Za-z0-9+/]{8}|(?=[A-Za-z+/]{0,63}\d)[A-Za-z0-9+/]{64,4096}/g;

export function indexImages(images: { path: string; sha256: string }[]): Images {
  const names = images.map(({ path }) => foldLookAlikes(path.slice(path.lastIndexOf("/") + 1)));
  const stems = names
    .map((name) => name.replace(/\.\w+$/, ""))
    .filter((stem) => partsOf(stem).length > 1 && keyOf(stem).length >= LEAST_STEM_CHARS);
  const sortedKeys = (texts: string[]) => [...new Set(texts.map(keyOf))].sort();
  return { nameKeys: sortedKeys(names), stemKeys: sortedKeys(stems), hashes: images.map((i) => i.sha256).join(" ") };
}

/** The names, refs, hashes and data of screenshots. Only a name can be made public. */
export function findImages(subject: Subject<{ images?: Images }>): Hit[] {
  const { images } = subject.corpus;
  if (!images) return [];
  const { text } = subject;
  // "order history" is English. "order-history" is a name, and so is "Screenshot 2024-05-01".
  const stems = subject
    .phrases(images.stemKeys)
    .filter(
      ({ key, parts }) => /\d{3}/.test(key) || parts.slice(1).every((part) => /\S/.test(text.charAt(part.start - 1))),
    );
  const fileNames = subject
    .phrases(images.nameKeys)
    .filter(({ parts }) => text[(parts.at(-1)?.start ?? 0) - 1] === ".");
  const names = [...fileNames, ...stems].filter(
    ({ wholeNames, start, end }) => wholeNames && !subject.withinPublic(start, end),
  );
  const hashes = [...text.matchAll(HEX_RUN)].filter(([run]) => images.hashes.includes(run.toLowerCase()));
  const marks = [...hashes, ...text.matchAll(INDEX_REF), ...text.matchAll(IMAGE_DATA)];
  return [...names, ...marks.map(({ 0: found, index }) => ({ start: index, end: index + found.length }))].map(
    ({ start, end }) => ({ level: "block", kind: "source-path", start, end, length: 1 }),
  );
}
