import { cpSync, existsSync, lstatSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { CodeTree } from "../artifacts/progress.js";
import { type Snapshot, takesAnyOriginal } from "../engine/snapshot.js";
import type { Confinement } from "../wall/confinement.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { syncScratch } from "./scratch.js";

/** Where the sandbox has Go's build cache. */
const CACHE = ".cache/go-build";
const USUAL = "bufio bytes encoding/hex encoding/json errors flag fmt io os regexp slices sort strconv strings testing";
const WARMING = new WeakMap<Confinement, Promise<void>>();

/**
 * `syncScratch`, but a fresh copy of Go code starts with the usual standard packages compiled, which would take each
 * check far longer than the code does. They are compiled once for the task, apart from all that a model wrote.
 */
export async function warmScratch(view: Snapshot, tree: CodeTree): Promise<string> {
  if (!takesAnyOriginal(view.state) || stackOf(view.goal.target_stack)?.name !== "Go") return syncScratch(view, tree);
  const kept = join(view.task.dir, "scratch", "go-build");
  if (!existsSync(kept) && !WARMING.has(view.commands)) WARMING.set(view.commands, warm(view.commands, kept));
  await WARMING.get(view.commands);
  const folder = syncScratch(view, tree);
  const isFresh = !lstatSync(join(folder, dirname(CACHE)), { throwIfNoEntry: false });
  if (isFresh && existsSync(kept)) cpSync(kept, join(folder, CACHE), { recursive: true });
  return folder;
}

/** If it fails, the checks are only slower. */
function warm(commands: Confinement, kept: string): Promise<void> {
  return commands.inTrialFolder(async (folder) => {
    const imports = USUAL.split(" ").map((name) => `import _ "${name}"\n`);
    writeFileSync(join(folder, "go.mod"), "module warm\n");
    writeFileSync(join(folder, "warm_test.go"), `package warm\n${imports.join("")}`);
    await commands.execute(["/bin/sh", "-c", "go test; go vet"], folder);
    // Another process may have been quicker.
    if (existsSync(join(folder, CACHE)) && !existsSync(kept)) renameSync(join(folder, CACHE), kept);
  });
}
