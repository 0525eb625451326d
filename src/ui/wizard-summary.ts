import type { TaskPlan } from "../admin/init/plan-task.js";
import { type InitRequest, statedGoal } from "../admin/init/request.js";
import { RoleId } from "../artifacts/common.js";
import { type Config, modelFor } from "../artifacts/config.js";
import { PROVIDERS, type Provider } from "../models/providers.js";
import { parseSeat } from "../models/seat.js";
import { reachLine } from "../parity/service/words.js";
import { shellLine } from "../support/text.js";
import { type Line, MARKS, styled, table } from "./output.js";

/** A label, its value, and what the person stated for it: undefined marks a default. */
type Row = [label: string, value: string, stated: unknown];

const SENT = { source: "the source", screenshots: "the screenshots", "black-box": "what the program prints" };

/** What the task will be, with each default marked, and what the person should know before a run. */
export function planLines(plan: TaskPlan, request: InitRequest): Line[] {
  const rows = [...subjectRows(plan, request), ...policyRows(plan, request)].filter(([, value]) => value);
  return [
    ...table(
      rows.map(([label, value, stated]) => [
        styled("dim", label),
        `${value.replace(/\s+/g, " ")}${stated === undefined ? " (default)" : ""}`,
      ]),
    ),
    "",
    ...cautions(plan).map((caution) => [MARKS.warning, " ", caution]),
  ];
}

function subjectRows({ roots, goal, config, manifest }: TaskPlan, request: InitRequest): Row[] {
  const models = new Set(RoleId.options.map((role) => modelFor(config, role)));
  const { requester, scope_statement } = manifest.authorization;
  return [
    ["Source", roots.sources.join(", "), true],
    ["Evidence", config.original.evidence === "source" ? "" : config.original.evidence, true],
    ["Run as", shellLine(config.original.command ?? []), true],
    ["Service", config.original.service ? reachLine(config.original.service) : "", true],
    ["Exam", config.original.exam?.join(", ") ?? "", true],
    ["Exam command", config.original.exam_command ?? "", true],
    ["Corpus", config.original.corpus ?? "", true],
    ["References", roots.references.join(", "), true],
    ["New code", roots.implementation, true],
    ["Stack", Object.values(goal.target_stack).filter(Boolean).join(", "), true],
    ["Success", goal.end_goal.success_definition, true],
    ["Authorization", `${requester}: ${scope_statement}`, true],
    ["Public names", goal.public_names.join(", "), true],
    ["Blocklist", goal.blocklist.join(", "), true],
    ["Model", [...models].join(", "), request.model ?? request.config?.model_preferences?.default_model],
    ["Profile", config.target_profile, request.profile ?? request.config?.target_profile],
  ];
}

function policyRows({ goal, config }: TaskPlan, request: InitRequest): Row[] {
  const stated = statedGoal(request);
  const { controller_policy: bounds, dependency_policy: dependencies, code_hygiene_policy: hygiene } = goal;
  const { end_goal: end, controller_policy: statedBounds } = stated;
  const exceptions = dependencies.allowed_dependencies.join(", ");
  return [
    ["Intent", goal.end_goal.intent, end?.intent],
    ["Destination", `${goal.end_goal.destination_kind}, ${goal.output_policy.write_mode}`, end?.destination_kind],
    ["Licence", goal.license_policy.destination_license, stated.license_policy?.destination_license],
    [
      "Dependencies",
      dependencies.allow_new_dependencies ? "allowed" : `none new${exceptions && `, except ${exceptions}`}`,
      stated.dependency_policy?.allow_new_dependencies,
    ],
    [
      "Kept exactly",
      goal.compatibility_policy.allowed_exactness.join(", ") || "nothing",
      stated.compatibility_policy?.allowed_exactness,
    ],
    [
      "File size",
      `at most ${hygiene.max_lines_per_code_file} lines, or ${hygiene.max_lines_per_test_file} for tests`,
      stated.code_hygiene_policy,
    ],
    ["Cases", config.pipeline.cases ? "" : "none are written", true],
    [
      "Parity threshold",
      stated.parity_policy ? String(goal.parity_policy.threshold) : "",
      stated.parity_policy?.threshold,
    ],
    ["Judged by", goal.parity_policy.judge ?? "", true],
    ["Mode", bounds.mode, statedBounds?.mode],
    [
      "Unattended runs",
      bounds.unattended_allowed_after_preflight ? "allowed" : "not allowed",
      statedBounds?.unattended_allowed_after_preflight,
    ],
    [
      "Iterations",
      bounds.max_iterations ? `at most ${bounds.max_iterations}` : "five for each unit, and at least 20",
      statedBounds?.max_iterations,
    ],
    ["Cost cap", bounds.max_cost_usd ? dollars(bounds.max_cost_usd) : "none", statedBounds?.max_cost_usd],
  ];
}

function dollars(amount: number): string {
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
}

function cautions({ goal, config, absentReferences }: TaskPlan): string[] {
  const readers = ["contaminated-manager-verifier", "contaminated-source-analyst"] as const;
  const recipients = new Set(readers.flatMap((role) => recipientOf(modelFor(config, role), config)));
  return [
    ...absentReferences.map(
      (path) => `The config's approved_public_reference_roots names ${path}, which does not exist. It is left out.`,
    ),
    ...goal.open_questions.flatMap(({ blocking, question }) =>
      blocking ? `No run starts until the goal answers this: ${question}` : [],
    ),
    ...(recipients.size > 0
      ? [`A run will send ${SENT[config.original.evidence]} to ${[...recipients].join(" and ")}.`]
      : []),
    "A model may have been trained on the original. No wall keeps out what it remembers.",
  ];
}

function recipientOf(model: string, { model_preferences: models }: Config): string[] {
  const vendor = ({ title, urlSetting }: Provider) =>
    process.env[urlSetting]?.trim() ? `the server in ${urlSetting}, in place of ${title}` : title;
  return {
    anthropic: [vendor(PROVIDERS.anthropic)],
    openai: [vendor(PROVIDERS.openai)],
    azure: [`the server in ${PROVIDERS.azure.urlSetting}`],
    bedrock: [vendor(PROVIDERS.bedrock)],
    vertex: [vendor(PROVIDERS.vertex)],
    compatible: [`the server at ${models.base_url}`],
    external: ["whoever takes the seats that read it"],
    agent: ["your agent, and so to the service that it uses"],
    replay: [],
  }[parseSeat(model).kind];
}
