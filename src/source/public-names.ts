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

interface Scope extends Mark {
  parent?: Scope;
  /** The innermost body that holds it, or else the file. */
  block?: Scope;
  members: Scope[];
  /** Whether members declared from here on are private. */
  closed?: boolean;
  /** On a block: the items that a bare name in it can mean. */
  locals?: Multimap<string, Scope>;
}

/** Among marks of one extent, the outermost first. */
const NESTING = ["surface", "body", "item"];

/** The names that can be reached from outside the file, the top-level ones first. */
export function publicNames(marks: Mark[], syntax: Syntax, path: string, text: string): string[] {
  const namesOf = (kind: Mark["kind"]) => marks.filter((mark) => mark.kind === kind).map((mark) => mark.name);
  const listed = namesOf("export");
  const context = { path, hasExportList: listed.length > 0 };
  const { file, surfaces } = nest(marks);
  const visible = (scope: Scope) =>
    scope.members.filter(({ kind, name, type, head = "" }) => {
      const owner = scope === file ? undefined : scope.type;
      return kind === "body" ? scope !== file : syntax.isPublic({ name, type, head, owner }, context);
    });

  const names = new Set(listed);
  reach([file, ...surfaces], (scope) => {
    const members = visible(scope);
    for (const member of members) names.add(member.name);
    if (scope.kind === "body" && syntax.keywords) {
      for (const [, keyword = ""] of text.slice(scope.start, scope.end).matchAll(syntax.keywords)) names.add(keyword);
    }
    return [...members, ...lookUp(scope, scope.kind === "surface" ? scope.name : scope.value)];
  });
  for (const name of ["", "default", "constructor", "prototype", "__esModule", ...namesOf("private")])
    names.delete(name);
  return [...names];
}

/** Puts each mark among the members of what it belongs to. A private or local one is left out. */
function nest(marks: Mark[]): { file: Scope; surfaces: Scope[] } {
  const file: Scope = { kind: "file", name: "", type: "", start: -1, end: Infinity, members: [] };
  const surfaces: Scope[] = [];
  const attached: Scope[] = [];
  let parent = file;

  const depth = (mark: Mark) => NESTING.indexOf(mark.kind) >>> 0;
  for (const mark of marks.toSorted((a, b) => a.start - b.start || b.end - a.end || depth(a) - depth(b))) {
    // The names of `int a, b` share one extent, and neither holds the other.
    const isTwin = () => mark.kind === parent.kind && mark.start === parent.start && mark.end === parent.end;
    while (parent.parent && (parent.end < mark.end || isTwin())) parent = parent.parent;
    const block = parent.kind === "body" ? parent : (parent.block ?? file);
    const scope: Scope = { ...mark, parent, block, members: [] };

    if (mark.kind === "close" || mark.kind === "open") parent.closed = mark.kind === "close";
    else if (mark.kind === "field" && block !== file) block.members.push(scope);
    else if (mark.kind === "surface") surfaces.push(scope);
    else if (mark.owner !== undefined) attached.push(scope);
    else if (mark.kind === "item" || mark.kind === "body") {
      if (parent.kind !== "body" && !parent.closed) parent.members.push(scope);
      if (mark.kind === "item" && parent.kind !== "item") {
        block.locals ??= new Multimap();
        block.locals.add(mark.name, scope);
      }
    }
    if (NESTING.includes(mark.kind)) parent = scope;
  }
  for (const scope of attached) lookUp(scope, scope.owner)[0]?.members.push(scope);
  return { file, surfaces };
}

function lookUp(from: Scope, name: string | undefined): readonly Scope[] {
  for (let block = from.block; name && block; block = block.block) {
    const found = block.locals?.get(name);
    if (found?.length) return found;
  }
  return [];
}
