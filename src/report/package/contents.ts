import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { TaskPointer } from "../../artifacts/manifest.js";
import { peekState } from "../../engine/peek.js";
import { transcriptFile } from "../../engine/spending.js";
import type { JournalEntry } from "../../task/events.js";
import { FORMAT_VERSION, REFS, sessionFolder } from "../../task/layout.js";
import { serialize } from "../../task/store.js";
import type { Task } from "../../task/task.js";
import { fitnessOf, type Shortfall } from "../../views/shortfalls.js";
import type { Gate } from "../../wall/gate.js";
import { visibleFiles } from "../../workspace/tree.js";
import { denialLine, isDenial } from "../audit-events.js";
import { openItems } from "../open-items.js";
import { artifactFindings } from "../recheck.js";
import { renderReport } from "../report.js";
import { teamOf } from "../team.js";
import type { Part } from "./archive.js";

/** The whole record, laid out as a task is, so that the checks of a task also serve its package. */
export function fullParts(task: Task, entries: JournalEntry[]): Part[] {
  const { store } = task;
  const sessions = entries.flatMap((entry) => (entry.type === "session.started" ? entry.session_id : []));
  const parity = store.peek(REFS.parity);
  const published = [...store.inventory.keys(), "contaminated/journal.jsonl", "contaminated/journal-head.json"];
  return [
    textPart("report.html", renderReport(task)),
    textPart("wall.log", linesOf(entries.filter(isDenial).map(denialLine))),
    ...(parity ? [textPart("parity.json", serialize(parity))] : []),
    textPart("shortfalls.json", serialize(shortfallsOf(task))),
    textPart("team.json", serialize(teamOf(entries, store.read(REFS.config)))),
    textPart("open-items.json", serialize(openItems(task))),
    codeSums(task),
    textPart("task.json", serialize(pointerOf(task))),
    ...published.sort().map((name) => ({ name, file: store.pathOf(name) })),
    ...sessions.map((id) => ({ name: `${sessionFolder(id)}/transcript.jsonl`, file: transcriptFile(task, id) })),
    ...quarantined(task).filter(({ name }) => !store.inventory.has(name)),
  ];
}

/** The clean root and the figures. With a gate, a file that does not pass it now is withheld. */
export function shareableParts(task: Task, gate: Gate | undefined): { parts: Part[]; withheld: string[] } {
  const { store } = task;
  const parity = store.peek(REFS.parity);
  // A ground may quote the manager, who reads the original.
  const excluded = parity?.excluded.map((mismatch) => ({ ...mismatch, ground: "Withheld." }));
  // Why something could not be checked may be told in the original's words.
  const shortfalls = shortfallsOf(task).map((one) =>
    one.kind === "unchecked" ? { ...one, message: "Withheld." } : one,
  );
  const clean = [...store.inventory.keys()].filter((ref) => ref.startsWith("clean/")).sort();
  const candidates = [
    ...(parity ? [textPart("parity.json", serialize({ ...parity, excluded }))] : []),
    textPart("shortfalls.json", serialize(shortfalls)),
    ...clean.map((name) => ({ name, bytes: readFileSync(store.pathOf(name)) })),
  ];
  const withheld = candidates.filter(
    ({ name, bytes }) => gate && artifactFindings(gate, name, bytes.toString()).length > 0,
  );
  return {
    parts: [codeSums(task), ...candidates.filter((part) => !withheld.includes(part))],
    withheld: withheld.map(({ name }) => name),
  };
}

function shortfallsOf(task: Task): Shortfall[] {
  return fitnessOf(task, peekState(task)).shortfalls;
}

export function textPart(name: string, text: string): { name: string; bytes: Buffer } {
  return { name, bytes: Buffer.from(text) };
}

/** As `sha256sum --check` reads them. */
export function sumsOf(hashes: [name: string, sha256: string][]): string {
  return linesOf(hashes.map(([name, hash]) => `${hash}  ${name}`));
}

function codeSums({ store }: Task): Part {
  const tree = store.peek(REFS.codeTree);
  return textPart("implementation.sha256", sumsOf(Object.entries(tree ? visibleFiles(tree) : {}).sort()));
}

function pointerOf({ id, createdAt }: Task): TaskPointer {
  const roots = {
    contaminated: "contaminated",
    clean: "clean",
    implementation: "implementation",
    quarantine: "quarantine",
  };
  return { format_version: FORMAT_VERSION, task_id: id, created_at: createdAt, roots };
}

/** Whatever a person left in the clean root ends up here, so a name may hold any character. */
function quarantined({ roots }: Task): Part[] {
  if (!existsSync(roots.quarantine)) return [];
  return readdirSync(roots.quarantine, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort()
    .map((file) => ({
      name: `quarantine/${relative(roots.quarantine, file).replace(/[%\\\p{Cc}]/gu, encodeURIComponent)}`,
      file,
    }));
}

function linesOf(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join("");
}
