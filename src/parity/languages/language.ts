import type { Surface } from "../../artifacts/surface.js";
import type { Coverage } from "../reach/coverage.js";
import type { Subject } from "../subject.js";
import type { ScriptKit } from "./kit.js";

/** A compiled language. docs/languages.md says how to add one. */
export interface Language {
  /** As the sandbox's toolchains know it. */
  name: string;
  /** Whether this host folder holds a library in it. Nothing is run. */
  holds(folder: string): boolean;
  /** What its users import it as. */
  nameOf(folder: string): string;
  /** Builds it under `name`, which is the original's on both sides. A failure has the end of the log, and the remedy. */
  build(site: Site, name: string): Promise<Built | { failure: string }>;
  /** How the lines that cases run are counted. `root` and `built` are paths from the scratch of a later run. */
  coverage?(at: Pick<Site, "folder" | "root"> & { built: string; name: string }): Coverage;
}

/** Where a library is built: in a sandbox with no network. What is left in `scratch` is kept, and shown to each later run. */
export interface Site extends Pick<Subject, "scratch" | "execute"> {
  /** The library's folder on the host. */
  folder: string;
  /** The same as a path from `scratch`. It is read-only. */
  root: string;
}

/** Each `built` is what the build left, read-only, as a path from the scratch of a later run. */
export interface Built {
  surface: Surface;
  /** What could not be checked, and why. */
  unchecked: string[];
  scripts(built: string): ScriptKit;
  /** The argv of an adapter, where the language has call cases. */
  adapter?(built: string): string[];
  /** The argv of its program, where it has one. */
  command?(built: string): string[];
}
