import { join } from "node:path";
import { dataMount } from "../../artifacts/clean-context.js";
import type { ReferenceIndex } from "../../artifacts/progress.js";
import type { SourceIndex } from "../../artifacts/source-index.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { LEAK_CHECK_LIMITS } from "../../source/limits.js";
import { tableRef } from "../../source/tables/tables.js";
import { textsIn } from "../../source/texts-in.js";
import { EXIT, UserError } from "../../support/errors.js";
import { type Gate, isBlocking } from "../../wall/gate.js";
import { tableCopiesOf } from "../../wall/leak/table-copies.js";
import { hashFolder, readRegularFile } from "../../wall/safe-files.js";

/**
 * Hashes the training data. A file that is `forbidden` by its hash, or that holds a table of the original, is refused.
 * Any other overlap is for a person to approve. Unlike a reference, data makes nothing exempt.
 */
export function surveyData(
  { config }: Snapshot,
  index: SourceIndex,
  gate: Gate,
  forbidden: ReadonlySet<string | undefined>,
): Pick<ReferenceIndex, "data" | "overlaps"> {
  const overlaps: ReferenceIndex["overlaps"] = [];
  const data = config.training_data?.map((root, at) => {
    const files = hashFolder(root);
    for (const [file, hash] of files) {
      const host = join(root, file);
      const bytes = readRegularFile(host) ?? Buffer.of();
      if (bytes.length === 0) continue;
      if (bytes.length > LEAK_CHECK_LIMITS.max_file_bytes) throw refusal(host, "is over 50 MB, too large to check");
      const { texts, scraps } = textsIn(file, bytes, LEAK_CHECK_LIMITS.max_file_bytes);
      const members = texts
        .filter(({ path }) => path !== file)
        .map(({ path, text }) => ({ path, bytes: Buffer.from(text) }));
      for (const part of [{ path: file, bytes }, ...members]) {
        const [copy] = tableCopiesOf(index).findIn(part.path, part.bytes).copies;
        if (copy) throw refusal(host, `holds the original's table at ${tableRef(index, copy.table)}`);
      }
      if (forbidden.has(hash)) throw refusal(host, "is a copy of a file that the clean side may not see");
      for (const { text } of [{ text: file }, ...texts, ...scraps]) {
        const found = gate.text(text).filter((finding) => isBlocking(finding) && finding.kind !== "code-shape");
        for (const { line, kind, source } of found)
          overlaps.push({ path: `${dataMount(at)}/${file}`, line, kind, source_path: source?.path });
      }
    }
    return { files: Object.fromEntries(files) };
  });
  return { ...(data && { data }), overlaps };
}

function refusal(host: string, fault: string): UserError {
  return new UserError("DATA_REFUSED", `The training data ${JSON.stringify(host)} ${fault}.`, {
    remedy: "Take that file out of the folder, then resume. A public standard belongs in a --reference folder.",
    exit: EXIT.stopped,
  });
}
