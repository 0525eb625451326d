import { readFileSync } from "node:fs";
import { packagePath } from "./paths.js";

export function packageVersion(): string {
  return JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;
}
