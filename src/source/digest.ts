import type { SourceFile, SourceIndex } from "../artifacts/source-index.js";
import { digestOf } from "../support/hash.js";
import { readSourceText } from "./files.js";
import { originByText } from "./origin.js";

type Pin = Pick<SourceFile, "root_id" | "path"> & { sha256?: string | undefined };

export function sourceDigest(files: Pin[]): string {
  return digestOf(files.map((file) => [file.root_id, file.path, file.sha256]));
}

/** The digests that these files had from a release that knew no twins, and mostly passed over a package's build. */
export function formerDigests(index: SourceIndex): string[] {
  const place = ({ root_id, path }: Pin) => `${root_id}/${path}`;
  const twins = new Set(index.skipped_entries.filter(({ reason }) => reason === "twin").map(place));
  const files = [...index.files, ...index.guarded_files.filter((file) => twins.has(place(file)))]
    .filter((file) => !originByText(file.path, readSourceText(index, file)))
    .sort((a, b) => (place(a) < place(b) ? -1 : 1));
  return [files, files.filter(({ path }) => !/(^|\/)(dist|build)\//.test(path))].map(sourceDigest);
}
