import type { Snapshot } from "../engine/snapshot.js";
import { serialize } from "../task/store.js";

/** The goal as a source-reading role sees it: without the user's folders. */
export function goalInput({ goal }: Snapshot): Record<string, string> {
  const {
    output_policy: _folders,
    execution_policy: _sandbox,
    controller_policy: _bounds,
    blocklist,
    ...policies
  } = goal;
  return { "ledgers/goal.json": serialize({ ...policies, new_code_may_not_depend_on: blocklist }) };
}

/** For the brief of a source-reading role. */
export function userRules({ config }: Snapshot): string[] {
  return [...config.user_rules.clean_safe, ...config.user_rules.contaminated_only];
}
