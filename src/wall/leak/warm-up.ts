import { setFlagsFromString } from "node:v8";
import { GramIndex } from "./gram-index.js";
import { lexCode, sourceStreamOf, streamsOf } from "./streams.js";
import { lexWords } from "./words.js";

/** Takes every branch of the lexers. */
const SAMPLE = [
  "it's f'x' 1.5 a\u200bb é語Ж ``` \\n \\d => -> === ++ [ ] `a$" + "{b}\\'\u200b`",
  "/* @c *é語Ж\u00a0\u200b https://a.b/c\\n 1 x\u200by */ // d",
  "0xff 0 010 1e-3 .5 1. 2n 3px 4294967296 None r#\"a\"# x = '''a''' '\\x41\\u{e9}\\0\\n\\\\'",
  "{a: -1, 'b': 'c', a: ['1 2', '000102030405060708090a0b0c', 'a long string that is no table']}",
  "# e",
  "## f",
  "-- g",
  '"""h""" a/*.js if const \'u \'v',
  ' "w',
  " /* /* '''",
].join("\n");
/** V8 notes what a function does only after its first few calls. */
const ROUNDS = 12;

/**
 * For a process that checks megabytes and ends. V8 throws an optimised lexer away at each branch that it has not seen
 * taken, and compiles it again with all that it inlined. That took a fifth of a scan's time.
 */
export function warmUp(): void {
  setFlagsFromString("--max-inlined-bytecode-size=60");
  const file = { path: "", text: SAMPLE };
  for (let round = 0; round < ROUNDS; round++) {
    streamsOf(SAMPLE, lexWords);
    const { ids } = sourceStreamOf([file, file], round % 2 ? lexCode : lexWords);
    new GramIndex(ids, 4).runs(ids);
  }
}
