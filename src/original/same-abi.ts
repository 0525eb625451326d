import type { Config } from "../artifacts/config.js";
import type { Goal } from "../artifacts/goal.js";
import { UserError } from "../support/errors.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { compiledSetupFor } from "./compiled-setup.js";

/** Refuses a goal that asks for an ABI which it cannot have. */
export function checkAbi(goal: Goal, config: Config, sources: string[]): void {
  if (!goal.compatibility_policy.same_abi) return;
  const obstacle = abiObstacle(goal, config, compiledSetupFor(config, sources)?.language);
  const remedy = "Correct that, or do without --same-abi and the goal's compatibility_policy.same_abi.";
  if (obstacle) throw new UserError("BAD_ABI", obstacle, { remedy });
}

/** Why the goal cannot have the same ABI. `language` is that in which the original is built. */
export function abiObstacle(goal: Goal, { original }: Config, language: string | undefined): string | undefined {
  if (original.evidence !== "source") return "The same ABI needs the original's declarations, and so its source.";
  if (language !== "C") return "The same ABI is for a C library, with no command or adapter of its own.";
  const isFit = /^(C|Rust)$/.test(stackOf(goal.target_stack)?.name ?? "");
  return isFit ? undefined : "For the same ABI, the new code is in C or Rust.";
}
