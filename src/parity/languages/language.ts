import type { Surface } from "../../artifacts/surface.js";
import type { Need } from "../../wall/dependencies/need.js";
import type { Place } from "../place.js";
import type { Coverage } from "../reach/coverage.js";
import type { Examiner } from "./examiner.js";
import type { ScriptKit } from "./kit.js";

/** A compiled language. docs/languages.md says how to add one. */
export interface Language<Facts = unknown> {
  /** As the sandbox's toolchains know it. */
  name: string;
  /** Added to a script, it moves the program's parts in memory. A result that then changes owes something to the linker. */
  padding?: string;
  /** Whether this host folder holds a library in it. Nothing is run. */
  holds(folder: string): boolean;
  /** Runs a library's own tests, for an exam. */
  examiner?: Examiner;
  /** What its users import it as. */
  nameOf(folder: string): string;
  /** Builds it under `name`, which is the original's on both sides. A failure has the end of the log, and the remedy. */
  build(site: Site, name: string): Promise<Made<Facts> | { failure: string }>;
  /** How the lines that cases run are counted. Nothing is run. */
  coverage?(at: Whereabouts, library: Built): Coverage;
  /** The means to use a build of the library in `folder`, which an earlier process may have made. Nothing is run. */
  open(made: Made<Facts>, folder: string): Built;
  /** Whether a user's build command replaces its own way. Otherwise that runs first, and `build` gets the tree that it leaves. */
  takesCommand?: boolean;
  /** The programs that the folder's build files call for, beyond the language's own. */
  toolsFor?(folder: string): string[];
  /** What the folder's manifest asks to have fetched, if anything. With `withTests`, also what its tests need. */
  needOf?(folder: string, withTests: boolean): Need | undefined;
  /** Shell code that makes what every build needs. It is given nothing but these parts of adapters/, each copied to its key. */
  warmUp?: { script: string; adapters: Record<string, string> };
}

/** Where a library is built: in a sandbox with no network. What is left in `scratch` is kept, and shown to each later run. */
export interface Site extends Place {
  /** The library's folder on the host. */
  folder: string;
  /** The same as a path from `scratch`. It is read-only. */
  root: string;
  /** Whether `scratch` already holds what `warmUp` leaves. */
  isWarm?: boolean;
  /** The build is to be timed, so it is optimised and has no sanitizer. Only a library for C or C++ is asked for that. */
  isTimed?: boolean;
  /** Its fetched dependencies, as a path from `scratch`. Only the build sees them, so it copies what later runs need. */
  fetched?: string;
  /** The user's own shell line that builds it, for a language that `takesCommand`. */
  command?: string;
}

/** Where a library and its build are. `root` and `built` are paths from the scratch of a later run. */
export interface Whereabouts extends Pick<Site, "folder" | "root" | "command"> {
  built: string;
}

/** What a build found out. It is stored as JSON. */
export interface Made<Facts = unknown> {
  surface: Surface;
  /** What could not be checked, and why. */
  unchecked: string[];
  /** All else that `open` must know. */
  facts: Facts;
}

/** Each `built` is what the build left, read-only, as a path from the scratch of a later run. */
export interface Built extends Omit<Made, "facts"> {
  scripts(built: string): ScriptKit;
  /** The argv of an adapter, where the language has call cases. */
  adapter?(built: string): string[];
  /** The argv of its program, where it has one. */
  command?(built: string): string[];
}
