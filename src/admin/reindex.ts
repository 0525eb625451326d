import type { SourceIndex } from "../artifacts/source-index.js";
import type { Snapshot, Transaction } from "../engine/snapshot.js";
import { refFaults, storeIndex } from "../seats/evidence.js";
import { mountPath } from "../source/files.js";
import { filesOfRefs, readableFor, refOf } from "../source/refs.js";
import { imagesOfRefs, visualRef } from "../source/visual-index.js";
import { REFS } from "../task/layout.js";

interface Item {
  ref: string;
  path: string;
  sha256: string;
}

/** The files or screenshots of one index: all, those that refs name, and those that their spec rests on. */
interface Catalogue {
  all: Item[];
  named(refs: string[]): Item[];
  studied(refs: string[]): Item[];
}

/**
 * Replaces the index. Its ids shift when files come and go, so each ref is carried over by the paths that it named.
 * Returns the units whose analyst could read something that has changed, and whether any source is left without a unit.
 */
export function replaceIndex(tx: Transaction, scanned: SourceIndex): { affected: string[]; unplaced: boolean } {
  const { manifest } = tx.state;
  const oldIndex = tx.read(REFS.index);
  const old = catalogueOf(tx, oldIndex);
  const index = storeIndex(tx, scanned);
  if (tx.config.original.evidence === "black-box") {
    // Nobody knows which behaviour a file of the program has a part in.
    const changed = index.source_digest !== oldIndex.source_digest;
    return { affected: changed ? manifest.units.map(({ unit_id }) => unit_id) : [], unplaced: false };
  }

  const { all } = catalogueOf(tx, index);
  const byPath = new Map(all.map((item) => [item.path, item]));
  const carried = (refs: string[]) => old.named(refs).flatMap(({ path }) => byPath.get(path)?.ref ?? []);
  const isChanged = ({ path, sha256 }: Item) => byPath.get(path)?.sha256 !== sha256;

  const affected = manifest.units.filter((unit) => old.studied(unit.source_index_refs).some(isChanged));
  let orphaned = false;
  for (const unit of manifest.units) {
    const refs = carried(unit.source_index_refs);
    orphaned ||= refs.length === 0;
    // A unit needs some ref until the manager has looked at it again.
    unit.source_index_refs = refs.length > 0 ? refs : all.slice(0, 1).map(({ ref }) => ref);
  }
  manifest.out_of_scope = manifest.out_of_scope.flatMap(({ ref, reason }) =>
    carried([ref]).map((now) => ({ ref: now, reason })),
  );

  const placed = [
    ...manifest.units.flatMap((unit) => unit.source_index_refs),
    ...manifest.out_of_scope.map(({ ref }) => ref),
  ];
  return {
    affected: affected.map(({ unit_id }) => unit_id),
    unplaced: orphaned || refFaults(tx, placed).left.length > 0,
  };
}

function catalogueOf(view: Snapshot, index: SourceIndex): Catalogue {
  if (index.sealed?.evidence === "screenshots") {
    const visual = view.read(REFS.visualIndex);
    const items = (images: typeof visual.images) =>
      images.map((image) => ({ ref: visualRef(image.image_id), path: mountPath(index, image), sha256: image.sha256 }));
    const named = (refs: string[]) => items(imagesOfRefs(visual, refs));
    return { all: items(visual.images), named, studied: named };
  }
  const items = (files: SourceIndex["files"]) =>
    files.map((file) => ({ ref: refOf(file.file_id), path: mountPath(index, file), sha256: file.sha256 }));
  return {
    all: items(index.files),
    named: (refs) => items(filesOfRefs(index, refs)),
    studied: (refs) => items(readableFor(index, refs)),
  };
}
