/** A place in a checked text that resembles the source. It holds positions only, never text of the source. */
export type Finding = {
  level: "review" | "block";
  kind: "exact" | "renamed" | "words" | "private-name" | "source-path" | "code-shape";
  /** UTF-16 offsets in the checked text; `end` is exclusive. */
  start: number;
  end: number;
  /** Counted from 1; `endLine` is inclusive. */
  line: number;
  endLine: number;
  /** In tokens for `exact` and `renamed`, in lines for `code-shape` and an `exact` run of whole lines, else in words. */
  length: number;
  /** Where a shared run is in the source. For the contaminated side only. */
  source?: { path: string; line: number; endLine: number };
};

export function verdictOf(findings: readonly Pick<Finding, "level">[]): "clear" | "review" | "block" {
  if (findings.some((finding) => finding.level === "block")) return "block";
  return findings.length > 0 ? "review" : "clear";
}

/** A finding before its lines are counted. */
export type Hit = Omit<Finding, "line" | "endLine">;
