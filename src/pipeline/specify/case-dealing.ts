import type { Case, CaseInput, CaseSet } from "../../artifacts/cases.js";
import { nextCaseId } from "../../checks/case-sets.js";
import type { Checked } from "../../checks/confirming.js";
import { replaceCases } from "../../checks/variants.js";
import type { Work } from "../../engine/snapshot.js";
import { deal } from "../../parity/deal.js";
import { keyOf } from "../../parity/drafts.js";
import { mainTextOf } from "../../parity/script-text.js";
import type { Gate } from "../../wall/gate.js";
import { approvedSpec, coverageOf } from "./case-checks.js";

/** A case that the gate stops is withheld and replaced, and its writer is not told: that would say what the source holds. */
export async function addCases(
  work: Work,
  set: CaseSet,
  checked: Checked[],
  gate: Gate,
  origin: Case["origin"] = "written",
): Promise<void> {
  const { unit_id } = work.unit;
  const keys = new Set(set.cases.map(({ input }) => keyOf(input)));
  const fresh = checked
    .filter(({ input }) => keys.size < keys.add(keyOf(input)).size)
    .map(({ draft, ...entry }) => ({
      case_id: nextCaseId(set, unit_id),
      ...entry,
      covers: coverageOf(work, draft),
      origin,
    }));
  const specText = JSON.stringify(approvedSpec(work));
  const dealt = deal(fresh, work.state.manifest.seed, ({ input }) => isExampleIn(specText, input));
  const stopped = dealt.filter((entry) => entry.tier === "visible" && !gate.admitsCase(entry));
  for (const entry of stopped) entry.tier = "withheld";
  set.cases.push(...dealt);
  await replaceCases(work, { unitId: unit_id, set, lost: stopped, tier: "visible" }, gate);
}

/** Whether the spec quotes the input's main text. `specText` is JSON, and may hold that text as JSON again. */
function isExampleIn(specText: string, input: CaseInput): boolean {
  if ("requests" in input) return input.requests.every(({ path }) => path.includes("?") && specText.includes(path));
  const main = "argv" in input ? input.stdin : "script" in input ? mainTextOf(input) : input.calls.at(-1)?.args?.[0];
  const inner = (value: unknown) => JSON.stringify(value).slice(1, -1);
  if (typeof main !== "string" || main.length < 6) return false;
  return specText.includes(inner(main)) || specText.includes(inner(inner(main)));
}
