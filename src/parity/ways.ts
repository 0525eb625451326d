import type { Subject } from "./subject.js";

export const WAYS = ["require", "import"] as const;
export type Way = (typeof WAYS)[number];

/**
 * A Node package's `exports` may send `require` and `import` to different files, and the adapter takes the condition that
 * comes first. Tells whether `way` leads to any file that is not loaded so.
 */
export function leadsElsewhere(exports: unknown, way: Way): boolean {
  const isMap = Object.keys(exports ?? {}).some((key) => key.startsWith("."));
  return (isMap ? Object.values(exports ?? {}) : [exports]).some((offer) => {
    const file = fileBy(offer, [way]);
    return file !== undefined && file !== fileBy(offer, WAYS);
  });
}

/** The same side, loaded as by `way` wherever its `exports` offer that. */
export function loadedBy<T extends Subject>(way: Way, subject: T): T {
  return { ...subject, library: subject.library && { ...subject.library, way } };
}

function fileBy(offer: unknown, ways: readonly string[]): string | undefined {
  if (typeof offer === "string") return offer;
  return Object.entries(offer ?? {})
    .filter(([key]) => Array.isArray(offer) || ["node", "default", ...ways].includes(key))
    .map(([, target]) => fileBy(target, ways))
    .find(Boolean);
}
