import type { Examiner, Fault, Item, Suite, TestProgram } from "../../languages/examiner.js";
import { blank, masked } from "../../languages/masked.js";
import type { Cut } from "../bindings.js";
import type { Source } from "../exam.js";
import { withSyntax } from "../syntax.js";

/** The tests' code, less what has been left out so that the rest compiles. */
export class Draft {
  readonly cuts: (Cut & { fault?: Fault })[] = [];
  readonly texts: Map<string, string>;
  private readonly whole: Map<string, string>;
  private readonly items: Map<string, Item[]>;

  private constructor(whole: Map<string, string>, items: Map<string, Item[]>) {
    this.whole = whole;
    this.texts = new Map(whole);
    this.items = items;
  }

  static async of(examiner: Examiner, suite: Suite, programs: TestProgram[]): Promise<Draft> {
    const whole = new Map([...suite.code, ...(examiner.adapt?.(suite) ?? [])]);
    const used = new Set(programs.flatMap(({ files, helpers }) => [...files, ...helpers]));
    const items = await withSyntax(new Map([...whole].filter(([file]) => used.has(file))), (roots) =>
      [...roots].map(([file, root]): [string, Item[]] => [file, examiner.itemsIn(root, whole.get(file) ?? "")]),
    );
    return new Draft(whole, new Map(items));
  }

  cut(cut: Cut, fault?: Fault): void {
    const { file, start, end } = cut;
    const text = this.texts.get(file) ?? "";
    this.texts.set(file, text.slice(0, start) + blank(text.slice(start, end)) + text.slice(end));
    this.cuts.push({ ...cut, fault });
  }

  /** The least that `program` must lose to be rid of a fault. A helper that others share is never lost whole. */
  remediesFor({ at, name }: Fault, { files, helpers }: TestProgram): Cut[] {
    const reached = [...files, ...helpers];
    const places = [
      ...(at && reached.includes(at.file) ? [{ file: at.file, offset: this.offsetOf(at) }] : []),
      ...(name ? reached.flatMap((file) => this.usesOf(name, file).map((offset) => ({ file, offset }))) : []),
    ];
    return places.flatMap(({ file, offset }) => {
      const item = this.itemAt(file, offset);
      if (item && !item.isVital) return { file, start: item.start, end: item.end };
      return files.includes(file) ? { file, start: 0, end: this.whole.get(file)?.length ?? 0 } : [];
    });
  }

  /** The tests that a file defines, whether or not they are left out. */
  testsIn(file: string): string[] {
    return [...new Set(this.items.get(file)?.flatMap(({ test }) => test ?? []))];
  }

  /** A test that a macro makes is defined by the item that names it. A whole program is defined by its file. */
  definitionOf(test: string, file: string, others: string[]): Cut | undefined {
    const whole = this.whole.get(file) ?? "";
    if (test === "") return { file, start: 0, end: whole.trimEnd().length };
    for (const home of [file, ...others]) {
      const item = this.items.get(home)?.find((it) => it.test === test);
      if (item) return { file: home, start: item.start, end: item.end };
    }
    const item = this.itemAt(file, whole.search(wordPattern(test)));
    return item && { file, start: item.start, end: item.end };
  }

  linesOf({ file, start, end }: Cut): Source {
    const lineAt = (offset: number) => (this.whole.get(file) ?? "").slice(0, offset).split("\n").length;
    return { file, first: lineAt(start), last: lineAt(end) };
  }

  private itemAt(file: string, offset: number): Item | undefined {
    const around = this.items.get(file)?.filter(({ start, end }) => start <= offset && offset < end) ?? [];
    return around.sort((a, b) => b.start - a.start || a.end - b.end)[0];
  }

  /** Compilers count columns in several ways, so the result is kept within the line's text. */
  private offsetOf({ file, line, column = 1 }: NonNullable<Fault["at"]>): number {
    const lines = (this.whole.get(file) ?? "").split("\n");
    const own = lines[line - 1] ?? "";
    const within = Math.max(own.search(/\S/), Math.min(column, own.trimEnd().length) - 1);
    return lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, within);
  }

  private usesOf(name: string, file: string): number[] {
    const offsets = [...masked(this.texts.get(file) ?? "").matchAll(wordPattern(name))].map(({ index }) => index);
    return offsets.filter((offset) => this.itemAt(file, offset));
  }
}

function wordPattern(word: string): RegExp {
  return new RegExp(`(?<!\\w)${word.replace(/\W/g, "\\$&")}(?!\\w)`, "g");
}
