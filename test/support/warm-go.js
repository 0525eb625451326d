import { join } from "node:path";
import { warm } from "../../src/original/warm.js";
import { GO } from "../../src/parity/languages/go/go.js";
import { tempFolder } from "./files.js";

/** Go's cache holds only for the flags that filled it. */
export const WARM_FLAGS = ["-trimpath", "-gcflags=all=-dwarf=false"];

/** A copy of the product's Go cache, in which the usual standard packages are compiled. */
export async function warmGoCache(backend) {
  const folder = tempFolder();
  await warm(GO, folder, backend);
  return join(folder, "cache");
}
