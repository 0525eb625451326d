import {
  checkOriginal,
  holdsOnlyImages,
  SCREENSHOT_QUESTIONS,
  SCREENSHOT_TOPICS,
  statedOriginal,
} from "../admin/init/original.js";
import { placeTask } from "../admin/init/place.js";
import { type InitRequest, statedGoal } from "../admin/init/request.js";
import { askText, askYesNo } from "./wizard-prompts.js";

/** Asks only where the original is no source code: how to run a black box, or what screenshots cannot tell. */
export async function askOriginal(request: InitRequest): Promise<InitRequest> {
  const { sources } = placeTask(request).roots;
  const original = statedOriginal(request);
  const { evidence, command, module, adapter } = original;
  const { service } = original;
  if (service?.address && service.allow_writes === undefined) {
    const question = "May models send requests that change or delete this service's data? Nothing can undo them.";
    return { service: { ...request.service, allow_writes: await askYesNo(question, false) } };
  }
  if (evidence === "black-box" && !service && !command && !module && !adapter) {
    const originalCommand = await askText({
      message: "Which command runs the program? (./ starts in its folder)",
      check: (answer) => checkOriginal(statedOriginal({ ...request, originalCommand: answer }), sources),
    });
    return { originalCommand };
  }
  checkOriginal(original, sources);
  const offered = !evidence && !command && sources.every(holdsOnlyImages);
  const accepted =
    offered && (await askYesNo("It holds only images. Are they screenshots that a model may look at?", true));
  return accepted || evidence === "screenshots" ? askAboutScreenshots(request) : {};
}

async function askAboutScreenshots(request: InitRequest): Promise<InitRequest> {
  const answers = { ...statedGoal(request).screenshot_answers };
  for (const topic of SCREENSHOT_TOPICS) answers[topic] ||= await askText({ message: SCREENSHOT_QUESTIONS[topic] });
  return { evidence: "screenshots", screenshotAnswers: answers };
}
