import { readFileSync } from "node:fs";
import type { Config } from "../artifacts/config.js";
import { textOfDeclarations } from "../artifacts/declarations.js";
import { exemptNames } from "../artifacts/ledgers.js";
import type { LeakReach } from "../artifacts/reports.js";
import type { SourceIndex } from "../artifacts/source-index.js";
import { transcriptOf } from "../engine/spending.js";
import type { ToolCall } from "../models/model.js";
import { readsSource } from "../seats/roles.js";
import { headingOf } from "../session/reading-tools.js";
import { pathOf } from "../session/session.js";
import type { EntryOf } from "../session/transcript.js";
import { buildIndex } from "../source/build-index.js";
import { formerDigests } from "../source/digest.js";
import { sourceChanges } from "../source/files.js";
import { readOriginal } from "../source/original.js";
import { indexFor } from "../source/sealed.js";
import { patternsOf } from "../source/withheld.js";
import { isRendering, REFS, type Ref, sessionFolder } from "../task/layout.js";
import type { Task } from "../task/task.js";
import { readDenylist } from "../wall/denylist.js";
import { exportedNames } from "../wall/exported/exported.js";
import { Gate, isBlocking, isSharedRun } from "../wall/gate.js";
import type { Finding } from "../wall/leak/finding.js";
import { readFolders } from "../wall/scan-files.js";
import { reachInto } from "../wall/screening.js";
import { corpusFor } from "../wall/task-wall.js";

export interface Original {
  sources: string[];
  references: string[];
}

export interface Recheck {
  source_digest: string;
  sessions: number;
  files: number;
  characters: number;
  /** How much of the original the check knew. */
  source: LeakReach["source"];
  findings: { place: string; kind: Finding["kind"]; source: string | null }[];
}

/** The folders of the clean root that came through the gate. The clean side wrote the others. */
const CROSSED = /^(clean|spec)\/(specs|tickets|cases|handoffs|clean-run-context\.json)(\/|$)|^draft\//;

/** Runs the leak check again over the clean root and over all that source-denied roles were sent. */
export async function recheckTask(task: Task, original: Original): Promise<Recheck> {
  const { store } = task;
  const names = exemptNames(store.read(REFS.goal), store.peek(REFS.publicNames));
  const { gate, result } = await recheckFiles(
    task,
    [...store.inventory.keys()],
    original,
    names,
    store.read(REFS.config),
  );
  for (const entry of store.journal.entries()) {
    if (entry.type !== "session.started" || readsSource(entry.role)) continue;
    const { start, exchanges } = transcriptOf(task, entry.session_id);
    const folder = sessionFolder(entry.session_id);
    result.sessions += 1;
    tally(result, `${folder}, the brief`, start.brief, sentFindings(gate, start.brief));
    for (const [at, { call, result: sent }] of exchanges.entries()) {
      tally(result, `${folder}, call ${at + 1} (${call.name})`, sent.text, resultFindings(gate, call, sent));
    }
  }
  return result;
}

/** For a shareable package, which has the clean root alone. The names that its specs declare count as public. */
export async function recheckShared(
  task: Pick<Task, "store">,
  refs: string[],
  original: Original,
  digest?: string,
): Promise<Recheck> {
  const specs = refs.filter((ref) => /^clean\/specs\/.*\/behavior-spec\.json$/.test(ref)) as Ref<"behavior-spec">[];
  const declared = specs.flatMap((ref) => task.store.peek(ref)?.public_surface.map(({ name }) => name) ?? []);
  const names = [...(task.store.peek(REFS.context)?.goal_contract.public_names ?? []), ...declared];
  const { index, result } = await recheckFiles(task, refs, original, names);
  const isFormer = digest !== undefined && digest !== result.source_digest && formerDigests(index).includes(digest);
  return isFormer ? { ...result, source_digest: digest } : result;
}

/** What would keep a file of the clean root from crossing the gate now. Plans and reports may look like code. */
export function artifactFindings(gate: Gate, ref: string, text: string): Finding[] {
  const reading = { testCases: ref.startsWith("clean/cases/") };
  const findings = isRendering(ref) ? gate.text(text, reading) : gate.blocking(JSON.parse(text), reading);
  return findings.filter((finding) => isBlocking(finding) && finding.kind !== "code-shape");
}

async function recheckFiles(
  { store }: Pick<Task, "store">,
  refs: string[],
  original: Original,
  publicNames: string[],
  config?: Config,
): Promise<{ gate: Gate; index: SourceIndex; result: Recheck }> {
  const scanned = await buildIndex(original.sources, config && patternsOf(config));
  const index = config ? indexFor(scanned, config.original) : scanned;
  const references = readFolders(original.references, "--reference").read.map(({ text }) => text);
  const { declarations } = store.peek(REFS.context) ?? {};
  if (declarations) references.push(textOfDeclarations(declarations));
  // A shareable package has no ledger of names, so what the original exports is found anew.
  const exempt = config ? publicNames : [...publicNames, ...(await exportedNames(index))];
  const gate = new Gate(corpusFor(index, references, readDenylist(process.env).terms), exempt);
  const result: Recheck = {
    source_digest: digestAsRecorded(index, config && store.peek(REFS.index)),
    sessions: 0,
    files: 0,
    characters: 0,
    source: reachInto(readOriginal(index)),
    findings: [],
  };
  for (const ref of refs.filter((name) => name.startsWith("clean/") && !isRendering(name))) {
    const text = readFileSync(store.pathOf(ref), "utf8");
    result.files += 1;
    tally(result, ref, text, unlessChance(ref, artifactFindings(gate, ref, text)));
  }
  return { gate, index, result };
}

/** Which files a digest covers depends on the release that indexed them, so the recorded files are compared too. */
function digestAsRecorded(index: SourceIndex, recorded: SourceIndex | undefined): string {
  if (recorded?.source_roots.length !== index.source_roots.length || recorded.source_digest === index.source_digest)
    return index.source_digest;
  const isSame = sourceChanges({ ...recorded, source_roots: index.source_roots }).length === 0;
  return (isSame ? recorded : index).source_digest;
}

/** Each file that a call read is checked by the rules for its own folder. */
function resultFindings(gate: Gate, call: ToolCall, { text, parts }: EntryOf<"result">): Finding[] {
  if (!parts) return sentFindings(gate, text, call.name, call.name === "read_file" ? pathOf(call) : undefined);
  return parts.flatMap(({ path, start }, at) =>
    sentFindings(gate, text.slice(start, parts[at + 1]?.start).replace(headingOf(path), ""), call.name, path),
  );
}

function sentFindings(gate: Gate, sent: string, tool?: string, file = ""): Finding[] {
  const path = file.replace(/^(\.?\/)+/, "");
  const text = sent.replace(/^\d+\t/gm, "");
  if (path.startsWith("code/")) return gate.code(path, text).filter(isBlocking);
  const testCases = tool === "run_check" || /^(spec|out)\/cases/.test(path);
  const findings = gate.text(text, { testCases }).filter((found) => isBlocking(found) && found.kind !== "code-shape");
  return unlessChance(path, findings);
}

/** Builders name their own files and functions, and may hit on a name of the original. A run of its text is no chance. */
function unlessChance(path: string, findings: Finding[]): Finding[] {
  return CROSSED.test(path) ? findings : findings.filter(isSharedRun);
}

function tally(result: Recheck, place: string, text: string, findings: Finding[]): void {
  result.characters += text.length;
  for (const { kind, source } of findings)
    result.findings.push({ place, kind, source: source ? `${source.path}:${source.line}` : null });
}
