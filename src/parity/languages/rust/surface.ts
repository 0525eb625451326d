import type { Surface, SurfaceEntry } from "../../../artifacts/surface.js";
import type { Crate, Item, Path, Type } from "./rustdoc.js";

type Kind = SurfaceEntry["kind"];
interface Export {
  path: string;
  name: string;
  id: string;
}

/** The compiler adds these, and a user of stable Rust does not lean on them. */
const UNPROMISED = /^(Freeze|Unpin|UnsafeUnpin|(Ref)?UnwindSafe|Structural(Partial)?Eq|TrivialClone)$/;
const FOREIGN_KINDS: Record<string, Kind> = {
  function: "function",
  struct: "class",
  enum: "class",
  union: "class",
  trait: "class",
  type_alias: "class",
};

/** Each item under every path that reaches it. No constant has the kind "value", since no adapter could read it. */
export function surfaceOf(crate: Crate, name: string): Surface {
  const exports = exportsOf(crate, name, [crate.root]);
  const names = new Map(exports.toReversed().map(({ id, name }) => [id, name]));
  const entries = exports.flatMap(({ path, name, id }): SurfaceEntry[] => {
    const item = crate.index[id];
    if (item) return entriesOf({ crate, names }, path, name, item, "function");
    const kind = crate.paths[id]?.kind ?? "";
    return [{ path, name: kind === "macro" ? `${name}!` : name, kind: FOREIGN_KINDS[kind] ?? "property" }];
  });
  return { name, entries: [...new Map(entries.map((it) => [`${it.kind} ${it.path} ${it.name}`, it])).values()] };
}

/** `modules` leads from the root to the one at `path`. A module may export one that it lies in. */
function exportsOf(crate: Crate, path: string, modules: string[]): Export[] {
  const id = modules.at(-1) ?? crate.root;
  if (modules.indexOf(id) < modules.length - 1) return [{ path, name: "", id }];
  const inside = namesIn(crate, id, new Set()).flatMap(([name, child]) =>
    crate.index[child]?.inner.module
      ? exportsOf(crate, `${path}::${name}`, [...modules, child])
      : { path, name, id: child },
  );
  return [{ path, name: "", id }, ...inside];
}

/** What `use <id>::*` would give. */
function namesIn(crate: Crate, id: string, seen: Set<string>): [name: string, id: string][] {
  if (seen.has(id)) return [];
  seen.add(id);
  const { module, enum: choice } = crate.index[id]?.inner ?? {};
  const globs: string[] = [];
  const own = (module?.items ?? choice?.variants ?? []).flatMap((child): [string, string][] => {
    const item = crate.index[child];
    const use = item?.inner.use;
    if (use?.is_glob) globs.push(use.id ?? "");
    const name = use ? !use.is_glob && use.name : item?.name;
    return name && name !== "_" ? [[name, use ? (use.id ?? "") : child]] : [];
  });
  // A function or a macro may have the name of a module.
  const keyOf = ([name, child]: [string, string]) => {
    const inner = crate.index[child]?.inner;
    return `${name}${inner?.function ? "()" : inner?.macro === undefined ? "" : "!"}`;
  };
  const shadowing = new Set(own.map(keyOf));
  return [...own, ...globs.flatMap((glob) => namesIn(crate, glob, seen)).filter((it) => !shadowing.has(keyOf(it)))];
}

interface Context {
  crate: Crate;
  /** What users call each exported item. */
  names: Map<string, string>;
}

function entriesOf(context: Context, path: string, name: string, { inner }: Item, callable: Kind): SurfaceEntry[] {
  const { index } = context.crate;
  if (inner.module) return [{ path, name, kind: "module" }];
  if (inner.macro !== undefined || inner.proc_macro) return [{ path, name: `${name}!`, kind: "function" }];
  if (inner.function) {
    const parameters = inner.function.sig.inputs.map(([name]) => ({ name, kind: "positional" as const }));
    return [{ path, name, kind: callable, parameters }];
  }
  const aliased = callable === "function" ? index[inner.type_alias?.type.resolved_path?.id ?? ""]?.inner : undefined;
  const { struct, union, enum: choice, variant, trait } = aliased ?? inner;
  const shape = (struct ?? variant)?.kind;
  const impls = ((struct ?? union ?? choice)?.impls ?? []).flatMap((id) => index[id]?.inner.impl ?? []);
  const members = [
    ...(shape?.tuple ?? (shape?.plain ?? shape?.struct ?? union)?.fields ?? choice?.variants ?? trait?.items ?? []),
    ...impls.flatMap((impl) => (impl.trait ? [] : impl.items)),
  ].flatMap((id) => index[id] ?? []);
  const traits = impls.flatMap(({ trait, is_negative, blanket_impl }) => {
    const spelt = trait && !is_negative && !blanket_impl ? spellPath(context, trait) : "_";
    return spelt === "_" || UNPROMISED.test(spelt) ? [] : spelt;
  });
  return [
    { path, name, kind: struct || union || choice || trait || inner.type_alias ? "class" : "property" },
    ...members.flatMap((member) => entriesOf(context, path, `${name}.${member.name}`, member, "method")),
    ...traits.map((spelt) => ({ path, name: `${name}.<impl ${spelt}>`, kind: "property" as const })),
  ];
}

/** `_` stands for what a rewrite may name otherwise: a type parameter, or an item that is not exported. */
function spellPath(context: Context, { id, args }: Path): string {
  const known = context.crate.paths[id];
  const name = known?.crate_id ? known.path.at(-1) : context.names.get(id);
  const types = (args?.angle_bracketed?.args ?? []).flatMap(({ type }) => (type ? spellType(context, type) : []));
  if (!name) return "_";
  return types.length > 0 ? `${name}<${types.join(", ")}>` : name;
}

function spellType(context: Context, { primitive, resolved_path, borrowed_ref, slice, tuple }: Type): string {
  if (resolved_path) return spellPath(context, resolved_path);
  if (borrowed_ref) return `&${borrowed_ref.is_mutable ? "mut " : ""}${spellType(context, borrowed_ref.type)}`;
  if (slice) return `[${spellType(context, slice)}]`;
  if (tuple) return `(${tuple.map((part) => spellType(context, part)).join(", ")})`;
  return primitive ?? "_";
}
