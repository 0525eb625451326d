import { basename } from "node:path";
import { locate } from "../admin/init/own-evidence.js";
import { corpusInputs } from "../parity/corpus.js";
import { isUndefinedBehaviour } from "../parity/languages/endings.js";
import { UserError } from "../support/errors.js";
import { plural } from "../support/text.js";
import { isSameAbi } from "./abi.js";
import { lineFor } from "./again.js";
import { readTreeCases, type TreeCase } from "./cases.js";
import { compareCases } from "./compare-cases.js";
import { examIn, examResultOf } from "./exam.js";
import { findingsOf } from "./findings.js";
import { compareNames } from "./names.js";
import { openPair, type Pair, setupsOf } from "./pair.js";
import type { ParityRequest, Report, ServiceRequest } from "./report.js";
import { inRoom } from "./room.js";
import { openServices, serviceSidesOf } from "./services.js";
import { standardOf } from "./standard.js";
import { folderOf, type Tree } from "./tree.js";

/** Finds out whether one tree is a drop-in for another. Throws a UserError for bad input, and where the original cannot be run. */
export async function compareTrees(request: ParityRequest): Promise<Report> {
  if (request.service) return compareServices(request, request.service);
  const { onStage = () => {} } = request;
  const setups = setupsOf(folderOf("--source", request.source), folderOf("--code", request.code));
  const written = await readTreeCases(request.casesFile, request.cases ?? []);
  const sameAbi = isSameAbi(request, setups);
  if (written.some(({ input }) => "requests" in input))
    throw new UserError("BAD_CASES", "Cases with `requests` are for services.", {
      remedy: "Give --service-command or --service-url, and --code-command or --code-url.",
    });
  const exam = examIn(request, setups);
  return inRoom(Object.values(setups), request, async (room) => {
    onStage("Packing and loading both sides");
    const isOnlyStarted = !exam && written.length > 0 && written.every(({ input }) => "argv" in input);
    const pair = await openPair(room, setups, request, isOnlyStarted, sameAbi);
    if (exam) onStage("Running the original's tests on both sides");
    // By now the original may have dependencies that were fetched.
    const served = pair.original.setup.root === setups.original.root ? pair.original.setup : setups.original;
    const set = exam && examIn(request, { ...setups, original: served });
    const sat = set ? await examResultOf(room, pair, set, request) : null;
    const corpus = await corpusOf(pair, request, written);
    const cases = [...written, ...corpus.cases];
    onStage(`Running ${plural(cases.length, "case")}`);
    const findings = await compareCases(pair, cases, request);
    return reportOf(request, pair, { ...findings, exam: sat }, corpus.notes);
  });
}

async function compareServices(request: ParityRequest, service: ServiceRequest): Promise<Report> {
  const cases = await readTreeCases(request.casesFile, request.cases ?? []);
  const sides = serviceSidesOf(request, service, cases);
  return inRoom([sides.original.setup, sides.candidate.setup], request, async (room) => {
    request.onStage?.(`Running ${plural(cases.length, "case")}`);
    const pair = await openServices(room, sides, cases, request.signal);
    const { compared: _, matching: __, ...findings } = await findingsOf(pair, await standardOf(pair, cases), request);
    const reach = { lines: null, obstacle: "That of a service cannot be.", files: [] };
    return reportOf(request, pair, { ...findings, reach, speed: null, exam: null }, []);
  });
}

type Measured = Awaited<ReturnType<typeof compareCases>> & Pick<Report, "exam">;

function reportOf(request: ParityRequest, pair: Pair, findings: Measured, notes: string[]): Report {
  const { surface } = pair.candidate;
  const found = {
    ...findings,
    ...compareNames(pair),
    undefined_behaviour: findings.dropped.filter(({ reason }) => isUndefinedBehaviour(reason)).length,
    not_loaded: "not_loaded" in surface ? surface.not_loaded : null,
    notes: [...pair.notes, ...notes, ...notesOn(findings, request)],
    command: lineFor(request),
    original: titleOf(pair.original),
    candidate: titleOf(pair.candidate),
  };
  return { verdict: verdictOf(found), ...found };
}

/** Each kind of evidence that was given must have shown something. With none, the names alone are compared. */
function verdictOf(found: Omit<Report, "verdict">): Report["verdict"] {
  const { total, dropped, mismatches, missing, surface, exam, not_loaded } = found;
  if (not_loaded || mismatches.length + missing.length > 0 || (exam && exam.passed < exam.total)) return "different";
  const isIdle = total === 0 && (dropped.length > 0 || (!exam && surface === 0));
  return isIdle || exam?.total === 0 ? "nothing-compared" : "same";
}

async function corpusOf({ original, isSameLanguage }: Pair, request: ParityRequest, written: TreeCase[]) {
  if (request.corpus === undefined) return { cases: [], notes: [] };
  request.onStage?.("Finding out how the corpus goes in");
  const folder = locate(request.corpus, original.setup.root);
  const examples = written.map(({ input }) => input);
  const { inputs, skipped, obstacle } = await original.withSubject((subject) =>
    corpusInputs(subject, { folder, surface: original.surface, examples, withScripts: isSameLanguage }),
  );
  if (obstacle) {
    const remedy = 'Such a case passes the text of a file: --case \'{"call": "parse", "args": ["a=1"]}\'.';
    throw new UserError("BAD_CORPUS", obstacle, { remedy });
  }
  const notes = skipped
    .slice(0, 1)
    .map(({ file, reason }) => `Left out: ${plural(skipped.length, "corpus file")}, such as ${file}. ${reason}`);
  return {
    cases: inputs.map(({ file, input }): TreeCase => ({ origin: { from: "corpus", name: file }, input })),
    notes,
  };
}

function notesOn({ reworded }: Pick<Report, "reworded">, { unsafeNoSandbox }: ParityRequest): string[] {
  return [
    ...(reworded > 0 ? [`Errors are worded otherwise in ${plural(reworded, "case")}. --messages counts that.`] : []),
    ...(unsafeNoSandbox ? ["Both sides ran without a sandbox, so the new code could reach the original."] : []),
  ];
}

function titleOf({ setup, surface }: Tree): Report["original"] {
  return { name: "name" in surface ? surface.name : basename(setup.root), language: setup.language };
}
