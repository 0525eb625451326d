import { amendTask, type Proposal } from "../admin/amend.js";
import { planTask } from "../admin/init/plan-task.js";
import { refocusTask } from "../admin/refocus.js";
import { earlierAnswers, type RestartReason, startOver } from "../admin/start-over.js";
import { commandFor } from "../engine/commands.js";
import { sectionsOf } from "../engine/question.js";
import { EXIT, UserError } from "../support/errors.js";
import type { Task } from "../task/task.js";
import { summarize } from "../views/summary.js";
import { type Line, MARKS, note, type Outcome } from "./output.js";
import { sectionLines } from "./question.js";
import { nextLine, taskHeading } from "./summary.js";

interface Consent {
  yes: boolean;
  interactive: boolean;
}

export async function showAmend(
  task: Task,
  request: Parameters<typeof amendTask>[1],
  consent: Consent,
): Promise<Outcome> {
  const linesOf = ({ changes, consequences }: Proposal) =>
    sectionLines(sectionsOf({ Changes: changes, "What follows": consequences }));
  const amendment = await amendTask(task, request, (proposal) =>
    confirm(consent, "Amend the task?", linesOf(proposal)),
  );
  const done: Line[] = [...(consent.yes ? linesOf(amendment) : []), "", [MARKS.done, " Amended."]];
  const nothing = `Nothing to amend. Give a flag, or edit preflight-goal.json or init-config.json in ${task.roots.contaminated}.`;
  const summary = summarize(task);
  return {
    json: { ...summary, amendment },
    lines: [
      taskHeading(task),
      ...(amendment.changes.length > 0 ? done : [nothing]),
      ...(summary.not_checked ? [[MARKS.warning, ` ${summary.not_checked.message}`]] : []),
      "",
      nextLine(summary.not_checked?.command ?? commandFor(task, "resume")),
    ],
  };
}

export async function showRefocus(task: Task, dryRun: boolean): Promise<Outcome> {
  const refocus = await refocusTask(task, dryRun);
  const sections = sectionsOf({
    "Changed outside cleanroom": refocus.changed_artifacts,
    "Unlisted in the clean root": refocus.unlisted_files,
    "Missed gates": refocus.missed_gates,
    "Open tickets": refocus.open_tickets,
    "Outside the scope": refocus.outside_scope,
    [dryRun ? "It would" : "Done"]: refocus.actions,
    "The task goes on with": refocus.next_step ? [refocus.next_step] : [],
  });
  const verdict = refocus.actions.length === 0 ? ["", "Nothing needs winding back."] : [];
  const next = commandFor(task, dryRun && refocus.actions.length > 0 ? "refocus" : "resume");
  return {
    json: { ...summarize(task), refocus },
    lines: [taskHeading(task), ...sectionLines(sections), ...verdict, "", nextLine(next)],
  };
}

export async function showStartOver(task: Task, reason: RestartReason, consent: Consent): Promise<Outcome> {
  const successor = await startOver(task, async () => {
    const answers = earlierAnswers(task, reason);
    const shared = `Its commits stay in ${answers.implementation}, and its uncommitted changes there are quarantined.`;
    const warning = [`${task.id} is archived in ${task.dir}. Nothing is deleted, and no spec or plan is used again.`];
    await confirm(consent, "Start over?", answers.implementation ? [...warning, shared] : warning);
    if (consent.yes || (await ask("Keep the earlier answers?"))) return planTask(answers);
    const { base, generation } = answers;
    return (await import("./wizard.js")).runWizard({ base, generation });
  });
  const summary = summarize(successor);
  return {
    json: { ...summary, archived: { task_id: task.id, task_dir: task.dir } },
    lines: [
      taskHeading(successor),
      `It takes the place of ${task.id}, which is archived.`,
      "",
      nextLine(commandFor(successor, "run")),
    ],
  };
}

/** Throws unless the person agrees, by flag or at the terminal. */
async function confirm({ yes, interactive }: Consent, question: string, shown: Line[]): Promise<void> {
  if (yes) return;
  note(...shown, "");
  if (!interactive) {
    throw new UserError("CONFIRMATION_NEEDED", "There is no terminal to confirm this in. Nothing was changed.", {
      remedy: "Run it again with --yes.",
    });
  }
  if (!(await ask(question))) {
    throw new UserError("DECLINED", "Nothing was changed.", {
      remedy: "`cleanroom status` says where the task stands.",
      exit: EXIT.stopped,
    });
  }
}

async function ask(question: string): Promise<boolean> {
  return (await import("./wizard-prompts.js")).askYesNo(question, true);
}
