import type { PublicNames } from "../../artifacts/ledgers.js";
import { closest, type Problem, problemIf, repeatedIn } from "../../artifacts/problems.js";
import { claimsOf, obligationRef, obligationsOf, type SpecDraft } from "../../artifacts/spec.js";
import { gateOf } from "../../engine/sight.js";
import type { Snapshot } from "../../engine/snapshot.js";
import { observationsOf } from "../../seats/probing.js";

/** All that a spec must satisfy to cross, whoever last edited it. */
export function specProblems(
  view: Snapshot,
  specId: string,
  spec: SpecDraft,
  reader: "source-reading" | "source-denied",
  gate = gateOf(view),
): Problem[] {
  const earned = earnedNames(view, specId, spec).map(({ name }) => name);
  const probes = observationsOf(view);
  const loose = spec.compatibility_level === "best-effort" || spec.compatibility_level === "unspecified";
  const mirrored = view.goal.compatibility_policy.mirror_public_behavior;
  const message = "The goal mirrors public behaviour, so this is exact-public-contract or behavior-compatible.";
  return [
    ...problemIf(loose && mirrored, "$.compatibility_level", message),
    ...problemIf(spec.leakage_risk === "blocked", "$.leakage_risk", "A blocked spec cannot cross. Rewrite it.", "leak"),
    ...linkProblems(specId, spec),
    ...spec.public_surface.flatMap(({ name }, at) =>
      problemIf(
        view.wall.names.standingOf(name, probes) === "private",
        `$.public_surface[${at}].name`,
        UNEARNED,
        "leak",
      ),
    ),
    ...gate.exempting(earned).problems(withoutRefs(spec), reader),
  ];
}

const UNEARNED =
  "This name is neither exported, nor in the user documentation or a reference, nor in what a probe gave, so it is private. Leave it out. " +
  "If callers truly need it, say so in open_questions without the name, and a person can approve it.";

export function earnedNames(view: Snapshot, specId: string, spec: SpecDraft): PublicNames["names"] {
  const probes = observationsOf(view);
  return spec.public_surface.flatMap(({ name, kind, compatibility_reason }) => {
    const basis = view.wall.names.standingOf(name, probes);
    return basis === "private" || basis === "unlisted"
      ? []
      : { name, kind, spec_id: specId, basis, compatibility_reason };
  });
}

function linkProblems(specId: string, spec: SpecDraft): Problem[] {
  const claimIds = claimsOf(spec).map(({ claim_id }) => claim_id);
  const refs = spec.public_surface.map((entry) => obligationRef(specId, entry));
  const known = [...claimIds, ...refs];
  const tested = new Set(spec.test_scenarios.flatMap(({ coverage }) => coverage));
  const needed = [...obligationsOf(specId, spec), ...spec.invariants.map(({ claim_id }) => claim_id)];
  return [
    ...problemIf(claimIds.length === 0, "$.observable_behaviors", "A spec makes at least one claim."),
    ...problemIf(spec.test_scenarios.length === 0, "$.test_scenarios", "A spec has at least one scenario."),
    ...repeatedIn([...claimIds, ...spec.test_scenarios.map(({ scenario_id }) => scenario_id)], "$"),
    ...repeatedIn(refs, "$.public_surface"),
    ...spec.test_scenarios.flatMap(({ coverage }, at) =>
      coverage
        .filter((ref) => !known.includes(ref))
        .map((ref) => ({
          path: `$.test_scenarios[${at}].coverage`,
          message: `"${ref}" is no claim id or obligation ref. Did you mean ${closest(ref, known) ?? `public_surface:${specId}:<kind>:<name>`}?`,
        })),
    ),
    ...needed.flatMap((ref) =>
      problemIf(!tested.has(ref), "$.test_scenarios", `No scenario has "${ref}" in its coverage.`),
    ),
  ];
}

/** A coverage ref only repeats a name or an id that is checked where it is declared. */
function withoutRefs(spec: SpecDraft): unknown {
  return { ...spec, test_scenarios: spec.test_scenarios.map((scenario) => ({ ...scenario, coverage: [] })) };
}
