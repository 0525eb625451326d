import { Multimap, reach } from "./graph.js";
import type { Syntax } from "./languages/syntax.js";

/** A capture, reduced to its kind and place. */
export interface Mark {
  kind: "file" | "surface" | "item" | "body" | "field" | "export" | "private" | "close" | "open";
  name: string;
  type: string;
  start: number;
  end: number;
  head?: string;
  owner?: string | undefined;
  value?: string | undefined;
}

interface Scope {
  mark: Mark;
  parent: Scope | undefined;
  /** The innermost body that holds it, or else the file. */
  block: Scope | undefined;
  members: Scope[];
  /** Whether members declared from here on are private. */
  closed?: boolean;
  /** On a block: the items that a bare name in it can mean. */
  locals?: Multimap<string, Scope>;
}

/** Among marks of one extent, the lowest rank is the outermost. A mark with no rank holds no other. */
const RANK: Partial<Record<Mark["kind"], number>> = { surface: -3, body: -2, item: -1 };
const PLUMBING = ["", "default", "_default", "constructor", "prototype", "__esModule"];

/** The names that can be reached from outside the file, the top-level ones first. */
export function publicNames(marks: Mark[], syntax: Syntax, path: string, text: string): string[] {
  const namesOf = (kind: Mark["kind"]) => marks.filter((mark) => mark.kind === kind).map((mark) => mark.name);
  const names = new Set(namesOf("export"));
  const context = { path, hasExportList: names.size > 0 };
  const { file, surfaces } = nest(marks);
  const publicMembers = (scope: Scope) =>
    scope.members.filter(({ mark: { kind, name, type, head = "" } }) => {
      const owner = scope === file ? undefined : scope.mark.type;
      return kind === "body" ? scope !== file : syntax.isPublic({ name, type, head, owner }, context);
    });

  const followed = new Set<readonly Scope[]>();
  reach([file, ...surfaces], (scope) => {
    const { kind, name, value, start, end } = scope.mark;
    const members = publicMembers(scope);
    for (const member of members) names.add(member.mark.name);
    if (kind === "body" && syntax.keywords) {
      for (const [, keyword = ""] of text.slice(start, end).matchAll(syntax.keywords)) names.add(keyword);
    }
    const meant = lookUp(scope, kind === "surface" ? name : value);
    if (followed.has(meant)) return members;
    followed.add(meant);
    return [...members, ...meant];
  });
  for (const name of [...PLUMBING, ...namesOf("private")]) names.delete(name);
  return [...names];
}

/** Puts each mark among the members of what it belongs to. A private or local one is left out. */
function nest(marks: Mark[]): { file: Scope; surfaces: Scope[] } {
  const whole: Mark = { kind: "file", name: "", type: "", start: -1, end: 2 ** 30 };
  const file: Scope = { mark: whole, parent: undefined, block: undefined, members: [] };
  const surfaces: Scope[] = [];
  const attached: Scope[] = [];
  let parent = file;

  const rank = (mark: Mark) => RANK[mark.kind] ?? 0;
  for (const mark of marks.toSorted((a, b) => a.start - b.start || b.end - a.end || rank(a) - rank(b))) {
    while (parent.parent && !holds(parent.mark, mark)) parent = parent.parent;
    const block = parent.mark.kind === "body" ? parent : (parent.block ?? file);
    const scope: Scope = { mark, parent, block, members: [] };

    if (mark.kind === "close" || mark.kind === "open") parent.closed = mark.kind === "close";
    else if (mark.kind === "field" && block !== file) block.members.push(scope);
    else if (mark.kind === "surface") surfaces.push(scope);
    else if (mark.owner !== undefined) attached.push(scope);
    else if (mark.kind === "item" || mark.kind === "body") {
      if (parent.mark.kind !== "body" && !parent.closed) parent.members.push(scope);
      if (mark.kind === "item" && parent.mark.kind !== "item") {
        block.locals ??= new Multimap();
        block.locals.add(mark.name, scope);
      }
    }
    if (rank(mark) < 0) parent = scope;
  }
  for (const scope of attached) lookUp(scope, scope.mark.owner)[0]?.members.push(scope);
  return { file, surfaces };
}

/** `inner` starts no earlier. The names of `int a, b` share one extent, and neither holds the other. */
function holds(outer: Mark, inner: Mark): boolean {
  return outer.end === inner.end ? outer.start < inner.start || outer.kind !== inner.kind : outer.end > inner.end;
}

function lookUp(from: Scope, name: string | undefined): readonly Scope[] {
  for (let block = from.block; name && block; block = block.block) {
    const found = block.locals?.get(name);
    if (found?.length) return found;
  }
  return [];
}
