import type { CaseInput, Outcome } from "../artifacts/cases.js";
import type { Speed } from "../artifacts/examination.js";
import type { Stated } from "../artifacts/partial.js";
import type { Reach } from "../artifacts/reach.js";
import type { ServiceSettings } from "../artifacts/service.js";
import type { Consent } from "../original/fetching.js";
import type { RoomOptions } from "./room.js";

/** Paths are as the user typed them. */
export interface ParityRequest extends RoomOptions {
  /** Each is left out only for a service that already runs. */
  source?: string;
  code?: string;
  service?: ServiceRequest;
  casesFile?: string;
  /** Single cases, as JSON. */
  cases?: string[];
  corpus?: string;
  exam?: string[];
  examCommand?: string;
  /** To fetch for either side. */
  consent?: Consent;
  /** For the original. */
  fetchCommand?: string;
  buildCommand?: string;
  /** Whether a C library's symbols, layouts and leaks count. */
  sameAbi?: boolean;
  /** Whether the wording of errors counts. */
  messages?: boolean;
  /** Whether reach is measured on all cases, however long they take. */
  fullReach?: boolean;
  onStage?(words: string): void;
}

/** Both sides are HTTP services. `settings` has the original's address. */
export interface ServiceRequest {
  settings: Stated<ServiceSettings>;
  command?: string;
  codeCommand?: string;
  codeUrl?: string;
  /** The flags that say all this. */
  flags: string[];
}

/** Where a case comes from. */
export interface Origin {
  from: "cases" | "case" | "corpus" | "constant" | "loading";
  /** In the cases file, or among the `--case` flags. */
  line?: number;
  /** The case's label, the corpus file or the constant. */
  name?: string;
}

export interface Mismatch extends Origin {
  input: CaseInput;
  original: Outcome;
  candidate: Outcome;
  differences: string[];
  /** In Node, the way of loading by which alone it differs. */
  loaded_by?: "require" | "import";
}

/** The smallest form found of some mismatches of one kind. The origin is that of the one which it was made from. */
export interface Example extends Mismatch {
  count: number;
  /** Calls that must run first in the same process. */
  after: CaseInput[];
  /** A shell line that shows it again. */
  command: string;
}

export interface ExamResult {
  passed: number;
  /** Without those set apart. */
  total: number;
  set_apart: number;
  runner: string;
  failures: { id: string; message: string }[];
  /** A shell line that sits it again. */
  command: string;
}

/** What `parity --json` prints. docs/drop-in.md describes it. */
export interface Report {
  verdict: "same" | "different" | "nothing-compared";
  /** The cases that were compared. Dropped ones and constants are counted apart. */
  total: number;
  matched: number;
  mismatches: Mismatch[];
  examples: Example[];
  dropped: (Origin & { reason: string })[];
  /** How many of the dropped cases the original has undefined behaviour on. */
  undefined_behaviour: number;
  missing: string[];
  /** How many of the original's names, import paths and commands were looked for. */
  surface: number;
  constants: { total: number; matched: number };
  /** `sample`: on how many cases it was measured, if not on all. */
  reach: Omit<Reach, "explained"> & { sample?: number };
  exam: ExamResult | null;
  speed: Speed | null;
  /** Matching cases whose errors are worded otherwise. */
  reworded: number;
  /** Why the new code does not load. */
  not_loaded: string | null;
  notes: string[];
  /** A shell line that compares the names again. */
  command: string;
  original: { name: string; language: string };
  candidate: { name: string; language: string };
}
