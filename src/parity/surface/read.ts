import { z } from "zod";
import { RelativePath } from "../../artifacts/common.js";
import { type Surface, SurfaceEntry } from "../../artifacts/surface.js";
import { headAndTail } from "../../support/text.js";
import type { Subject } from "../subject.js";
import { consoleScripts } from "./console-scripts.js";
import { inspect } from "./inspect.js";

const READERS = { node: "surface.mjs", python: "surface.py" } as const;
const LOAD_SECONDS = 20;
const MOST_STARTS = 25;

const Entries = z.array(SurfaceEntry.extend({ file: RelativePath.optional().catch(undefined) }));
const Listing = z.object({
  name: z.string().min(1),
  entries: Entries,
  incidental: Entries,
  modules: z.array(z.string()).default([]),
  manifests: z.record(z.string(), z.string()).default({}),
});
type Listing = z.infer<typeof Listing>;
const Reply = z.union([Listing, z.object({ loading: z.string() }), z.object({ not_loaded: z.string() })]);

/**
 * Loads the library in its sandbox. A module that ends or stalls the process is left out, and the rest are read anew.
 * Files are named from `root`, a path from `scratch`, or else from the folder that the library is loaded from.
 * `onPrinted` is called if loading writes to standard output or standard error.
 */
export async function readSurface(
  subject: Subject & { root?: string },
  seconds = LOAD_SECONDS,
  onPrinted?: () => void,
): Promise<Surface | { not_loaded: string }> {
  const { library, root } = subject;
  if (!library || Array.isArray(library.adapter)) return { not_loaded: "It is no Node or Python library." };
  const skip: string[] = [];
  while (skip.length < MOST_STARTS) {
    const request = { module: library.module, paths: library.paths, root, skip, seconds };
    const { reply, output } = await inspect(subject, READERS[library.adapter], request, Reply, onPrinted !== undefined);
    if (output) onPrinted?.();
    if (!reply) return { not_loaded: `Its names could not be read. ${headAndTail(output, 1000)}`.trim() };
    if ("entries" in reply) return surfaceOf(reply);
    if ("not_loaded" in reply) return { not_loaded: headAndTail(reply.not_loaded, 1000) };
    if (skip.includes(reply.loading) || reply.loading === library.module) {
      return { not_loaded: "Loading it ends the process, or does not end." };
    }
    skip.push(reply.loading);
  }
  return { not_loaded: `${MOST_STARTS} of its modules end the process on loading, or do not end.` };
}

function surfaceOf(listing: Listing): Surface {
  const { name, entries, incidental } = listing;
  return { name, entries: sorted([...entries, ...consoleScripts(listing)]), incidental: sorted(incidental) };
}

function sorted(entries: SurfaceEntry[]): SurfaceEntry[] {
  const keyOf = ({ path, name, kind, only_by }: SurfaceEntry) => [path, name, kind, only_by].join("\0");
  return entries
    .map((entry) => ({ entry, key: keyOf(entry) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ entry }) => entry);
}
