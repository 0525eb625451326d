import type { CaseInput } from "../artifacts/cases.js";
import type { Speed } from "../artifacts/examination.js";
import type { Subject } from "./subject.js";

// PLACEHOLDER
export async function speedOf(_original: Subject, _candidate: Subject, _inputs: CaseInput[]): Promise<Speed | null> {
  return null;
}
