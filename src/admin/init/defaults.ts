import type { Manifest } from "../../artifacts/manifest.js";
import type { PartialGoal } from "../../artifacts/partial.js";

/** Fixed, so that no policy is ever inferred from the source. */
export const DEFAULT_GOAL = {
  end_goal: { intent: "clean-room-reimplementation", existing_destination_policy: "inspect-and-preserve" },
  license_policy: { source_license_notes: "", destination_license: "MIT" },
  dependency_policy: {
    allow_new_dependencies: false,
    prefer_stdlib: true,
    require_user_approval_for_native_deps: true,
  },
  compatibility_policy: {
    mirror_public_behavior: true,
    mirror_public_api_names: true,
    mirror_private_structure: false,
    mirror_comments_or_internal_names: false,
    allowed_exactness: ["public API names", "CLI flags", "serialized outputs", "public error codes"],
  },
  feature_policy: {},
  code_hygiene_policy: {},
  output_policy: { write_mode: "create-or-preserve-existing" },
  controller_policy: { mode: "attended", unattended_allowed_after_preflight: false },
} satisfies PartialGoal;

export const DEFAULT_PROFILE = "speckit-feature-folder";

/** Test frameworks that come with their language, and so are no dependency. */
export const BUILT_IN_TESTS =
  /^((node|bun|deno|go|cargo|zig)[: -]+test|node:assert|unittest|doctest|testing|minitest|exunit|ctest|none|built-?in)$/i;

/** What every task's manifest says of the process. */
export const TERMS = {
  allowed_actions: [
    "Read and index the source on the contaminated side.",
    "Describe its observable behaviour in specs.",
    "Build and test new code from approved specs.",
  ],
  prohibited_actions: [
    "Change the source.",
    "Show source text, private names or source structure to a clean role.",
    "Decompile or disassemble anything.",
    "Use anything on the blocklist.",
  ],
  evidence_handling: "Evidence stays in the contaminated root. Only sanitized artifacts cross to the clean side.",
} satisfies Partial<Manifest["authorization"]>;

export const SOURCE_SCOPE = {
  source: "Every file under the source roots.",
  screenshots: "The screenshots under the source roots.",
  "black-box": "What the program does when it is run. No role opens its files.",
};

export const HANDOFF_SEQUENCE: Manifest["handoff_sequence"] = (
  [
    ["preflight", "user"],
    ["decompose", "contaminated-manager-verifier"],
    ["analyse", "contaminated-source-analyst"],
    ["sanitize", "contaminated-handoff-sanitizer"],
    ["hand-off", "contaminated-manager-verifier"],
    ["plan", "clean-architect"],
    ["implement", "clean-qa-editor"],
    ["polish", "clean-polish-reviewer"],
    ["verify", "contaminated-manager-verifier"],
  ] as const
).map(([stage, producer], at, stages) => ({ stage, producer, next: stages[at + 1]?.[0] ?? null }));
