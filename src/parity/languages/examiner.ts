import type { Node } from "web-tree-sitter";

/** The folder of the tests, in the room. Its other files start with `_`, or are the examiner's. */
export const TREE = "cleanroom_exam";

/** How a compiled language's own tests are built against a library, and run. Its paths are from the source root. */
export interface Examiner {
  /** The names of its code files. */
  code: RegExp;
  /** Whether a code file is part of the library, and so of no exam. */
  isOwn(file: string, text: string): boolean;
  /** Whether tests may need this file, though it lies in no folder of tests. */
  isLent?(file: string): boolean;
  /** Where tests lie among the code: the names of their files and folders. */
  amidCode?: RegExp;
  /** The runner's name, for people. */
  runnerOf(suite: Suite): string;
  /** The tests' code as it is compiled: on the same lines, and with no way to the library's private parts. */
  adapt?(suite: Suite): Map<string, string>;
  /** The parts of an adapted file that can be left out one by one. One may lie in another. */
  itemsIn(root: Node, text: string): Item[];
  /** Readies the room, and gives the shell code that later commands start with. */
  furnish(suite: Suite, desk: Desk): Promise<string>;
  programsOf(suite: Suite): TestProgram[];
  /** What the output of `compile` objects to. */
  faultsIn(log: string): Fault[];
}

/** The original's tests, parted from it. */
export interface Suite {
  /** The original's folder on the host. */
  root: string;
  /** What it is imported as, and the import paths of its surface. */
  name: string;
  imports: string[];
  /** Host folders into which its dependencies were fetched. */
  installed: string[];
  /** The files that the user named. */
  named: string[];
  /** The text of those and of their helpers, before it is adapted. */
  code: Map<string, string>;
  /** The original's own files, which stay behind, with their places on the host. */
  product: Map<string, string>;
}

/** Shell code runs in `$room`, after the script kit's `linking`. The tests lie in `$tree`, one folder below. */
export interface Desk {
  /** `$room` on the host. It may be written only before anything is run. */
  home: string;
  /** Replaces a file, by its path from `$room`. One that is blank is removed. */
  write(path: string, text: string): void;
  shell(code: string): Promise<{ isDone: boolean; log: string }>;
}

export interface Item {
  start: number;
  end: number;
  /** The name of the test that it defines. */
  test?: string;
  /** It takes effect without being called by name, so its file cannot do without it. */
  isVital?: boolean;
}

/** What is compiled in one go. */
export interface TestProgram {
  /** Those that define its tests. */
  files: string[];
  /** Other code that is compiled with them. */
  helpers: string[];
  /** Shell code that builds it in the folder `$out`. */
  compile: string;
  /** Shell code that prints what `trials` needs to know, once it is built. */
  list?: string;
  trials(listed: string): Trial[];
}

/** A place in the tests, or a name wherever they use it. With neither, nothing can be done about it. */
export interface Fault {
  message: string;
  at?: { file: string; line: number; column?: number };
  name?: string;
  /** It is about something that is not installed. */
  isLack?: boolean;
}

/** One process. */
export interface Trial {
  /** Shell code for one command. */
  line: string;
  /** Where it starts, in the tree. */
  folder: string;
  file: string;
  /** Where it is one test: as `Finding.name`. Empty for a whole program. */
  name?: string;
  /** Whether it runs many tests, and so may take longer. */
  isLong?: boolean;
  /** Undefined: it did not report, and has failed. */
  read(output: string, status: number): Finding[] | undefined;
}

export interface Finding {
  name: string;
  /** The `Item.test` that defines it, where that is not its name. */
  definedBy?: string;
  outcome: "passed" | "failed" | "skipped" | "private";
  message?: string;
}
