import { posix } from "node:path";
import type { SourceFile } from "../../artifacts/source-index.js";
import { type Link, renamings, type Tree } from "./tree.js";

const { dirname, join } = posix;

const FOLLOWED = ["javascript", "typescript", "tsx", "python", "rust"];
const INTERNAL = /(^|[/_.-])(internals?|private|impl|details?)[/_.]/i;
const HEADER = /\.h(h|pp|xx)?$/;

/** For the languages in which a file's place says whether users can reach it, and for Rust. */
export async function byConvention(tree: Tree): Promise<string[]> {
  const hasIncludeFolder = tree.code.some(({ path }) => path.startsWith("include/"));
  const isReachable = ({ language, path }: SourceFile) => {
    if (FOLLOWED.includes(language) || INTERNAL.test(path)) return false;
    if (language === "go") return !/^package main\b/m.test(tree.text(path) ?? "");
    if (language !== "c" && language !== "cpp") return true;
    return HEADER.test(path) && (!hasIncludeFolder || path.startsWith("include/"));
  };
  return [...tree.code.filter(isReachable).flatMap(({ exports }) => exports), ...(await fromRust(tree))];
}

/** A crate's root, each `pub mod` below it, and the names that these pass on with `pub use`. */
function fromRust(tree: Tree): Promise<string[]> {
  const roots = tree.code.map(({ path }) => path).filter((path) => /(^|\/)lib\.rs$/.test(path));
  return tree.follow(roots, async ({ path }, text) => {
    const folder = /(^|\/)(lib|mod)\.rs$/.test(path) ? dirname(path) : path.replace(/\.rs$/, "");
    const whole = [...text.matchAll(/^pub (?:mod (\w+);|use (?:self::|crate::)?([\w:]+)::\*;)/gm)];
    const used = [...text.matchAll(/^pub use ([^;]{1,5000});/gm)].flatMap(([, list = ""]) =>
      renamings(list.replace(/\w+::|[{}]/g, "")).map(([, name]) => name),
    );
    const links = whole.flatMap(([, module, starred = ""]) => {
      const place = join(folder, ...(module ?? starred).split("::"));
      return [`${place}.rs`, `${place}/mod.rs`].map((file): Link => ({ path: file, wanted: "all" }));
    });
    return { names: [...(await tree.exportsOf(path, text)), ...used], links };
  });
}
