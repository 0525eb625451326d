import type { Mode, RoleId } from "../artifacts/common.js";
import type { Envelope } from "../artifacts/envelope.js";
import type { Scores, Tally } from "../artifacts/parity.js";
import type { Lines } from "../artifacts/reach.js";
import type { StopId } from "../artifacts/stops.js";
import type { Generation } from "../artifacts/tables.js";

export interface SessionRef {
  session_id: string;
  role: RoleId;
  unit_id: string | null;
}

export interface TokenCounts {
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  estimated: boolean;
}

/** Where an `agent:` seat runs: in a sandbox that reaches these `host:port` addresses alone, or outside it for a reason. */
export type AgentStart =
  { sandbox: string; addresses: string[] } | { sandbox: null; reason: string; roots_hidden: boolean };

/** What happens inside a role session. */
export type SessionEvent =
  | ({ type: "agent.started" } & AgentStart)
  | { type: "model.replied"; model: string; turn: number; ending: string; usage: TokenCounts; cost_usd: number | null }
  | { type: "model.waiting"; seconds: number; attempt: number; reason: string }
  | { type: "context.restarted" }
  | {
      type: "tool.called";
      call_id: string;
      tool: string;
      path?: string;
      arguments_sha256: string;
      outcome: "ok" | "error" | "denied";
      result_sha256: string;
      /** Who sat in an outside seat, where they were named. */
      user?: string;
    };

/** Something that a person's own agent asked for, outside a session's transcript. */
interface Request {
  user: string;
  via: "seat" | "mcp" | "hook";
  /** A role's id, or a role of the MCP server. */
  role: string;
  session_id?: string;
  tool: string;
  path?: string;
}

/** What is journaled without holding the task's lock. None of it moves the task on. */
export type PostedEvent =
  | ({ type: "access.denied" } & Request)
  | ({ type: "user.called"; outcome: "ok" | "error" } & Request)
  | { type: "user.exposed"; user: string; to: "source" | "journal" };

/** A check that the result failed when it was checked again. The message may name files of the original. */
export interface Failure {
  check: "leak" | "packages" | "tests" | "cases" | "original";
  unit_id: string | null;
  message: string;
}

/** The one event stream: the journal stores it, and the terminal shows it. */
export type TaskEvent =
  | (SessionEvent & SessionRef)
  | PostedEvent
  | { type: "role.switched"; user: string; from: string; to: string }
  | ({
      type: "session.started";
      step: string;
      attempt: number;
      model: string;
      brief_sha256: string;
      wall: object;
    } & SessionRef)
  | ({ type: "session.ended"; outcome: string; transcript_sha256: string } & SessionRef)
  | { type: "task.created"; task_id: string; generation: number }
  | { type: "task.migrated"; from: number; to: number }
  | { type: "step.taken"; unit_id: string | null; step: string; result: string; next: string | null }
  | { type: "code.merged"; unit_id: string; tree_sha256: string; conflicts: string[] }
  | { type: "code.landed"; unit_id: string; tree_sha256: string; whole: boolean }
  | { type: "verdict.derived"; unit_id: string; tree_sha256: string }
  | { type: "task.amended"; changes: string[]; reason: string; user?: string }
  | {
      type: "task.rechecked";
      tree_sha256: string;
      /** Null unless the tree is exactly that of a commit. */
      commit: string | null;
      executable: string[];
      failures: Failure[];
      user: string;
    }
  | { type: "task.refocused"; actions: string[] }
  | { type: "task.archived"; successor: string }
  | {
      type: "run.started";
      mode: Mode;
      units: string[];
      max_iterations?: number;
      max_cost_usd?: number;
      recheck?: boolean;
      jobs?: number;
      /** What the user was told of prices and caps. */
      budget_notes?: string[];
    }
  | { type: "run.stopped"; stop: StopId; message: string }
  | { type: "sandbox.ready"; backend: string }
  | { type: "runner.proven"; commands: string[]; masked: string[] }
  | { type: "source.indexed"; files: number; batches: number; source_digest: string }
  | { type: "iteration.started"; number: number; unit_id: string; steps: string[] }
  | { type: "iteration.ended"; number: number; unit_id: string; covered: boolean; gaps: string[] }
  | { type: "artifacts.published"; files: Record<string, string | null> }
  | { type: "gate.crossed"; unit_id: string | null; files: Record<string, string> }
  | { type: "ticket.raised"; ticket_id: string; unit_id: string; kind: string; raised_by: string }
  | {
      type: "person.answered";
      question: string;
      decision: "approve" | "reject";
      digest: string;
      reason?: string;
      user?: string;
    }
  | {
      type: "team.added";
      name: string;
      side: "contaminated" | "clean";
      role: string;
      seen_original: boolean;
      user: string;
    }
  | { type: "person.attested"; name: string; public_key: string; envelope: Envelope }
  | { type: "work.quarantined"; folder: string; reason: string }
  | { type: "code.adopted"; paths: string[]; masked: string[]; executable?: string[] }
  | {
      type: "code.verified";
      unit_id: string | null;
      tree_sha256: string;
      passed: boolean;
      backend: string /** It is of a lane's tree, and says nothing of the implementation until that lands. */;
      unlanded?: boolean;
    }
  /** `gaps` counts the unread files that may hold text. The first release did not look for them. */
  | {
      type: "code.screened";
      unit_id: string | null;
      tree_sha256: string;
      verdict: string;
      gaps?: number;
      passed_tables?: number;
    }
  | ({ type: "code.generated"; unit_id: string } & Generation)
  /** `driven`: they reach both sides through drivers. */
  | { type: "cases.written"; unit_id: string; tiers: Record<string, number>; obstacle?: string; driven?: boolean }
  /** `added`: the cases that the analyst gave to get there. */
  | { type: "reach.measured"; unit_id: string; lines: Lines | null; obstacle?: string; added?: number }
  | { type: "cases.revealed"; unit_id: string; case_ids: string[] }
  | ({ type: "code.scored"; unit_id: string | null; tree_sha256: string } & Scores)
  | ({ type: "holdout.scored"; tree_sha256: string; again?: boolean } & Tally)
  | {
      type: "package.examined";
      tree_sha256: string;
      missing?: number;
      speed_ratio?: number;
      repair?: Tally;
      held_out?: Tally;
    }
  | { type: "code.committed"; unit_id: string; commit: string; tree_sha256: string; paths: string[] }
  | { type: "dependencies.installed"; packages: string[] }
  /** The recorded run rebuilt the lane after this session, which its recording leaves out. */
  | { type: "rebuild.replayed"; unit_id: string; left_out: string }
  | { type: "incident.opened"; incident_id: string; unit_id: string | null; cause: string }
  | { type: "incident.closed"; incident_id: string; decision: "rebuild" | "accept"; reason?: string };

export type Chained<Event> = Event & { seq: number; time: string; prev: string; hash: string };
export type JournalEntry = Chained<TaskEvent>;
