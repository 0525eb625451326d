import type { Corpus } from "./corpus.js";
import type { Finding } from "./finding.js";

export type CheckOptions = { publicNames: ReadonlySet<string> };
export type JsonFinding = Finding & { jsonPath: string; text: string };

export function checkText(_corpus: Corpus, _text: string, _options: CheckOptions): Finding[] {
  throw new Error("The leak check is not available.");
}

export function checkCode(_corpus: Corpus, _text: string, _options: CheckOptions & { path?: string }): Finding[] {
  throw new Error("The leak check is not available.");
}

export function checkJson(_corpus: Corpus, _value: unknown, _options: CheckOptions): JsonFinding[] {
  throw new Error("The leak check is not available.");
}
