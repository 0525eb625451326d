import { join } from "node:path";
import type { z } from "zod";
import { hasRealFolders, readRegularFile } from "../../wall/safe-files.js";

const LOG_CHARACTERS = 2000;

/** A JSON file that a build left in `scratch`. Undefined: it is absent or unsound, since a build can leave anything. */
export function readLeft<T>(scratch: string, path: string, schema: z.ZodType<T>): T | undefined {
  try {
    const bytes = hasRealFolders(scratch, path) ? readRegularFile(join(scratch, path)) : undefined;
    return bytes && schema.parse(JSON.parse(bytes.toString()));
  } catch {
    return undefined;
  }
}

export function endOfLog(output: string): string {
  return output.trim().slice(-LOG_CHARACTERS);
}
