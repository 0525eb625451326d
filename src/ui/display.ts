import type { Activity } from "./narrator.js";
import { hasTerminal, type Line, note } from "./output.js";

/** Shows a run's progress on stderr. */
export interface Display {
  /** Adds `lines` to the log, and shows what is going on now. */
  show(lines: Line[], activity: Activity): void;
  /** Resolves when all is written and the terminal is free. The next `show` takes it again. */
  release(): Promise<void>;
}

export async function openDisplay(): Promise<Display> {
  // listr2 draws only when stdout is a terminal, whichever stream it draws on.
  if (!hasTerminal(process.stdout) || !hasTerminal(process.stderr)) return plainDisplay();
  const { LiveDisplay } = await import("./live-display.js");
  return LiveDisplay.open();
}

function plainDisplay(): Display {
  let said = new Set<string>();
  return {
    show(lines, { work }) {
      const now = work.flatMap(({ title, milestone }) => [`› ${title}`, ...(milestone ? [`  ${milestone}`] : [])]);
      note(...lines, ...now.filter((line) => !said.has(line)));
      said = new Set(now);
    },
    async release() {},
  };
}
