import { C_PROGRAMS, locateC, locateGo, locateJava, locateRust } from "./stacks/compiled.js";
import type { Runtime } from "./stacks/host.js";
import { locateNode } from "./stacks/node.js";
import { locatePython } from "./stacks/python.js";

export interface TargetStack {
  language: string;
  runtime?: string | null;
  test_framework?: string | null;
}

interface Stack {
  name: string;
  /** Matches one lower-case word of a language's name, without its version. */
  words: RegExp;
  /** Offered where the system's folders hold them. */
  programs: string[];
  /** Finds the language on the host, wherever it is installed, or throws TOOLCHAIN_MISSING. */
  locate?(wanted: string): Runtime | Promise<Runtime>;
}

export const STACKS: readonly Stack[] = [
  {
    name: "Node",
    words: /^(javascript|typescript|ecmascript|js|ts|es|node|nodejs)$/,
    programs: ["npm", "npx", "tsc", "deno", "bun"],
    locate: locateNode,
  },
  { name: "Python", words: /^(c?python|py)$/, programs: [], locate: locatePython },
  { name: "Rust", words: /^(rust|rs)$/, programs: ["cargo", "rustc"], locate: locateRust },
  { name: "Go", words: /^(go|golang)$/, programs: ["go", "gofmt"], locate: locateGo },
  {
    name: "Java",
    words: /^(java|kotlin|jvm|jdk|openjdk)$/,
    programs: ["java", "javac", "jar", "kotlinc", "mvn", "gradle"],
    locate: locateJava,
  },
  { name: "C", words: /^c$/, programs: C_PROGRAMS, locate: locateC },
  { name: "C++", words: /^(c\+\+|cpp|cxx)$/, programs: C_PROGRAMS, locate: locateC },
  { name: ".NET", words: /^(c#|csharp|f#|dotnet)$/, programs: ["dotnet"] },
  { name: "Ruby", words: /^(ruby|rb)$/, programs: ["ruby", "rake", "rspec", "bundle"] },
  { name: "PHP", words: /^php$/, programs: ["php", "phpunit"] },
  { name: "Perl", words: /^perl$/, programs: ["perl", "prove"] },
  { name: "Shell", words: /^(bash|sh|shell)$/, programs: ["bash", "sh", "bats"] },
];

export function stackOf({ language, runtime }: TargetStack): Stack | undefined {
  return (`${language} ${runtime ?? ""}`.toLowerCase().match(/[a-z#+]+/g) ?? [])
    .map((word) => STACKS.find(({ words }) => words.test(word)))
    .find((entry) => entry !== undefined);
}
