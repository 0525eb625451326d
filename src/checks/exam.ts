import type { ExamPaper } from "../artifacts/examination.js";
import type { Snapshot } from "../engine/snapshot.js";

// PLACEHOLDER
export async function paperOf(view: Snapshot): Promise<ExamPaper | undefined> {
  if (view.config.original?.exam) throw new Error("The exam is not built yet.");
  return undefined;
}

export async function sitPart(
  _view: Snapshot,
  _paper: ExamPaper,
  _part: "repair" | "held-out",
): Promise<{ id: string; passed: boolean; message: string }[]> {
  throw new Error("The exam is not built yet.");
}

export async function excerptsFor(_view: Snapshot, _ids: string[]): Promise<string[]> {
  return [];
}
