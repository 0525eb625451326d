import type { Predicate } from "../artifacts/package.js";
import type { LeakReach } from "../artifacts/reports.js";
import type { MadePackage } from "../report/package/make.js";
import type { Verification } from "../report/verify.js";
import { EXIT } from "../support/errors.js";
import { plural, shellLine, someOf } from "../support/text.js";
import { sinceWords } from "../views/freshness.js";
import { type Line, MARKS, type Outcome, table } from "./output.js";
import { cautionLines, nextLine } from "./summary.js";

const MOST_FAULTS = 20;

export function showPackage(made: MadePackage): Outcome {
  const { file, form, stop, key, withheld, rechecked } = made;
  const warnings = [
    key.made && madeKeyNote(key.file),
    stop !== "coverage-complete" && `The task is not complete (${stop ?? "no stop"}), and the package says so.`,
    form === "full" && "It quotes the original. Keep it from the clean side, or use --shareable.",
    form === "shareable" && !rechecked && "The original is not as indexed, so the leak check did not run again.",
    withheld.length > 0 && `Left out, since they share names or text with the original: ${someOf(withheld)}.`,
  ];
  return {
    json: made,
    lines: [
      [MARKS.done, ` Wrote the ${form} package, a tar of ${plural(made.parts, "file")}: ${file}`],
      ...table([["Signer", key.id], ...bindingRows(made)]),
      ...cautionLines(made),
      ...warnings.flatMap((warning) => (warning ? [[MARKS.warning, ` ${warning}`]] : [])),
      "",
      nextLine(shellLine(["cleanroom", "audit", "verify", file, "--key", key.id])),
    ],
  };
}

export function madeKeyNote(file: string): string {
  return `A signing key was made at ${file}. Keep it safe, and give others ${file}.pub.`;
}

export function showVerification(result: Verification): Outcome {
  const { ok, faults } = result;
  if (ok) return { json: result, lines: soundLines(result) };
  const more = faults.length - MOST_FAULTS;
  const lines: Line[] = [
    ...faults.slice(0, MOST_FAULTS).map(({ place, fault }) => [MARKS.failed, ` ${place}: ${fault}`]),
    ...(more > 0 ? [`${more} more are in --json.`] : []),
    "The record fails its check. Do not rely on it; get another copy from whoever made it, or from a backup.",
  ];
  return { json: result, lines, exit: EXIT.refused };
}

function soundLines({
  task_id,
  package: sealed,
  record,
  leak_check,
  not_checked_since,
  next_command,
}: Verification): Line[] {
  const passed = [
    sealed && `The ${sealed.form} package of ${task_id} is as it was signed: ${plural(sealed.parts, "file")}.`,
    record && `The journal of ${task_id} is unbroken: ${plural(record.events, "event")}.`,
    record && `${plural(record.files, "artifact")} and ${plural(record.transcripts, "transcript")} match it.`,
    leak_check &&
      leak_check.source.read > 0 &&
      `The leak check finds nothing in ${plural(leak_check.files, "clean artifact")}${record ? ` and ${plural(leak_check.sessions, "source-denied session")}` : ""}.`,
  ];
  const warnings = [
    not_checked_since.length > 0 && sinceWords(not_checked_since.map((what) => ({ what }))),
    next_command && `To check again: ${next_command}`,
    sealed && !sealed.key_pinned && "Anyone can sign a package. Get the signer's key from them, and pass it as --key.",
    leak_check && unreadWords(leak_check.source),
    leak_check && !record && "A shareable package has no transcripts. Only a full one shows what each role was sent.",
    leak_check && !record && sealed?.source?.filtered && "Nor can it show that --source is the original on record.",
    ...(sealed?.claims ?? []).map(
      ({ text, basis, holds }) => !holds && basis !== "not tested" && `Does not hold: ${text}`,
    ),
  ];
  const rows = sealed ? [["Signer", sealed.key_id], ...bindingRows(sealed)] : [["Head", record?.head.hash ?? ""]];
  return [
    ...passed.flatMap((line) => (line ? [[MARKS.done, ` ${line}`]] : [])),
    ...table(rows),
    ...warnings.flatMap((line) => (line ? [[MARKS.warning, ` ${line}`]] : [])),
  ];
}

function unreadWords({ read, gaps, listed }: LeakReach["source"]): string | false {
  if (read === 0) return "The original has no text to compare with, so the leak check shows nothing.";
  const paths = listed.slice(0, gaps).map(({ path }) => path);
  return gaps > 0 && `The leak check could not read ${plural(gaps, "file")} of the original: ${someOf(paths)}.`;
}

function bindingRows({
  source,
  journal,
  implementation,
  stop,
  not_checked_since,
}: Omit<Predicate, "withheld" | "claims">): string[][] {
  return [
    ["Source", source?.sha256 ?? "not indexed"],
    ["Journal", `${journal.hash} (event ${journal.seq})`],
    ["Commit", implementation.commit ?? "none"],
    ["Stop", `${stop ?? "none"}${not_checked_since?.length ? ", not checked since" : ""}`],
  ];
}
