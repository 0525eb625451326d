import type { ScriptKit } from "../languages/kit.js";
import type { Place } from "../place.js";

/** How the lines of a library that is built are counted, by its language's own tool. */
export interface Coverage {
  /** The library's folder on the host. */
  folder: string;
  /** Its code files, as paths from there. */
  files(): string[];
  /** The functions of a file, where the tool may know nothing of some. Those count as unreached. */
  bodiesIn?(file: string): Promise<Body[]>;
  /** Builds it again with counters, in the empty folder `counted`, a path from the scratch that starts with `./`. An obstacle has the remedy. */
  instrument(place: Place, counted: string): Promise<Counted | { obstacle: string }>;
}

/** The library with counters. It takes the same cases as without. */
export interface Counted {
  scripts: ScriptKit;
  adapter?: string[];
  command?: string[];
  /** Shell code that runs before each start of the sandbox. `$counted` is the folder's whole path. */
  setUp?: string;
  /** What ran since it was last asked. It is asked after each start, while the scripts' folders are still there. */
  read(): Promise<Mark[] | { obstacle: string }>;
}

/** A line with code, which ran if any of its marks says so. A file with no mark is not part of the build. */
export interface Mark {
  /** From the library's folder. */
  file: string;
  line: number;
  hasRun: boolean;
}

/** A function's first and last line, and those on which its statements start. */
export interface Body {
  from: number;
  to: number;
  lines: number[];
}
