import { tallyWords } from "../parity/tally.js";
import type { TaskEvent } from "../task/events.js";

type Examined = Extract<TaskEvent, { type: "package.examined" }>;

export function isFlawless({ missing = 0, repair, held_out }: Examined): boolean {
  return missing === 0 && [repair, held_out].every((part) => part?.passed === part?.total);
}

export function examinedWords({ missing, repair, held_out }: Examined): string {
  const found = [
    missing !== undefined && `${missing} missing`,
    repair && `exam for repair ${tallyWords(repair)}`,
    held_out && `held out ${tallyWords(held_out)}`,
  ].filter(Boolean);
  return `was examined as it ships${found.length > 0 ? `: ${found.join(" · ")}` : ""}`;
}
