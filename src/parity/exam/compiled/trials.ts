import { shellLine } from "../../../support/text.js";
import type { Finding, Trial } from "../../languages/examiner.js";
import { steady } from "../run.js";
import type { Attempt } from "./build.js";
import { fromTheTree, type Hall } from "./hall.js";

const MOST_STALLS = 5;
const HASTY_SECONDS = 3;
const LONG = 4;
const MESSAGE_CHARACTERS = 3000;

/** macOS has no `timeout`. The sandbox ends whatever a trial leaves running. */
const TRY = `try() {
  seconds=$2; [ "$(wc -l <"$room/_stalls")" -lt ${MOST_STALLS} ] || seconds=$3
  (cd "$tree/$4" && ulimit -f 200000 && eval "exec $5") </dev/null >"$out/output" 2>&1 &
  job=$!
  (trap 'kill -9 $!; exit' TERM; sleep $seconds & wait $! && { : >"$out/late"; kill -9 $job; }) >/dev/null &
  timer=$!
  wait $job; status=$?
  kill $timer; wait $timer
  if [ -e "$out/late" ]; then status=late; rm "$out/late"; echo >>"$room/_stalls"; fi
  { echo $status; tail -c 4000000 "$out/output"; } >"$room/_results/$1"
} 2>/dev/null`;

/** Runs each trial in a process of its own, so that one which crashes or hangs fails alone. */
export async function runTrials(hall: Hall, { enter }: Attempt, trials: Trial[], seconds: number) {
  const lines = trials.map(({ line, folder, isLong }, at) => {
    const [patient, hasty] = [seconds, Math.min(seconds, HASTY_SECONDS)].map((time) => time * (isLong ? LONG : 1));
    return `try ${at} ${patient} ${hasty} ${shellLine([folder, line])}`;
  });
  const resultOf = (at: number) => hall.read(`_results/${at}`);
  // The sandbox's own time may run out between two trials.
  for (let next = 0; next < trials.length; ) {
    const fresh = next === 0 ? "rm -rf _results; mkdir _results; : >>_stalls" : "";
    await hall.shell([enter, fresh, TRY, ...lines.slice(next)].join("\n"));
    do next++;
    while (next < trials.length && resultOf(next) !== undefined);
  }
  return trials.map((trial, at) => ({ trial, findings: findingsOf(trial, resultOf(at) ?? "late\n") }));
}

function findingsOf(trial: Trial, result: string): Finding[] {
  const [, status = "", output = ""] = /^(.*)\n([\s\S]*)/.exec(result) ?? [];
  const found = trial.read(output, status === "late" ? -1 : Number(status));
  const ending =
    status === "late"
      ? "It did not end in time."
      : Number(status) > 128
        ? `It was ended by signal ${Number(status) - 128}.`
        : `It exited with ${status}.`;
  const failure: Finding = { name: trial.name ?? "", outcome: "failed" };
  return (found ?? [failure]).map((finding) => {
    const said = finding.message ?? (finding.outcome === "failed" ? `${ending}\n${output}` : "");
    const message = steady(fromTheTree(said.slice(0, MESSAGE_CHARACTERS)))
      .replace(/==\d+==/g, "")
      .replace(/\b0x[\da-f]{9,}/g, "0x…");
    return { ...finding, message: message.trim() };
  });
}
