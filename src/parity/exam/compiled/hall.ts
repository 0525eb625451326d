import { chmodSync, copyFileSync, lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeWritable, removeTree } from "../../../support/remove-tree.js";
import { hasRealFolders, readRegularFile } from "../../../wall/safe-files.js";
import { type Desk, type Examiner, type Suite, TREE } from "../../languages/examiner.js";
import type { Subject } from "../../subject.js";
import { ROOM } from "../room.js";

const MOST_BYTES = 8 * 1024 * 1024;

/** The room of an exam in a compiled language. Its paths are from there. */
export interface Hall extends Omit<Desk, "home"> {
  read(path: string): string | undefined;
}

/** Lays out the `carried` files in the subject's scratch folder, and lends them to `work`. Nothing of it stays. */
export async function inHall<T>(
  { examiner, suite, carried }: { examiner: Examiner; suite: Suite; carried: Map<string, string> },
  { scratch, execute, library }: Subject,
  work: (hall: Hall) => Promise<T>,
): Promise<T> {
  const home = join(scratch, ROOM);
  const clear = () => {
    makeWritable(scratch);
    removeTree(home);
  };
  const write = (path: string, text: string) => {
    if (!hasRealFolders(scratch, join(ROOM, path))) return;
    rmSync(join(home, path), { force: true, recursive: true });
    if (text.trim()) writeFileSync(join(home, path), text, { flag: "wx" });
  };
  let [steps, setUp] = [0, ""];
  const shell: Desk["shell"] = async (code) => {
    const step = `_step-${steps++}.sh`;
    const enter = `room=$(pwd -P)/${ROOM}; tree=$room/${TREE}; cd "$room" || exit`;
    write(step, [library?.scripts?.linking, enter, setUp, code, ""].join("\n"));
    const { exitCode, output, timedOut } = await execute(["/bin/sh", `${ROOM}/${step}`]);
    return { isDone: exitCode === 0, log: timedOut ? `${output}\nThe time ran out.` : output };
  };
  const read = (path: string) => {
    if (!hasRealFolders(scratch, join(ROOM, path))) return undefined;
    const size = lstatSync(join(home, path), { throwIfNoEntry: false })?.size ?? 0;
    return size > MOST_BYTES ? undefined : readRegularFile(join(home, path))?.toString();
  };

  clear();
  try {
    for (const [file, host] of carried) {
      const target = join(home, TREE, file);
      mkdirSync(dirname(target), { recursive: true });
      copyFileSync(host, target);
      chmodSync(target, statSync(host).mode | 0o600);
    }
    setUp = await examiner.furnish(suite, { home, shell, write });
    return await work({ shell, read, write });
  } finally {
    clear();
  }
}

/** Without the room's place, which differs from run to run. */
export function fromTheTree(text: string): string {
  return text.replace(new RegExp(`[^\\s'"\`(]*\\b${TREE}/`, "g"), "");
}
