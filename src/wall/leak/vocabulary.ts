import { createRequire } from "node:module";

export const CONTROL_WORDS = list(`if else elif elsif unless for foreach while until do loop switch case when break
  continue return yield await throw raise try catch except rescue finally defer goto new typeof instanceof sizeof in
  not and or lambda`);

export const VALUE_WORDS = list("this self super true false null undefined nil None True False void default is as");

/** Other languages' words for the same values. */
export const SAME_VALUES = { True: "true", False: "false", None: "null", nil: "null", NULL: "null", nullptr: "null" };

export const DECLARATION_WORDS = list(`var let const function def fn func local mut pub public private protected static
  final readonly export async`);

export const DECLARATIVE_OPERATORS = list(". .. : :: = [ ] | ? < > >> - => -> @ $ #");

/** Words that carry no content in a name. */
export const FILLER_WORDS: ReadonlySet<string> = new Set(
  list("a an and are as at be by for from get has if in is it no not of on or set the to with"),
);

/** Words that any prose on software is full of. Enough honest text covers a whole sentence of them by chance. */
export const PLAIN_WORDS = [
  ...FILLER_WORDS,
  ...list(`all also any been but can do does each have into its may more must one only other s should so such than that
  their then there these they this use used was we when where which will would you your argument array called current
  default first function given key list name number object option passed return returned returns string value values`),
];

/** Names of files and folders that say nothing of one project. */
export const ORDINARY_PATH_WORDS: ReadonlySet<string> = new Set(
  list(`api app apps bin build changelog ci cli client cmd code com common config constants core data demo dist doc docs
  error errors example examples fixtures github helper helpers include index init input internal java js legacy lib
  library license main mod modules my new node old org original output package packages pkg project public py python
  readme repo resources scripts server source sources spec specs src test tests tmp tool tools ts type types upstream
  util utils vendor web work workflows workspace`),
);

const COMMON_NAMES = list(`i j k n e x y s arg args argv arguments arr bool boolean buf callback cb ch char class cls
  count ctx data dict double end enum err error exports extends false float fmt from import index input int interface
  isinstance item key kwargs len line list long module name next node null num obj of options opts out output path pos
  prototype range require res result self start str struct text true tuple type undefined use strict val value with
  assert equal expect describe it test append any usize i32 i64 u8 u32 u64 f64 unwrap some ok
  __esModule ValueError KeyError IndexError RuntimeError AttributeError NotImplementedError OSError StopIteration
  IOException IllegalArgumentException RuntimeException ArrayList HashMap HashSet StringBuilder hashCode compareTo
  setUp tearDown assertEqual assertEquals assertTrue assertRaises strictEqual deepEqual deepStrictEqual beforeEach
  afterEach addEventListener removeEventListener querySelector getElementById createElement EventEmitter
  JavaScript TypeScript CommonJS GitHub macOS PowerShell node_modules camelCase PascalCase snake_case
  lowerCase upperCase fileName exitCode`);

const GLOBALS = list(`Object Function Array String Number Boolean Symbol BigInt Math JSON Date RegExp Map Set WeakMap
  WeakSet Promise Reflect Error TypeError RangeError SyntaxError ReferenceError ArrayBuffer DataView Uint8Array
  Uint16Array Uint32Array Int32Array Float64Array Buffer URL URLSearchParams TextEncoder TextDecoder AbortController
  AbortSignal NaN Infinity console process globalThis parseInt parseFloat isNaN isFinite setTimeout clearTimeout
  setInterval clearInterval setImmediate encodeURIComponent decodeURIComponent encodeURI decodeURI`);

/** Names that come with a language or that any programmer would choose. */
export function builtInNames(): string[] {
  const require = createRequire(import.meta.url);
  const types = [Object, Function, Array, String, Number, Date, RegExp, Map, Set, Promise];
  const owners = [
    ...types,
    ...types.map((type) => type.prototype),
    Math,
    JSON,
    require("node:path"),
    require("node:fs"),
  ];
  return [...COMMON_NAMES, ...GLOBALS, ...owners.flatMap((owner) => Object.getOwnPropertyNames(owner))];
}

function list(words: string): readonly string[] {
  return words.split(/\s+/);
}
