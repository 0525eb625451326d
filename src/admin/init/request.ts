import type { Config } from "../../artifacts/config.js";
import type { Goal } from "../../artifacts/goal.js";
import type { Manifest, Workflow } from "../../artifacts/manifest.js";
import { overlay, type PartialConfig, type PartialGoal, type Stated } from "../../artifacts/partial.js";

/** What a person asks of `init`. The plain fields are its flags, and win over `goal` and `config`. */
export interface InitRequest {
  base?: string;
  taskId?: string;
  seed?: string;
  /** Left out: the latest, or that of the recording which is replayed. */
  workflow?: Workflow;
  goal?: PartialGoal;
  /** A relative root that the task writes to starts at the task's folder, as in a stored config. */
  config?: PartialConfig;
  sources?: string[];
  include?: string[];
  exclude?: string[];
  language?: string;
  sameAbi?: boolean;
  success?: string;
  requester?: string;
  authorization?: string;
  acquisition?: string;
  model?: string;
  baseUrl?: string;
  references?: string[];
  /** Folders of training data. */
  data?: string[];
  implementation?: string;
  allowUnattended?: boolean;
  rebuildsAfterMatch?: number;
  profile?: Config["target_profile"];
  license?: string;
  sourceLicense?: string;
  testFramework?: string;
  publicNames?: string[];
  /** Added to the goal's blocklist, so that a flag never unblocks anything. */
  block?: string[];
  maxCostUsd?: number;
  evidence?: Config["original"]["evidence"];
  /** One line, which is split into the program and its arguments. */
  originalCommand?: string;
  fetchCommand?: string;
  buildCommand?: string;
  service?: Stated<Config["original"]>["service"];
  /** As typed: from the first source root, or from the current folder. So is `corpus`. */
  exam?: string[];
  examCommand?: string;
  corpus?: string;
  screenshotAnswers?: Goal["screenshot_answers"];
  specOnly?: boolean;
  parityThreshold?: number;
  judge?: string;
  cases?: boolean;
  generation?: Partial<Manifest["run_state"]>;
}

/** The goal as far as the request states it. */
export function statedGoal({ goal = {}, ...flags }: InitRequest): PartialGoal {
  return overlay<Goal>(goal, {
    end_goal: { success_definition: flags.success, destination_kind: flags.specOnly ? "spec-only" : undefined },
    target_stack: { language: flags.language, test_framework: flags.testFramework },
    compatibility_policy: flags.sameAbi ? { same_abi: true } : undefined,
    license_policy: { destination_license: flags.license, source_license_notes: flags.sourceLicense },
    controller_policy: {
      unattended_allowed_after_preflight: flags.allowUnattended,
      max_cost_usd: flags.maxCostUsd,
      rebuilds_after_match: flags.rebuildsAfterMatch,
    },
    parity_policy:
      (flags.parityThreshold ?? flags.judge) === undefined
        ? undefined
        : { threshold: flags.parityThreshold, judge: flags.judge },
    screenshot_answers: flags.screenshotAnswers,
    public_names: flags.publicNames,
    blocklist: flags.block && [...new Set([...(goal.blocklist ?? []), ...flags.block])],
  });
}

/** The flags whose answers have no default, and that the request leaves open or blank. */
export function missingFlags(request: InitRequest): string[] {
  const goal = statedGoal(request);
  const answers = {
    "--source": (request.sources ?? request.config?.root_preferences?.source_roots)?.[0],
    "--language": goal.target_stack?.language,
    "--success": goal.end_goal?.success_definition,
    "--requester": request.requester,
    "--authorization": request.authorization,
  };
  return Object.entries(answers).flatMap(([flag, answer]) => (answer?.trim() ? [] : flag));
}
