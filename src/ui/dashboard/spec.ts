import { diffWords } from "diff";
import { claimsOf, type SpecDraft } from "../../artifacts/spec.js";
import { type Content, html } from "../../support/html.js";
import { badge, code, table } from "../../support/page.js";
import { plural } from "../../support/text.js";
import { fold } from "./view.js";

const MOST_EDITS = 500;

export function specTable(spec: SpecDraft): Content {
  return table(
    ["Part", "Text"],
    [...partsOf(spec)].map(([id, text]) => [code(id), text]),
  );
}

export function sizeOf(spec: SpecDraft): string {
  return `${plural(claimsOf(spec).length, "claim")}, ${plural(spec.test_scenarios.length, "scenario")}`;
}

/** What the sanitizer changed, side by side, and then all that will cross. */
export function comparison(draft: SpecDraft, sanitized: SpecDraft, key: string): Content {
  const [before, after] = [partsOf(draft), partsOf(sanitized)];
  const changed = [...new Set([...before.keys(), ...after.keys()])].filter((id) => before.get(id) !== after.get(id));
  const rows = changed.map((id) => {
    const [was = "", is = ""] = [before.get(id), after.get(id)];
    const words = diffWords(was, is, { maxEditLength: MOST_EDITS });
    const left =
      words?.map(({ added, removed, value }) => !added && (removed ? html`<del>${value}</del>` : value)) ?? was;
    const right =
      words?.map(({ added, removed, value }) => !removed && (added ? html`<ins>${value}</ins>` : value)) ?? is;
    return [code(id), was ? left : badge("warn", "added"), is ? right : badge("bad", "dropped")];
  });
  return html`<h3>Draft against sanitized spec</h3>
${table(["Part", "The analyst's draft", "Sanitized"], rows, "The sanitizer changed no text.")}
${fold(`whole-spec-${key}`, `The whole sanitized spec: ${sizeOf(sanitized)}`, specTable(sanitized))}`;
}

function partsOf(spec: SpecDraft): Map<string, string> {
  const numbered = (name: string, texts: string[]) => texts.map((text, at) => [`${name} ${at + 1}`, text] as const);
  return new Map([
    ["summary", spec.summary],
    ...spec.public_surface.map(
      ({ name, kind, compatibility_reason }) => [`${kind} ${name}`, compatibility_reason] as const,
    ),
    ...claimsOf(spec).map(
      ({ claim_id, claim, rationale }) => [claim_id, rationale ? `${claim} (${rationale})` : claim] as const,
    ),
    ...spec.test_scenarios.map(
      (test) => [`test ${test.scenario_id}`, `${test.scenario} → ${test.expected_result}`] as const,
    ),
    ...numbered("non-goal", spec.non_goals),
    ...numbered("question", spec.open_questions),
  ]);
}
