import { writeTask } from "../admin/init/create-task.js";
import { planTask } from "../admin/init/plan-task.js";
import { type InitRequest, missingFlags } from "../admin/init/request.js";
import { type Trial, tryOriginal } from "../admin/init/try-original.js";
import { commandFor } from "../engine/commands.js";
import { UserError } from "../support/errors.js";
import { summarize } from "../views/summary.js";
import { consentOf } from "./fetching.js";
import { type Line, MARKS, note, type Outcome } from "./output.js";
import { nextLine, taskHeading } from "./summary.js";
import { planLines } from "./wizard-summary.js";

/** Creates the task, after the wizard unless `yes`. The plan goes to stderr under `json`, so that it is never unseen. */
export async function showInit(
  request: InitRequest,
  { yes, interactive, json, fetch }: { yes: boolean; interactive: boolean; json: boolean; fetch?: boolean },
): Promise<Outcome> {
  if (!yes && !interactive) {
    const missing = [...missingFlags(request), "--yes"].join(", ");
    throw new UserError("MISSING_FLAGS", `With no terminal to ask in, or with --json, a new task needs ${missing}.`, {
      remedy: "Add what is missing. `cleanroom init --help` has an example.",
    });
  }
  const plan = yes ? planTask(request) : await (await import("./wizard.js")).runWizard(request);
  const task = writeTask(plan);
  const details = yes ? ["", ...planLines(plan, request)] : [];
  if (json) note(...details.slice(1));
  const original = await tryOriginal(task, consentOf(fetch, interactive && !yes));
  const tried = trialLines(original);
  if (json) note(...tried);
  const { controller_policy: policy, open_questions: questions } = plan.goal;
  const unattended = policy.unattended_allowed_after_preflight && questions.length === 0;
  const next = commandFor(task, "run", unattended ? "--unattended" : "--attended");
  return {
    json: { ...summarize(task), original },
    lines: [taskHeading(task), ...details, ...tried, "", nextLine(next)],
  };
}

function trialLines({ loads, problem }: Trial): Line[] {
  const loaded: Line[] = loads ? ["", [MARKS.done, " The original loads in the sandbox."]] : [];
  const [first, ...rest] = problem?.split("\n") ?? [];
  return first ? [...loaded, "", [MARKS.warning, ` ${first}`], ...rest.map((line) => `  ${line}`)] : loaded;
}
