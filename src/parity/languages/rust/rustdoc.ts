import { z } from "zod";

const Id = z.union([z.number(), z.string()]).transform(String);
const Ids = z.array(Id.nullable()).transform((ids) => ids.filter((id) => id !== null));

export interface Path {
  id: string;
  args?: { angle_bracketed?: { args: { type?: Type }[] } } | null;
}
export interface Type {
  primitive?: string;
  resolved_path?: Path;
  borrowed_ref?: { is_mutable?: boolean; type: Type };
  slice?: Type;
  tuple?: Type[];
}

/** A variant that holds nothing is written as a string. */
const variants = <T extends z.ZodRawShape>(shape: T) =>
  z.preprocess((value) => (typeof value === "string" ? {} : value), z.object(shape).partial());

const Path: z.ZodType<Path> = z.lazy(() =>
  z.object({
    id: Id,
    args: variants({ angle_bracketed: z.object({ args: z.array(variants({ type: Type })) }) }).nullish(),
  }),
);
const Type: z.ZodType<Type> = z.lazy(() =>
  variants({
    primitive: z.string(),
    resolved_path: Path,
    borrowed_ref: z.object({ is_mutable: z.boolean().optional(), type: Type }),
    slice: Type,
    tuple: z.array(Type),
  }),
);
const Fields = z.object({ fields: Ids });
const Shape = variants({ plain: Fields, struct: Fields, tuple: Ids });

const Item = z.object({
  name: z.string().nullable(),
  inner: variants({
    module: z.object({ items: Ids }),
    use: z.object({ name: z.string(), id: Id.nullable(), is_glob: z.boolean() }),
    function: z.object({ sig: z.object({ inputs: z.array(z.tuple([z.string(), z.unknown()])) }) }),
    struct: z.object({ kind: Shape, impls: Ids }),
    union: z.object({ fields: Ids, impls: Ids }),
    enum: z.object({ variants: Ids, impls: Ids }),
    variant: z.object({ kind: Shape }),
    trait: z.object({ items: Ids }),
    type_alias: z.object({ type: Type }),
    impl: z.object({
      trait: Path.nullable(),
      items: Ids,
      is_negative: z.boolean(),
      blanket_impl: z.unknown(),
    }),
    macro: z.string(),
    proc_macro: z.object({ kind: z.string() }),
  }),
});
export type Item = z.infer<typeof Item>;

/** The part of rustdoc's JSON that the surface is read from. `paths` also has the items of other crates. */
export const Crate = z.object({
  root: Id,
  index: z.record(z.string(), Item),
  paths: z.record(z.string(), z.object({ crate_id: z.number(), path: z.array(z.string()), kind: z.string() })),
});
export type Crate = z.infer<typeof Crate>;
