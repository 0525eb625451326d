import { describe, expect, test } from "vitest";
import { buildIndex } from "../../src/source/build-index.js";
import { tempFolder } from "../support/files.js";

/** Per file: its text, exactly what it exports, and names that it must declare without exporting. */
const SAMPLES = {
  "common.js": [
    `module.exports = entry; module.exports.parse = innerParse; exports["quoted"] = 1;
     Object.defineProperty(exports, "defined", { value: 1 }); Object.assign(exports, { assigned: 1 });
     var unitTable = { kiloByte: 1 };
     function entry(rawValue, options) { var localCopy = options.fixedDigits; this.total = 0; this._cache = 0; }
     entry.prototype.add = function (addend) {}; entry.version = 1;
     function innerParse({ strictMode, radix: chosenRadix }) { return { amount: 1 }; }
     function Hidden() { this.hiddenField = 1; } Hidden.prototype.hiddenMethod = () => {};`,
    "entry parse quoted defined assigned fixedDigits total add version strictMode radix amount",
    "unitTable kiloByte rawValue localCopy _cache addend innerParse chosenRadix Hidden hiddenField hiddenMethod",
  ],
  "object.cjs": [
    `(function () { class Inner { run() {} } function short({ flag }) {} function unused() {}
     module.exports = { short, Renamed: Inner, method(arg) { const inside = { notMember: 1 }; } }; })();`,
    "short flag Renamed run method",
    "Inner unused arg inside notMember",
  ],
  "module.mjs": [
    `export class Box { size = 1; #secret = 2; static of(...parts) {} #hide({ hiddenKey }) {} }
     export const one = 1, arrow = (each) => ({ each }); const local = { member: 1 }; export { local as alias };
     export * as all from "x"; export default function main() { for (const [key] of []) try {} catch (oops) {} }`,
    "Box size of one arrow alias member all main",
    "secret parts hide hiddenKey each local key oops",
  ],
  "types.ts": [
    `export interface Options { maxDepth?: number } interface Inner { innerKey: 1 } export enum Mode { Fast, Slow = 2 }
     export class Api { private token = 1; constructor(public host: string, private port: number, plain: 1) {} }
     export namespace Space { export const shown = 1; const unshown = 2; } export type Id<Kind> = { raw: Kind };`,
    "Options maxDepth Mode Fast Slow Api host Space shown Id raw",
    "Inner innerKey token port plain unshown Kind",
  ],
  "ambient.d.ts": [
    "declare function size(n: number): string; declare namespace size { interface Opts { unit: 1 } } export = size;",
    "size Opts unit",
    "n",
  ],
  "view.tsx": ["export const View = ({ title }) => <b>{title}</b>; const Row = () => <i />;", "View title", "Row"],
  "open.py": [
    `LIMIT = 1\n_cache = {}\nclass Shape:\n  sides = 0\n  def __init__(self, width: int, *rest, scale=1):
    self.area = 1\n    self._memo = 2\n    local_sum = 3\n  def _helper(self, hidden_arg): pass
def _private(private_arg):\n  for row_item in []: pass\nif __name__ == "__main__":\n  script_var = 1\n`,
    "LIMIT Shape sides __init__ width scale area",
    "_cache rest _memo local_sum _helper hidden_arg _private private_arg row_item script_var",
  ],
  "listed.py": [
    '__all__ = ["shown"]\n__all__ += ("extra",)\ndef shown(keyword=1): pass\ndef unlisted(other): pass\n',
    "shown extra keyword",
    "unlisted other",
  ],
  "a.go": [
    `package a\nconst Max, min = 1, 2\ntype Reader struct { Size, Cap int; offset int }\ntype inner struct { Loud int }
     func (r *Reader) Read(Buffer []byte) { count := 1; var Local int }\nfunc helper() {}\n`,
    "Max Reader Size Cap Read",
    "min offset inner Loud Buffer count Local helper",
  ],
  "a.rs": [
    `pub struct Point { pub x: i32, y: i32 } pub(crate) fn internal() {} pub enum Kind { Flat { depth: u8 } }
     impl Point { pub fn new(start: i32) { let mut total = 1; if let Some(found) = z {} } fn hidden() {} }
     pub trait Draw { fn draw(&self); } pub use other::{Thing, B as Alias}; mod closed { pub fn shut() {} }
     #[macro_export] macro_rules! shout { () => {} } macro_rules! whisper { () => {} }`,
    "Point x Kind Flat depth new Draw draw Thing Alias shout",
    "y internal start total found hidden closed shut whisper",
  ],
  "A.java": [
    `public class A { public int shown, too; private int kept; int near; public void run(int arg) { int local; }
     public interface Hook { void call(); } public enum Level { LOW } public record Pair(int left) {} }
     class B { public void inside() {} }`,
    "A shown too run Hook call Level LOW Pair left",
    "kept near arg local B inside",
  ],
  "A.cs": [
    `namespace N { public class A { public int Size { get; set; } int kept; public void Run(int count) { var local = 1; }
     private void Hide(int hiddenArg) {} } internal class B { public int Inside; } public enum Level { Low } }`,
    "A Size Run count Level Low",
    "kept local Hide hiddenArg B Inside",
  ],
  "a.c": [
    `#define LOCAL_MAX 3\nstruct node { int next_id; };\nstatic int counter = 0;\nint shared, *other;
     static char *helper(void) { return 0; }\nchar **entry(const char *input) { int local[2]; return 0; }\n`,
    "shared other entry",
    "LOCAL_MAX node next_id counter helper input local",
  ],
  "a.hpp": [
    `#define API_MAX 3\ntypedef struct { int (*on_done)(int code); } hooks;\nenum color { RED };
     class Box { int early; public: static int &open(); private: int late; };
     namespace { int unseen; }\nint Box::late_call() { return 1; }\n`,
    "API_MAX hooks on_done color RED Box open",
    "code early late unseen late_call",
  ],
  "a.rb": [
    `module Shop\nclass Cart\nLIMIT = 1\nattr_reader :total\ndef add(item, count: 1)\n@items = 1\nend\ndef empty?; end
     def late; end\nprivate :late\nprivate def inline(key:); end\nprivate\ndef hidden; end\nend\nend\n`,
    "Shop Cart LIMIT total add count empty?",
    "item items late inline key hidden",
  ],
  "a.php": [
    `<?php class Cart { const MAX = 1; public $total; private $kept; function add($count) { $local = 1; }
     private function hide($hiddenArg) {} }`,
    "Cart MAX total add count",
    "kept local hide hiddenArg",
  ],
  "a.sh": [
    "export MODE=1\nplain=2\ngreet() { local who; case $1 in a*) ;; esac; [[ $a == b ]]; }\n_quiet() { :; }\n",
    "MODE greet",
    "plain who _quiet",
  ],
  "a.ps1": [
    "function Get-Size {\nparam([int]$Count)\n$local = 1\n}\nclass Box {\nhidden [int]$Kept\n[int]$Shown\n}\n",
    "Get-Size Count Box Shown",
    "local Kept",
  ],
  "a.css": [".card:hover #top { --gap-size: 1px; color: red }", "card top gap-size", ""],
  "a.ini": ["[server]\nmax_size = 1\n", "server max_size", ""],
};

const words = (text) => text.split(" ").filter(Boolean);

describe("exports and declarations", () => {
  test.each(Object.keys(SAMPLES))("%s", async (path) => {
    const [text, exported, kept] = SAMPLES[path];
    const [file] = (await buildIndex([tempFolder({ [path]: text })])).files;
    expect(file.scanner).toBe("tree-sitter");
    expect(file.exports.toSorted()).toEqual(words(exported).sort());
    expect(words(kept).filter((name) => !file.declarations.includes(name))).toEqual([]);
  });
});
