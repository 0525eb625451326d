import type { Classes } from "../artifacts/details.js";
import type { Mapping } from "../artifacts/mapping.js";
import type { ServiceInput, ServiceRules } from "../artifacts/service.js";
import type { Drivers } from "./drivers.js";
import type { ScriptKit } from "./languages/kit.js";
import type { Language, Site } from "./languages/language.js";
import type { Place } from "./place.js";
import type { Coverage } from "./reach/coverage.js";
import type { Exchanged } from "./service/client/exchange.js";

/** One side of a comparison: the original or the new code, and the means to run it. */
export interface Subject extends Place {
  /** For cases that make calls. */
  library?: Library;
  /** For cases that give arguments: the program's argv. A part that starts with `./` or `../` is a path from `scratch`. */
  command?: string[];
  /** For cases that make requests. `command` then starts the service. */
  service?: Service;
  /** For a service in Python: the folders of its dependencies, as paths from `scratch`. */
  packages?: string[];
  /** For cases that give arguments to a compiled library. */
  drivers?: Drivers;
  /** Whether a program's outcome keeps every byte, and has `entries`. A script's always does. */
  thorough?: boolean;
}

/** How one side takes requests. */
export interface Service extends ServiceRules {
  /** For one that already runs. Else the subject's command starts it. */
  ask?(inputs: ServiceInput[]): Promise<Exchanged[]>;
  /** Whether a failure comes with the end of what it printed, which may hold its code. */
  showsLog?: boolean;
}

export interface Library {
  /** A shipped adapter, or the argv of any other that speaks the protocol. Empty: it takes no calls. */
  adapter: "node" | "python" | string[];
  /** For Node, a package's folder or a file, as a path from `scratch`. For Python, an import name. */
  module: string;
  /** Folders to search for modules, as paths from `scratch`. */
  paths: string[];
  /** Native: the cases spell names as another language does, and this side uses its own convention. */
  spelling: "same" | "native";
  /** For a port: how the names, options and absent values of the cases map to its own. */
  mapping?: Mapping;
  /** Whether outcomes have `details`: all else that a caller can observe. For two sides in one language. */
  strict?: boolean;
  /** For a compiled language. */
  scripts?: ScriptKit;
  coverage?: Coverage;
  /** What it can be built anew from. */
  source?: Pick<Site, "folder" | "root" | "fetched" | "command"> & { language: Language };
  /** In Node, the condition of `exports` to prefer. Left out: the one that comes first. */
  way?: "require" | "import";
  /** Whether a shipped adapter repeats the cases, and replies with times instead of results. */
  timed?: boolean;
  /** The classes that the original showed, by the JSON of each input. `guidedBy` sets it for the new code. */
  classes?: ReadonlyMap<string, Classes>;
}
