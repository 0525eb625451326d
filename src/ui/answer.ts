import type { Answer } from "../engine/question.js";
import { answerTask } from "../runner/answer.js";
import { findTask, type TaskSelector } from "../task/task.js";
import { MARKS, type Outcome } from "./output.js";
import { nextLine, taskHeading } from "./summary.js";

export async function showAnswer(selector: TaskSelector, answer: Answer): Promise<Outcome> {
  const task = findTask(selector);
  const result = await answerTask(task, answer);
  return {
    json: { task_id: task.id, decision: answer.decision, ...result },
    lines: [taskHeading(task), [MARKS.done, ` ${result.message}`], "", nextLine(result.next_command)],
  };
}
