import type { Snapshot } from "../../engine/snapshot.js";
import { decodeText } from "../../support/encoding.js";
import type { PackageManifest } from "../../wall/dependencies/manifests/manifest.js";
import { isManifest, readManifest } from "../../wall/dependencies/manifests/read.js";
import { readBlob } from "../../workspace/restore.js";
import { currentTree, readCodeText, visibleFiles } from "../../workspace/tree.js";

/** The destination as clean roles see it. */
export interface Destination {
  paths: string[];
  /** The manifests that builders changed since the last commit, by path. */
  changed: Map<string, PackageManifest | { unreadable: string }>;
  /** The manifests as they were before those changes. One that cannot be read is left out, and so excuses nothing. */
  before: Map<string, PackageManifest>;
}

export async function destinationOf(view: Snapshot): Promise<Destination> {
  const tree = currentTree(view);
  const files = visibleFiles(tree);
  const destination: Destination = { paths: Object.keys(files), changed: new Map(), before: new Map() };
  for (const path of Object.keys({ ...files, ...tree.uncommitted }).filter(isManifest)) {
    const hashBefore = tree.uncommitted[path];
    const now = files[path] ? await readManifest(path, readCodeText(view, tree, path)) : undefined;
    const before =
      hashBefore === undefined ? now : hashBefore && (await readManifest(path, keptText(view, hashBefore)));
    if (now && hashBefore !== undefined) destination.changed.set(path, now);
    if (before && "requirements" in before) destination.before.set(path, before);
  }
  return destination;
}

function keptText(view: Snapshot, hash: string): string {
  return decodeText(readBlob(view, hash) ?? Buffer.of())?.text ?? "";
}
