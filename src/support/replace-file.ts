import { renameSync, rmSync, writeFileSync } from "node:fs";

/**
 * Leaves the old content or all of the new. A killed process may leave `<path>.<digits>` behind.
 * write-file-atomic will not do: on a nearly full disk it takes a short write for a whole one.
 */
export function replaceFile(path: string, content: string | Buffer, mode?: number): void {
  const temporary = `${path}.${process.pid}`;
  try {
    writeFileSync(temporary, content, { flush: true, mode });
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}
