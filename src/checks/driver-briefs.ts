import type { Snapshot, Work } from "../engine/snapshot.js";
import { driverNameOf } from "../parity/drivers.js";
import { driverRef } from "../task/layout.js";
import { driverPath, usesDrivers, writesDriver } from "./drivers.js";

export const CONTRACT = "the claims whose ids start with `driver`";

const WHAT =
  "No call or script can run on both the original and its port. So each behaviour unit has a driver on either side: a small " +
  "test program that uses the library as its arguments say, and prints what it sees. Cases are runs of it.";

export function driversForSplit(view: Snapshot): string[] {
  const advice =
    "Its analyst writes the original's. Give each such unit public functions that can be tried without a later unit. " +
    "The original's example programs are no part of the library.";
  return usesDrivers(view) ? [`${WHAT} ${advice}`] : [];
}

export function driverForAnalyst(work: Work): string[] {
  if (!usesDrivers(work)) return [];
  if (!writesDriver(work)) return [`${WHAT} The foundation has none, and need not speak of them.`];
  const name = driverNameOf(work.unit.unit_id);
  const [path, isThere] = [driverPath(work), work.find(driverRef(work.unit.unit_id)) !== undefined];
  return [
    WHAT,
    isThere
      ? `${path} is the original's. Keep it and its contract in step, and leave what earlier cases print as it is.`
      : `Write the original's as ${path}, beside the JSON files: one whole ${work.original.setup?.language} program of your own, ` +
        "which uses only the public interface and the standard library. It is compiled against the original for you, and never crosses the wall.",
    `Its first argument is always \`${name}\`, which it skips. Make the others operations of the form \`--word\` or \`--word value\`, ` +
      "carried out in order, and read the main data from stdin: such cases are mutated best. " +
      `Try it with probe, which runs ${path} as it stands: {"argv": ["${name}", "--word", "value"], "stdin": "…"}.`,
    "It calls each function in public_surface, and can show all that the spec promises: every option, result, callback and error, " +
      "input fed in pieces, and use after an error. It only converts arguments, calls and prints, and works nothing out by itself.",
    "It prints short lines on stdout that a reader of the spec can work out by hand, with unprintable bytes escaped. A library's error " +
      "is printed as a plain word of your own, and the status is still 0. For anything outside the contract (an unknown operation, a missing, " +
      "malformed or out-of-range value) it exits with 2, so check each value strictly. A run that exits otherwise than with 0, crashes or " +
      "trips a sanitizer is no case.",
    "Leave the port free to be idiomatic. Unless the goal keeps them, the driver shows no user-data pointer, allocator, capacity, " +
      "struct field, number of an error or a flag, or message text. Name what only serves the original's language in non_goals, and not in public_surface.",
    `State its contract in observable_surface, as ${CONTRACT} (driver-1, driver-2, …): each operation, the values that it takes, ` +
      "the public names that it uses, and its exact output. Use prose, in no language, with short plain words of your own for operations and output, " +
      "which need no entry in public_surface. The builders write their driver from it alone, and the case writer the cases. " +
      "The library's behaviour goes in the other claims, and a scenario is best given as a run.",
  ];
}

export function driverForSanitizer(work: Work): string[] {
  const advice =
    `In the spec, ${CONTRACT} describe a test program that the analyst made up, and that the builders must write again. ` +
    "Its operations, its steps and its output are not the original's, and stay exactly as they are.";
  return writesDriver(work) ? [advice] : [];
}

export function driverForWriter(work: Work): string[] | undefined {
  return driverForInputs(
    work,
    "Expect the whole `stdout`. No argument spells a public name, so list in `covers` those that the case's operations use.",
  );
}

export function driverForWidening(work: Work): string[] | undefined {
  return driverForInputs(work, "The driver stays as it is. Explain the lines that none of its operations can reach.");
}

/** Undefined: the task has no drivers. */
function driverForInputs(work: Work, advice: string): string[] | undefined {
  if (!usesDrivers(work)) return undefined;
  const { unit_id } = work.unit;
  if (!work.find(driverRef(unit_id))) return ["It has no driver, so no case can run. Its names are untestable."];
  return [
    `It is a library, which is run through a driver: a test program whose contract is in ${CONTRACT}. ` +
      `Each input has \`argv\`, which starts with "${driverNameOf(unit_id)}", and may have \`stdin\`. Stay inside the contract: only runs that exit with 0 count.`,
    advice,
  ];
}

export function driverForBuilders(work: Work): string[] {
  if (!usesDrivers(work)) return [];
  const own = writesDriver(work)
    ? `Cases are runs of a driver, a test program that you write too. In each behaviour spec, ${CONTRACT} give its contract. ` +
      `There is one program for all units, and its first argument picks the contract: \`${driverNameOf(work.unit.unit_id)}\` for this one. ` +
      "Its stdout is compared, and it must exit with 0. No case lies outside a contract."
    : "Later units are tested through one driver, a test program whose first argument names a unit's contract. Lay out only its " +
      "start here: it looks that name up, hands over the other arguments, and exits with 2 if it finds none.";
  return [
    own,
    "The driver is a test tool, in a folder of its own, outside the library's public API and its manual. It only converts arguments, calls " +
      "the public API as any user could, and prints. All behaviour belongs in the library, whose API need not look like the driver's operations. " +
      "Units may be built side by side, so each contract has a file of its own, which registers itself where the language allows.",
    "The skeleton's entry.command starts the driver, without that first argument. Where it must be compiled, entry.build does that once, " +
      'as in {"build": ["go", "build", "-o", ".cache/driver", "./internal/driver"], "command": ["./.cache/driver"]}.',
  ];
}

export function driverForVerdict(work: Work): string[] {
  if (!usesDrivers(work) || !work.find(driverRef(work.unit.unit_id))) return [];
  return [
    "The scores were measured through the builders' driver, which the skeleton's entry starts. Read it. It may only convert arguments, call the " +
      "library's public API and print. Behaviour that lies in the driver is missing from the library: mark those obligations as gaps, and write a ticket.",
    `A counterexample is a run of it: \`argv\` starts with "${driverNameOf(work.unit.unit_id)}", and follows ${CONTRACT}.`,
  ];
}
