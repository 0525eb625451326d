import { isSpecOnly } from "../../artifacts/goal.js";
import { type Content, html } from "../../support/html.js";
import { badge, facts, note, small, type Tone, table } from "../../support/page.js";
import { plural } from "../../support/text.js";
import type { Basis, Claim } from "../claims.js";
import type { Dossier } from "../dossier.js";
import { type Moment, orderOf } from "../order.js";
import { seatingOf } from "../seating.js";
import { shortfallNote } from "./fitness.js";
import { timeWords } from "./words.js";

const BASES: Record<Basis, [Tone, string]> = {
  enforced: ["good", "the program left no other way"],
  observed: ["good", "the program measured it"],
  attested: ["warn", "a person says so"],
  "not tested": ["plain", "this record cannot say"],
};

const HEADLINES = ["no-source", "gate", "no-copy", "parity", "training"];

/** What a lawyer reads in two minutes. All that is adverse is in it. */
export function firstScreen(dossier: Dossier): Content {
  const { run, summary, claims, entries } = dossier;
  const { authorization, source_acquisition_basis, license_contract_notes } = run.state.manifest;
  const adverse = claims.filter(({ holds, basis }) => !holds && basis !== "not tested");
  const headlines = claims.filter((claim) => HEADLINES.includes(claim.id) && !adverse.includes(claim));
  const cautions = cautionsOf(dossier);
  const product = isSpecOnly(run.goal) ? "describe" : "rebuild";
  return html`<header>
<div class="kicker"><span>Clean-room record · ${summary.task_id} · as of ${timeWords(entries.at(-1)?.time ?? "")} UTC</span>
<strong>May quote the original. Keep it from the clean side.</strong></div>
<h1>The ${product === "rebuild" ? "rebuild" : "specification"} of ${summary.target}</h1>
<p class="lead">The task was to ${product} this software without copying it. One side studies the original and writes down what it
does. The other, which is not shown it, works from that description alone. <strong>${standingOf(dossier)}</strong></p>
${facts({
  "Asked for by": authorization.requester,
  "On this authority": authorization.scope_statement,
  "The original": `${source_acquisition_basis} Licence: ${license_contract_notes || "not stated"}`,
  "The result": `${product === "describe" ? "Specs, and no code, for " : ""}${run.goal.target_stack.language}, under the licence ${run.goal.license_policy.destination_license}`,
})}
${cautions.length > 0 && note("warn", ...cautions)}
${shortfallNote(summary)}
${claimTable([...adverse, ...headlines])}
<p class="legend">${Object.entries(BASES).map(([basis, [tone, meaning]]) => html`<span>${badge(tone, basis)} ${meaning}</span>`)}</p>
${note(
  "plain",
  html`<strong>This is no legal opinion.</strong> It records an engineering process, and settles no question of copyright,
patent, trade secret or contract. It was made on the operator's own machine.`,
)}
</header>`;
}

export function allClaims({ claims }: Dossier): Content {
  return html`<p>Each is derived from the journal, the numbered record that the program keeps as it works. “#12” is its twelfth event.</p>
${claimTable(claims, true)}`;
}

export function orderOfEvents({ entries }: Dossier): Content {
  const proofs = orderOf(entries).filter(({ verdict }) => verdict !== "not-applicable");
  const moment = (at: Moment | null) => (at ? `#${at.seq}, ${at.what}` : "never");
  const rows = proofs.map(({ rule, unit_id, verdict, before, after }) => [
    [rule, unit_id && small(unit_id)],
    moment(before),
    moment(after),
    badge(verdict === "held" ? "good" : "bad", verdict),
  ]);
  return html`<p>Proved from the journal's sequence, and never inferred from the final files or from clocks.</p>
${table(["Rule", "First", "Then", "Verdict"], rows, "Nothing has happened yet that could be out of order.")}`;
}

function claimTable(claims: Claim[], withEvents = false): Content {
  const rows = claims.map(({ text, basis, holds, detail, events }) => {
    const [tone, word] = basis === "not tested" ? ["plain", "? Unknown"] : holds ? ["good", "✓ Yes"] : ["bad", "✗ No"];
    const cited = withEvents && events.length > 0 && ` See ${events.map((seq) => `#${seq}`).join(", ")}.`;
    return [
      [text, small([detail, cited])],
      html`<span class="mark ${tone}">${word}</span>`,
      badge(holds || basis === "not tested" ? BASES[basis][0] : "bad", basis),
    ];
  });
  return table(["Claim", "Holds", "Basis"], rows);
}

function standingOf({ summary: { stop, units } }: Dossier): string {
  if (stop?.id === "not-checked") return "The result has changed since it was checked.";
  if (stop?.id === "checks-failed") return "The result fails its checks.";
  if (stop?.id === "coverage-complete") return `The work is complete, in ${plural(units.length, "part")}.`;
  const done = units.filter(({ status }) => status === "complete").length;
  return units.length > 0
    ? `The work is not complete: ${done} of ${plural(units.length, "part")} done.`
    : "The work has not been laid out yet.";
}

function cautionsOf({ summary: { stop, not_checked }, sessions, successor, run }: Dossier): string[] {
  const earlier = run.state.manifest.run_state.previous_generation_ref;
  return [
    not_checked && `${not_checked.message} To check again: ${not_checked.command}`,
    run.state.progress.ceremonial &&
      "The wall was ceremonial: one user switched between roles, and could know both sides.",
    stop &&
      stop.id !== "coverage-complete" &&
      stop.id !== "not-checked" &&
      `It last stopped with “${stop.id}”: ${stop.message}`,
    successor && `This task was given up, and begun again as ${successor}.`,
    earlier && `An earlier attempt was given up (${earlier}). It has a record of its own.`,
    sessions.some(({ start }) => seatingOf(start.model) === "recorded") &&
      "This is a replay of a recorded run. The checks ran again for real, and the models' side comes from the recording.",
  ].filter((caution) => typeof caution === "string" && caution !== "") as string[];
}
