import { Listr, ListrLogger, ProcessOutput } from "listr2";
import { printable } from "../support/text.js";
import type { Activity } from "./narrator.js";
import { type Line, note } from "./output.js";

const REDRAW_MS = 80;

/**
 * A log with a spinner below it. listr2 draws the spinner alone, and is ended for each new line of the log,
 * so a long run scrolls like any other output and a prompt can have the terminal to itself.
 */
export class LiveDisplay {
  private activity: Activity = { work: [], lanes: [], totals: [] };
  private spinner: Spinner | undefined;
  private queue = Promise.resolve();
  private drawnAt = 0;

  /** Resolves once the spinner is up. listr2 loads its modules then, which it could not do while the run is busy. */
  static async open(): Promise<LiveDisplay> {
    const display = new LiveDisplay();
    display.spinner = await spin(() => display.activity);
    return display;
  }

  show(lines: Line[], activity: Activity): void {
    const changed = titlesOf(activity) !== titlesOf(this.activity);
    this.activity = activity;
    this.queue = this.queue.then(async () => {
      if (lines.length > 0) {
        await this.stop();
        note(...lines);
      }
      this.spinner ??= await spin(() => this.activity);
      // The spinner's own timer cannot fire while the run is busy, as it is when indexing.
      if (!changed && lines.length === 0 && Date.now() - this.drawnAt < REDRAW_MS) return;
      this.drawnAt = Date.now();
      this.spinner.draw();
    });
  }

  release(): Promise<void> {
    this.queue = this.queue.then(() => this.stop());
    return this.queue;
  }

  private async stop(): Promise<void> {
    await this.spinner?.stop();
    this.spinner = undefined;
  }
}

function titlesOf({ work }: Activity): string {
  return work.map(({ title }) => title).join();
}

/** What is taller than the terminal cannot be erased again. */
function linesOf({ work, lanes, totals }: Activity, rows: number): string[] {
  const width = Math.max(0, ...work.map(({ title }) => title.length));
  const all = [...work.map(({ title, detail }) => `${title.padEnd(width)}  ${detail}`), ...lanes];
  const room = Math.max((rows || 24) - 4, 1);
  const shown = all.length > room + 1 ? [...all.slice(0, room), `and ${all.length - room} more`] : all;
  return [...(shown.length > 0 ? shown : ["working"]), ...(totals.length > 0 ? [totals.join(" · ")] : [])];
}

/** listr2 would hold back all other output until it ends, and so lose a crash's message and leave the cursor hidden. */
class SharedOutput extends ProcessOutput {
  override hijack(): void {}
  override release(): void {}
}

interface Spinner {
  draw(): void;
  stop(): Promise<void>;
}

function spin(current: () => Activity): Promise<Spinner> {
  const oneLine = (text: string) => printable(text).replace(/[\n\t]/g, " ");
  const logger = new ListrLogger({ processOutput: new SharedOutput(process.stderr, process.stderr) });
  return new Promise((started, failed) => {
    const list = new Listr(
      {
        title: "working",
        task: (_context, task) =>
          new Promise<void>((finish) => {
            const draw = () => {
              task.title = linesOf(current(), process.stderr.rows).map(oneLine).join("\n");
            };
            const timer = setInterval(draw, REDRAW_MS);
            const stop = async () => {
              clearInterval(timer);
              finish();
              await running;
            };
            started({ draw, stop });
          }),
      },
      { registerSignalListeners: false, rendererOptions: { clearOutput: true, formatOutput: "truncate", logger } },
    );
    const running = list.run().catch(failed);
  });
}
