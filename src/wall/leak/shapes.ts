import type { Hit } from "./finding.js";

const MAX_LINE_LENGTH = 240;
const MIN_STATEMENTS = 3;

/** One such line is enough. */
const DIFF_OR_TRACE = [
  /^diff --git \S+ \S/,
  /^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@/,
  /^at (?:\S+ ){0,3}\(?\S+\.\w+:\d+(?::\d+)?\)?$/,
  /^File "[^"]+", line \d+/,
  /^Traceback \(most recent call last\)/,
  /^goroutine \d+ \[/,
];

/** A call with its result is an example, not a statement, so none of these matches it. */
const STATEMENT = [
  /^(?:\} ?)?(?:if|else|for|while|switch|try|catch|finally|match|loop)\b.*[{;]$/,
  /^(?:if|elif|for|while|with|except) .*[=<>([].*:$|^(?:else|try|finally):$/,
  /^(?:(?:export|async|pub|public|private|static) )*(?:function|def|fn|func|class)\b.*[{:]$/,
  /^(?:return|throw|raise)\b(?:.*[;)\]]| \S+)?$/,
  /^(?:(?:var|let|const) )?[\w.$[\]]+ (?:[-+*/|:]?=) .*[-+*/%&|?] /,
];

/** Stretches that look like code, a diff or a stack trace, whatever their origin. Always for review only. */
export function findShapes(text: string): Hit[] {
  const hits: Hit[] = [];
  let open: Hit | undefined;
  let weight = 0;
  let linesSince = 0;
  for (const { 0: whole, index } of text.matchAll(/[^\r\n]+/g)) {
    const lineWeight = weightOf(whole.trim());
    linesSince++;
    if (lineWeight === 0) continue;
    if (!open || linesSince > 3) {
      open = { level: "review", kind: "code-shape", start: index, end: index, length: 0 };
      [weight, linesSince] = [0, 1];
    }
    open.end = index + whole.length;
    open.length += linesSince;
    linesSince = 0;
    weight += lineWeight;
    if (weight >= MIN_STATEMENTS && hits.at(-1) !== open) hits.push(open);
  }
  return hits;
}

function weightOf(line: string): number {
  if (line.length > MAX_LINE_LENGTH) return 0;
  if (DIFF_OR_TRACE.some((shape) => shape.test(line))) return MIN_STATEMENTS;
  return STATEMENT.some((shape) => shape.test(line)) ? 1 : 0;
}
