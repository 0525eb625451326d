import { intro, log, outro } from "@clack/prompts";
import { checkBaseUrl, checkedModel, chooseModels, defaultModel, hasKey, needsServer } from "../admin/init/models.js";
import { statedOriginal } from "../admin/init/original.js";
import { packageNamesIn } from "../admin/init/package-name.js";
import { placeTask } from "../admin/init/place.js";
import { planTask, type TaskPlan } from "../admin/init/plan-task.js";
import { type InitRequest, statedGoal } from "../admin/init/request.js";
import { UserError } from "../support/errors.js";
import { printable } from "../support/text.js";
import { isMetered } from "../views/costs.js";
import { paint } from "./output.js";
import { askOriginal } from "./wizard-original.js";
import { askText, askYesNo, cancelled, refusalOf } from "./wizard-prompts.js";
import { planLines } from "./wizard-summary.js";

/** Asks what the request leaves open, and returns the plan that the person confirmed. */
export async function runWizard(given: InitRequest): Promise<TaskPlan> {
  checkFlags(given);
  intro("A new clean-room task");
  log.message("Enter takes the grey answer, where there is one. Nothing is written until you confirm.");
  let request = given;
  for (const ask of [askSource, askAuthority, askOriginal, askGoal, askNames, askModel, askBounds]) {
    request = { ...request, ...(await ask(request)) };
  }
  const plan = planTask(request);
  log.message(planLines(plan, request).map((line) => paint(line, process.stdout)));
  if (!(await askYesNo("Create this task?", true))) throw cancelled();
  outro("Ready.");
  return plan;
}

/** What no answer can mend is refused before the first question. */
function checkFlags(request: InitRequest): void {
  statedOriginal(request);
  placeTask({ ...request, sources: request.sources ?? [] });
  if (request.model) checkModel(request, request.model);
  if (request.baseUrl) checkBaseUrl(request.baseUrl);
}

async function askSource(request: InitRequest): Promise<InitRequest> {
  if (request.sources) return {};
  if (request.config?.root_preferences?.source_roots && !warned(() => placeTask(request))) return {};
  // A folder that is dragged into a terminal arrives quoted or escaped for a shell.
  const unquoted = (typed: string) => /^(['"])(.*)\1$/.exec(typed)?.[2] ?? typed.replace(/\\(.)/g, "$1");
  const source = await askText({
    message: "Which folder holds the original?",
    check: (answer) => placeTask({ ...request, sources: [unquoted(answer)] }),
  });
  return { sources: [unquoted(source)] };
}

async function askAuthority({ requester, authorization }: InitRequest): Promise<InitRequest> {
  return {
    requester:
      requester ?? (await askText({ message: "Who asks for this rebuild?", fallback: process.env.USER || undefined })),
    authorization:
      authorization ??
      (await askText({ message: "What allows you to study and rebuild it? (ownership, a licence, a permission)" })),
  };
}

async function askGoal(request: InitRequest): Promise<InitRequest> {
  const { target_stack: stack, end_goal: end } = statedGoal(request);
  const language =
    stack?.language ??
    (await askText({ message: "Which language should the new code be in? (python, javascript, …)" }));
  const testFramework =
    stack?.test_framework === undefined
      ? await askText({ message: "Which test framework should it use?", fallback: builtInTests(language) })
      : stack.test_framework;
  const success =
    end?.success_definition ??
    (await askText({
      message: "What does success look like?",
      fallback: "The same public behaviour as the original.",
    }));
  return { language, testFramework: testFramework || undefined, success };
}

function builtInTests(language: string): string {
  if (/^(javascript|typescript|js|ts|node)/i.test(language)) return "node:test";
  if (/^py/i.test(language)) return "unittest";
  if (/^rust/i.test(language)) return "cargo test";
  return /^go(lang)?\b/i.test(language) ? "go test" : "";
}

async function askNames(request: InitRequest): Promise<InitRequest> {
  const { public_names, blocklist } = statedGoal(request);
  const names = packageNamesIn(placeTask(request).roots.sources);
  if (names.length === 0 || (public_names && blocklist)) return {};
  const offers = [
    ...(public_names ? [] : ["let the new code keep that name"]),
    ...(blocklist ? [] : ["block the published original as a dependency"]),
  ];
  const accepted = await askYesNo(
    `The package is called ${names.join(", ")}. Shall we ${offers.join(", and ")}?`,
    true,
  );
  return accepted ? { publicNames: public_names ?? names, block: blocklist ?? names } : {};
}

async function askModel(request: InitRequest): Promise<InitRequest> {
  const stated = request.config?.model_preferences;
  if (!request.model && stated?.default_model && !warned(() => chooseModels(request))) return {};
  const keyless = !request.model && !request.baseUrl && !hasKey();
  if (keyless)
    log.info("No API key is set. Your own coding agent can fill the seats: agent:claude-code or agent:codex.");
  const model =
    request.model ??
    (await askText({
      message:
        "Which model? It will see the source. (anthropic:ID, openai:ID, azure:DEPLOYMENT, bedrock:ID, vertex:ID, compatible:ID, agent:NAME, external)",
      fallback: keyless ? "agent:claude-code" : request.baseUrl ? undefined : defaultModel(),
      check: (answer) => checkModel(request, answer),
    }));
  if (!needsServer(model) || request.baseUrl || stated?.base_url) return { model };
  const message = "What is its server's address?";
  return { model, baseUrl: await askText({ message, fallback: "http://localhost:11434/v1", check: checkBaseUrl }) };
}

/** A missing server address is no fault yet, since it is asked for next. */
function checkModel(request: InitRequest, model: string): void {
  if (!needsServer(checkedModel(model, "--model"))) chooseModels({ ...request, model });
}

async function askBounds(request: InitRequest): Promise<InitRequest> {
  const bounds = statedGoal(request).controller_policy;
  const model = chooseModels(request).default_model ?? "";
  const askCap = async () =>
    dollarsIn(
      await askText({
        message: 'At how many US dollars should the task stop? (a number, or "none")',
        // A model with no known price counts at the dearest rates, which would stop a free local one.
        fallback: needsServer(model) ? "none" : "20",
        check: dollarsIn,
      }),
    );
  return {
    maxCostUsd: bounds?.max_cost_usd ?? (isMetered(model) ? await askCap() : undefined),
    allowUnattended:
      bounds?.unattended_allowed_after_preflight ??
      (await askYesNo("May runs go on unattended, without pausing for your approval?", false)),
  };
}

function dollarsIn(answer: string): number | undefined {
  if (/^none$/i.test(answer)) return undefined;
  const amount = Number(/^\$?(\d{0,9}\.?\d{1,9})$/.exec(answer)?.[1]);
  if (amount > 0) return amount;
  throw new UserError("BAD_AMOUNT", "That is no amount above zero.", { remedy: 'Type one such as 7.50, or "none".' });
}

/** Shows why a value from a file cannot be used, so that the question that follows makes sense. */
function warned(check: () => unknown): boolean {
  const refusal = refusalOf(check);
  if (refusal) log.warn(printable(refusal.message));
  return refusal !== undefined;
}
