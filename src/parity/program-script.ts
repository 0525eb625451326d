import type { Surroundings } from "../artifacts/cases.js";
import { shellLine } from "../support/text.js";

/** How long a case may take, and after how many that took longer the rest are not run. */
export interface Patience {
  seconds: number;
  mostTimeOuts: number;
  /** The limit on processor time that its runner sets, if any. */
  cpuSeconds?: number;
  /** Whether a run that a signal ends has an outcome, whose exit code is 128 plus the signal's number. */
  keepsCrashes?: boolean;
}

export const NOT_RUN = "Not run: too many earlier cases timed out.";
/** The status of a process that has used up its processor time: 128 plus SIGXCPU. */
const OUT_OF_CPU = 152;
export const MAX_OUTPUT_BYTES = 1_000_000;

/**
 * Runs one case. Its arguments are the folder for results, the working folder and the program's argv. Output goes
 * through pipes, which cut it one byte past `maxBytes` and which a program can open again as `/dev/stdout`.
 */
export function caseScript(maxBytes: number): string {
  return `place=$1
cd "$2" || exit
shift 2
unset OLDPWD
{
  { (exec <"$place/stdin" 2>&1 >&3 3>&-; . "$place/env"; exec "$@"); echo $? >"$place/status"; } |
    head -c ${maxBytes + 1} >"$place/stderr"
} 3>&1 | head -c ${maxBytes + 1} >"$place/stdout"
: >"$place/ended"
`;
}

/** The file `env` among a case's results, which the shell reads before it becomes the program. */
export function envScript(env: Surroundings["env"] = {}): string {
  return Object.entries(env)
    .map(([name, value]) => (value === null ? `unset ${name}\n` : `export ${name}=${shellLine([value])}\n`))
    .join("");
}

/**
 * Each case gets a process group, so that its children end with it. macOS has neither setsid nor timeout, and dash
 * has no job control without a terminal.
 */
const RUN = `late=0
if command -v setsid >/dev/null; then grouped=setsid; else grouped=; set -m; fi
run() {
  place=$top/$1; shift
  [ $late -lt $most_late ] || { printf %s ${shellLine([NOT_RUN])} >"$place/refusal"; return; }
  $grouped /bin/sh "$top/case.sh" "$place" "$place/case" "$@" &
  job=$!
  (
    trap 'kill -9 $!; wait; exit' TERM
    sleep $seconds &
    wait $! && { : >"$place/late"; kill -9 -$job $job; }
  ) &
  timer=$!
  wait $job
  kill -9 -$job
  kill $timer
  wait $timer
  read -r status <"$place/status" && [ "$status" = $out_of_cpu ] && { : >"$place/late"; rm "$place/ended"; }
  [ -e "$place/ended" ] || late=$((late + 1))
} 2>/dev/null`;

/** Runs every case of `folder`, from the scratch. Each is its number there, with its arguments. */
export function driverScript(
  folder: string,
  command: string[],
  cases: [number, string[]][],
  patience: Patience,
): string {
  const words = command.map((part) => `${isPath(part) ? '"$root"/' : ""}${shellLine([part.replace(/^\.\//, "")])}`);
  // An interpreter that misses its script exits like a program that rejects its input.
  const script = words[command.findIndex(isPath)];
  return [
    "root=$(pwd -P)",
    `cd "$root"; top=$root/${shellLine([folder])}`,
    `printf %s "$root" >"$top/root"`,
    `set -- ${words.join(" ")}`,
    `case $1 in */*) [ -f "$1" ] && [ -x "$1" ] ;; *) command -v -- "$1" >/dev/null ;; esac${
      script ? ` && [ -e ${script} ]` : ""
    } || { printf "the program was not found" >"$top/refusal"; exit; }`,
    `seconds=${patience.seconds} most_late=${patience.mostTimeOuts} out_of_cpu=${patience.cpuSeconds ? OUT_OF_CPU : "none"}`,
    RUN,
    ...cases.map(([number, argv]) => `run ${number} "$@" ${shellLine(argv)}`),
    "exit 0\n",
  ].join("\n");
}

function isPath(part: string): boolean {
  return /^\.\.?\//.test(part);
}
