import { ROLE_NAMES, type RoleId } from "../artifacts/common.js";
import { plural, printable, someOf } from "../support/text.js";
import type { JournalEntry } from "../task/events.js";
import { examinedWords } from "../views/examined.js";
import { type EntryOf, modelLabel } from "./seating.js";

/** One plain sentence. It quotes users and models as they wrote, so whoever shows it must escape it. */
export function describeEvent(entry: JournalEntry): string {
  try {
    return sentenceOf(entry).replace(/(?<![.!?])$/, ".");
  } catch {
    // The chain vouches for a line's bytes, not its fields, and another release may have written other ones.
    return `${unknown(entry)}.`;
  }
}

export function isDenial(entry: JournalEntry): boolean {
  return entry.type === "access.denied" || (entry.type === "tool.called" && entry.outcome === "denied");
}

/** Time, session, role, tool and path. The last two are a model's words, so they are quoted and cannot forge a field. */
export function denialLine(entry: JournalEntry): string {
  const { time, session_id = "-", role, tool, path } = entry as EntryOf<"tool.called" | "access.denied">;
  const asked = [tool, path].map((text) => (text === undefined ? "-" : JSON.stringify(text)));
  return oneLine([time, session_id, role, ...asked].join(" "));
}

/** Printable, with line breaks and tabs made visible too. */
export function oneLine(text: string): string {
  return printable(text).replace(/[\n\t\u2028\u2029]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

function sentenceOf(entry: JournalEntry): string {
  switch (entry.type) {
    case "task.created":
      return `The task ${entry.task_id} was created`;
    case "task.amended":
      return `${entry.user ?? "The operator"} amended the task (${someOf(entry.changes)})${because(entry.reason)}`;
    case "task.rechecked":
      return `${entry.user} had the result checked again, and ${entry.failures.length > 0 ? plural(entry.failures.length, "check") : "no check"} failed`;
    case "task.refocused":
      return `The task was checked against its record: ${someOf(entry.actions) || "nothing needed mending"}`;
    case "task.archived":
      return `The task was archived, and ${entry.successor} took its place`;
    case "run.started":
      return `An ${entry.mode} run began${entry.units.length > 0 ? ` on ${someOf(entry.units)}` : ""}`;
    case "run.stopped":
      return `The run stopped (${entry.stop}): ${entry.message}`;
    case "sandbox.ready":
      return entry.backend === "none"
        ? "No sandbox was used, so programs ran without isolation"
        : `The ${entry.backend} sandbox, which isolates the programs that are run, was ready`;
    case "runner.proven":
      return `The commands that test the new code were tried out: ${someOf(entry.commands) || "none"}`;
    case "source.indexed":
      return `The original was listed and fingerprinted: ${plural(entry.files, "file")}`;
    case "iteration.started":
      return `Round ${entry.number} of the work began, on ${entry.unit_id}`;
    case "iteration.ended":
      return `Round ${entry.number} ended with ${entry.unit_id} ${entry.covered ? "covered" : "not yet covered"}`;
    case "session.started":
      return `The ${actor(entry)} began a fresh session${on(entry)}, filled by ${modelLabel(entry.model)}`;
    case "session.ended":
      return `The session of the ${actor(entry)} ended (${entry.outcome})`;
    case "agent.started":
      return entry.sandbox === null
        ? `An agent was started for the ${actor(entry)} outside the sandbox, since ${entry.reason}`
        : `An agent was started for the ${actor(entry)} in the ${entry.sandbox} sandbox, with a way to ${someOf(entry.addresses) || "no address"}`;
    case "model.replied":
      return `The model ${entry.model} gave reply ${entry.turn} for the ${actor(entry)} (${entry.ending})`;
    case "model.waiting":
      return `The ${actor(entry)} waited ${Math.ceil(entry.seconds)} s to ask its model again${because(entry.reason)}`;
    case "context.restarted":
      return `The ${actor(entry)} filled its model's memory, and went on from its notes`;
    case "tool.called":
      return callSentence(entry);
    case "user.called":
    case "access.denied":
      return `${callSentence({ outcome: "denied", ...entry })}, through the ${WAYS[entry.via]}`;
    case "user.exposed":
      return `${entry.user} was shown the ${entry.to}, and may take no source-denied seat`;
    case "role.switched":
      return `${entry.user} switched from ${entry.from} to ${entry.to}, which makes the wall ceremonial`;
    case "artifacts.published":
      return `The fingerprints of ${plural(Object.keys(entry.files).length, "document")} were recorded`;
    case "gate.crossed":
      return `${plural(Object.keys(entry.files).length, "document")}${on(entry)} crossed the wall to the clean side`;
    case "ticket.raised":
      return `Ticket ${entry.ticket_id} (${entry.kind})${on(entry)} was raised by ${entry.raised_by}`;
    case "person.answered": {
      const verb = entry.decision === "approve" ? "approved" : "rejected";
      return `${entry.user ?? "A person"} ${verb} the question "${entry.question}"${because(entry.reason)}`;
    }
    case "team.added": {
      const seen = entry.seen_original ? "having seen" : "not having seen";
      return `${entry.user} entered ${entry.name} as ${entry.role} on the ${entry.side} side, and as ${seen} the original`;
    }
    case "person.attested":
      return `A signed statement was entered for ${entry.name}`;
    case "work.quarantined":
      return `Work was set aside in ${entry.folder}${because(entry.reason)}`;
    case "code.adopted":
      return `${plural(entry.paths.length, "file")} from outside any session became part of the new code`;
    case "code.verified":
      return `The new code${on(entry)} ${entry.passed ? "passed" : "failed"} its own checks${entry.unlanded ? ", in its lane" : ""}`;
    case "code.screened":
      return `The new code${on(entry)} was searched for text of the original, with the verdict "${entry.verdict}"`;
    case "cases.written": {
      const count = Object.values(entry.tiers).reduce((sum, cases) => sum + cases, 0);
      return `The original's behaviour${on(entry)} was recorded in ${plural(count, "test case")}${because(entry.obstacle)}`;
    }
    case "reach.measured": {
      const { lines, added } = entry;
      if (!lines)
        return `It could not be measured how much of the original the test cases${on(entry)} run${because(entry.obstacle)}`;
      const more = added ? `, after a model that had read it gave the inputs of ${added} more` : "";
      return `The test cases${on(entry)} ran ${lines.reached} of ${plural(lines.total, "line")} of the original${more}`;
    }
    case "code.generated":
      return `${entry.generator ? "A generator made" : "An approved table was copied into"} ${plural(Object.keys(entry.files).length, "file")}${on(entry)}`;
    case "cases.revealed":
      return `The clean side was shown ${plural(entry.case_ids.length, "hidden test case")}${on(entry)}`;
    case "code.scored":
      return `The behaviour of the new code${on(entry)} was compared with that of the original`;
    case "package.examined":
      return `The new package ${examinedWords(entry)}`;
    case "holdout.scored":
      return "The new code was compared with the original on test cases that were kept back until the end";
    case "code.committed":
      return `The new code${on(entry)} was saved as commit ${entry.commit.slice(0, 12)}`;
    case "task.migrated":
      return `The task was converted from format ${entry.from} to format ${entry.to}, and its history was kept`;
    case "step.taken":
      return `The step "${entry.step}"${on(entry)} ended as "${entry.result}"`;
    case "code.merged":
      return `The new code${on(entry)} was merged with that of other units${because(entry.conflicts.length > 0 ? `${someOf(entry.conflicts)} went back to its builder` : undefined)}`;
    case "code.landed":
      return `The checked code${entry.whole ? " of the final polish" : on(entry)} became part of the implementation`;
    case "verdict.derived":
      return `The checks alone gave the verdict${on(entry)}, without a model`;
    case "dependencies.installed":
      return `Outside packages were installed for the new code: ${someOf(entry.packages) || "none"}`;
    case "rebuild.replayed":
      return `The recording leaves out ${entry.left_out}, whose work matched the original, so the work${on(entry)} began again`;
    case "incident.opened":
      return `Incident ${entry.incident_id} was opened${on(entry)}${because(entry.cause)}`;
    case "incident.closed":
      return `Incident ${entry.incident_id} was closed with the decision to ${entry.decision} the work${because(entry.reason)}`;
    default:
      return unknown(entry satisfies never);
  }
}

function callSentence(entry: { role: string; user?: string; tool: string; path?: string; outcome: string }): string {
  const who = `The ${actor(entry)}${entry.user ? ` (${entry.user})` : ""}`;
  const call = `${entry.tool}${entry.path === undefined ? "" : ` on "${entry.path}"`}`;
  if (entry.outcome === "denied") return `${who} was denied the use of ${call}`;
  return `${who} used ${call}${entry.outcome === "error" ? ", which failed" : ""}`;
}

const WAYS = { seat: "token", mcp: "MCP server", hook: "hook" };

const unknown = ({ type }: { type: string }) => `An event "${type}" was recorded, which this release cannot describe`;
const actor = ({ role }: { role: string }) => ROLE_NAMES[role as RoleId] ?? role;
const on = ({ unit_id }: { unit_id: string | null }) => (unit_id ? ` for ${unit_id}` : "");
const because = (reason?: string) => (reason ? `: ${reason}` : "");
