import type { Config } from "../artifacts/config.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { compiledSetupOf, compilerOf, setupIn } from "./build.js";
import type { Setup } from "./setup.js";

/** Undefined where the config says how to run it, or the source is in no compiled language. */
export function compiledSetupFor(config: Config, [root = ""]: string[]): Setup | undefined {
  const { evidence, command, adapter, language } = config.original;
  if (evidence === "screenshots" || config.original.service || command || adapter) return undefined;
  if (!language) return compiledSetupOf(root);
  const stated = compilerOf({ language: stackOf({ language })?.name ?? "" });
  return stated && setupIn(stated, root);
}
