import { z } from "zod";
import type { Snapshot } from "../engine/snapshot.js";
import { defineTool, failed, ok, type Tool } from "../session/tool.js";
import { imageHeader } from "../source/image-header.js";
import { sha256 } from "../support/hash.js";
import type { Mounts } from "../wall/mounts.js";

/** `view_image`, in a task whose evidence is screenshots. It shows only what the session's `source/` holds. */
export function viewingTools({ config }: Snapshot, mounts: Mounts): Tool[] {
  if (config.original.evidence !== "screenshots") return [];
  const shape = { path: z.string().describe("Such as source/first.png.") };
  return [
    defineTool("view_image", "Look at one screenshot.", shape, ({ path }) => {
      const data = mounts.read(path);
      const header = /^(\.\/)?source\//.test(path) && imageHeader(data);
      if (!header) return failed(`${path} is no screenshot. list_files shows those of source/.`);
      const image = { path, sha256: sha256(data), bytes: data.length, mediaType: header.media_type };
      return { ...ok(`${path}, ${header.width} by ${header.height} pixels.`), image };
    }),
  ];
}
