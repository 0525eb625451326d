import { RE2JS } from "re2js";
import type { Milestone, Rule } from "../artifacts/evaluation.js";
import { categoryOf } from "../source/files.js";
import { filesBelow, matcher, textsBelow } from "./files.js";
import type { Moment } from "./timeline.js";
import type { Trial } from "./trial.js";

const rule = (commands: string[], paths: string[] = []): Rule => ({ commands, paths });

/** What most projects share. A milestone that has no rule is not tested. */
const DEFAULTS: Partial<Record<Milestone, Rule>> = {
  entry_point: rule([String.raw`(cat|head|tail|sed|less|more|nl)\b[^>]*(README|readme|CONTRIBUTING|AGENTS|\*\.md)`]),
  evidence: rule([], ["test/", "tests/", "__tests__/", "*.test.*", "*.spec.*", "*_test.*", "test_*"]),
  validation: rule([
    String.raw`(npm|pnpm|yarn|cargo|go|make|mvn|gradle)( run)? test\b|node --test|pytest|python3? -m (pytest|unittest)`,
  ]),
  product_checkpoint: rule([String.raw`git( -[cC] \S+)* commit\b`]),
};
const ENTRY_FILE = /^(README|CONTRIBUTING|AGENTS)[^/]*$/i;
/** What may stand before a program without changing what it is. */
const LEAD_IN = /^(?:(?:\w+=\S*|env|time|timeout \S+)\s+)*/;
/** The status of a command whose reader, such as `head`, had seen enough. */
const BROKEN_PIPE = 141;

/** Tells which milestones a moment bears on, by the rubric. */
export class Recogniser {
  private readonly rules: Map<string, Rule & { starts: RE2JS[]; names(path: string): boolean }>;
  /** The first lines of the usual entry points. To have shown one is to have read it, though `cat` fail on another file. */
  private readonly openings: string[];
  private readonly isProduct: (path: string) => boolean;

  constructor({ record, received }: Trial) {
    const { milestones, product_code } = record.rubric;
    const entries = textsBelow(
      received,
      filesBelow(received).filter((path) => ENTRY_FILE.test(path)),
    );
    this.openings = milestones.entry_point
      ? []
      : [...entries.values()].flatMap((text) => /\S.*\S/.exec(text)?.[0] ?? []);
    const stated = Object.entries({ ...DEFAULTS, ...milestones }).flatMap(([id, one]) =>
      one ? [[id, one] as const] : [],
    );
    const compiled = (one: Rule) => ({
      ...one,
      starts: one.commands.map((text) => RE2JS.compile(text, RE2JS.DOTALL)),
      names: matcher(one.paths),
    });
    this.rules = new Map(stated.map(([id, one]) => [id, compiled(one)]));
    this.isProduct = product_code ? matcher(product_code) : (path) => categoryOf(path) === "code";
  }

  rule(id: Milestone): Rule | undefined {
    return this.rules.get(id);
  }

  /** Whether the moment is one of the milestone's commands, however it ended. */
  tries(id: Milestone, { command }: Moment): boolean {
    const bare = command.replace(LEAD_IN, "");
    return (
      this.rules.get(id)?.starts.some((start) => [command, bare].some((text) => start.matcher(text).lookingAt())) ??
      false
    );
  }

  isNamedIn(id: Milestone, text: string): boolean {
    return this.rules.get(id)?.starts.some((start) => start.matcher(text).find()) ?? false;
  }

  reaches(id: Milestone, moment: Moment): boolean {
    // Code is not evidence.
    const written = moment.changed.filter((path) => id !== "evidence" || !this.isProduct(path));
    if (written.some((path) => this.rules.get(id)?.names(path))) return true;
    const isRead = id === "entry_point" && this.openings.some((line) => moment.output.includes(line));
    return this.tries(id, moment) && (succeeded(moment) || isRead) && this.prints(id, moment.output);
  }

  prints(id: Milestone, output: string): boolean {
    const wanted = this.rules.get(id)?.output;
    return wanted === undefined || RE2JS.compile(wanted, RE2JS.MULTILINE).matcher(output).find();
  }

  /** A scaffold is not a product, so what its commands write is no code change. */
  changesCode(moment: Moment): boolean {
    if (this.tries("scaffold", moment) || this.tries("bootstrap", moment)) return false;
    return [...moment.changed, ...moment.removed].some(this.isProduct);
  }

  /** The first product checkpoint. There is none without a product. */
  checkpointIn(moments: Moment[]): Moment | undefined {
    const code = moments.find((moment) => this.changesCode(moment));
    return code && moments.find((moment) => moment.at >= code.at && this.reaches("product_checkpoint", moment));
  }
}

export function succeeded({ exit_code }: Moment): boolean {
  return exit_code === 0 || exit_code === BROKEN_PIPE;
}
