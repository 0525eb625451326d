import { ROLE_NAMES } from "../../artifacts/common.js";
import type { Parity, Tally } from "../../artifacts/parity.js";
import type { Plan } from "../../artifacts/plan.js";
import { reachLine, ruleLines } from "../../parity/service/words.js";
import { tallyWords } from "../../parity/tally.js";
import { isGap } from "../../source/skipped.js";
import { type Content, html } from "../../support/html.js";
import { badge, code, facts, list, note, small, table } from "../../support/page.js";
import { plural } from "../../support/text.js";
import { checkedCommit, type Topic } from "../../task/check-history.js";
import { REFS, type Ref } from "../../task/layout.js";
import { type Cost, tokensOf } from "../../views/costs.js";
import { dollars } from "../../views/estimate-words.js";
import type { Dossier } from "../dossier.js";
import { openItems } from "../open-items.js";
import { fitness } from "./fitness.js";
import { bar } from "./words.js";

const ASSURANCES: Record<string, string> = {
  measured: "measured against the original",
  "self-tested": "its own tests only",
  "spec-only": "specs only, no code",
};

export function coverage({ run, summary, entries }: Dossier): Content {
  const derived = unjudgedUnits(entries);
  const rows = summary.units.map(({ unit_id, intent, status, covered, obligations, assurance, not_checked }) => [
    [unit_id, small(intent)],
    charted({ passed: covered, total: obligations }),
    [
      not_checked ? badge("warn", "not checked since") : badge(status === "complete" ? "good" : "warn", status),
      small(ASSURANCES[assurance ?? ""]),
      status === "complete" && derived.has(unit_id) && small("last verdict by the checks alone"),
    ],
  ]);
  const parity = run.find(REFS.parity);
  const { service } = run.config.original;
  const { judge } = run.goal.parity_policy;
  return html`<p>A public name is covered when it has a scenario, a planned piece of work, that work done, and a verdict.
The manager, a model, gives that. For a foundation or a repair in which the checks show nothing new, they give it alone.</p>
${table(["Part (its purpose is model-written)", "Public names covered", "State"], rows, "The work has not been split into parts yet.")}
<h3>Agreement with the original</h3>${parity && staleNote(summary, "parity")}${parity ? parityCharts(parity) : html`<p class="soft">No code has been scored on cases.</p>`}
${judge && html`<p>Results that rest on trained tables are not compared with the original's. They are judged by the user's rule: <q>${judge}</q></p>`}
${service && html`<h3>How the service is compared</h3>${list([reachLine(service), ...ruleLines(service)], "")}`}
${fitness(summary)}`;
}

/** The units whose latest verdict no model gave. */
function unjudgedUnits(entries: Dossier["entries"]): Set<string> {
  const units = new Set<string>();
  for (const entry of entries) {
    if (entry.type === "verdict.derived") units.add(entry.unit_id);
    if (entry.type === "session.started" && entry.step === "verify") units.delete(entry.unit_id ?? "");
  }
  return units;
}

function staleNote({ not_checked }: Dossier["summary"], topic: Topic): Content {
  return not_checked?.topics.includes(topic) && note("warn", not_checked.message);
}

export function dependencies({ run, summary }: Dossier): Content {
  const plans: Plan[] = run.state.coverage.source_units.flatMap(
    ({ plan_ref }) => (plan_ref && run.find(plan_ref as Ref<"implementation-plan">)) || [],
  );
  const planned = new Map(plans.flatMap((plan) => plan.dependencies).map((one) => [one.name, one]));
  const installed = run.find(REFS.environment)?.packages ?? [];
  const rows = [
    ...installed.map(({ name, version, license }) => [
      name,
      version,
      license,
      planned.get(name)?.reason ?? "Another package needs it.",
    ]),
    ...[...planned.values()]
      .filter(({ name }) => !installed.some((one) => one.name === name))
      .map(({ name, version, license, reason }) => [name, version, [license, small("as the plan states it")], reason]),
  ];
  return [
    staleNote(summary, "packages"),
    table(["Package", "Version", "Licence", "Why (model-written)"], rows, "No plan calls for a third-party package."),
  ];
}

export function cost({ summary: { costs } }: Pick<Dossier, "summary">): Content {
  const cells = (spent: Cost) => {
    const price = spent.cost_usd === null ? "unknown" : `${spent.estimated ? "about " : ""}${dollars(spent.cost_usd)}`;
    return [
      spent.turns,
      spent.turns > spent.unmetered_turns ? tokensOf(spent).toLocaleString("en-US") : "unknown",
      price,
    ];
  };
  const rows = costs.by_role.map((spent) => [ROLE_NAMES[spent.role], ...cells(spent)]);
  return html`${table(["Role", "Turns", "Tokens", "Cost"], rows.length > 0 ? [...rows, [html`<strong>All</strong>`, ...cells(costs.total)]] : [], "Nothing yet.")}
${costs.total.unmetered_turns > 0 && html`<p>${plural(costs.total.unmetered_turns, "turn")} came from outside seats or a recording, whose cost is not known here.</p>`}`;
}

export function stillOpen({ run, summary: { not_checked, failed_checks } }: Dossier): Content {
  const { manifest, coverage } = run.state;
  const { questions, tickets } = openItems(run.task);
  const unread = run.find(REFS.index)?.skipped_entries.filter(isGap) ?? [];
  const open = coverage.source_units.flatMap(({ unit_id, coverage_state, gaps, discovery_leads }) => [
    ...(coverage_state === "covered" ? [] : [`${unit_id} is not covered. ${gaps.join(" ")}`]),
    ...discovery_leads
      .filter(({ status }) => status === "open")
      .map(({ description }) => `A lead from ${unit_id}: ${description}`),
  ]);
  return html`${list(
    [
      ...(not_checked ? [not_checked.message] : []),
      ...failed_checks.map(({ message }) => message),
      ...open,
      ...tickets.map(({ ticket_id, summary }) => `${ticket_id}: ${summary}`),
      ...questions.map(({ unit_id, question }) => `A question on ${unit_id ?? "the goal"}: ${question}`),
      ...unread.map(({ path, reason }) => `${path} of the original could not be read (${reason}).`),
    ],
    "No part, ticket, question or lead is open.",
  )}
<h3>Left out of the scope (model-written)</h3>${list(
    manifest.out_of_scope.map(({ ref, reason }) => [code(ref), ` ${reason}`]),
    "Nothing.",
  )}
<h3>What this method cannot rule out</h3>${list([
    "A model may remember the original from its training, and write similar code without copying any passage.",
    "A description may carry an algorithm or a design in other words.",
    "An operator who means to can go round the wall, or rewrite this record before signing it.",
    "An outside agent or person may have reached more than the program gave them.",
    "A compromised toolchain could defeat the sandbox.",
  ])}`;
}

export function digests({ run, entries, verdict }: Dossier): Content {
  const [source, commit] = [run.find(REFS.index)?.source_digest, checkedCommit(entries)];
  return html`<p>When this page was made, the journal's ${plural(verdict.events, "event")} formed an unbroken chain, and
${plural(verdict.files, "file")} and ${plural(verdict.transcripts, "transcript")} matched it.</p>
${facts({ "The original": source && code(source), "The journal's head": code(verdict.head.hash), "The commit that was checked": commit && code(commit) })}
<p>This page is not signed by itself. Ask the operator for the package that holds it, and for their public key. Then run
${code("cleanroom audit verify evidence.tar --key KEY")} and compare the digests that it prints. A signature shows who sealed the record and
that it has not changed since. It does not show that the record is true or whole.</p>`;
}

function parityCharts({
  visible,
  sealed,
  fuzz,
  holdout,
  history,
  excluded,
  confirmed,
  gap_flagged,
  tree_sha256,
}: Parity): Content {
  const tiers: [string, string, Tally | undefined][] = [
    ["Visible cases", "The builders could run these.", visible],
    ["Sealed cases", "Hidden from the builders, but for some that failed.", sealed],
    ["Generated inputs", "Variants of the cases, made anew for each scoring.", fuzz],
    ["Held out, written", "Scored once, at the end. Nothing was fed back.", holdout?.written],
    ["Held out, generated", "Variants of those, and so not independent of them.", holdout?.mutated],
  ];
  const cautions = [
    !confirmed && "The original could not be run, so the cases rest on the specs alone.",
    gap_flagged && "Visible cases pass far more often than sealed ones.",
    holdout && holdout.tree_sha256 !== tree_sha256 && "The held-out inputs were scored on earlier code.",
    holdout?.again && "The held-out inputs were scored again, so a person may have seen them.",
    ...excluded.map(
      ({ case_id, ground }) => `The manager, a model, put the mismatch on ${case_id} outside the goal: ${ground}`,
    ),
  ].filter(Boolean);
  const rounds = history.map((round) => [
    round.round === "polish"
      ? "The final polish"
      : [round.iteration, small(round.round?.includes(".") ? round.round : round.unit_id)],
    charted(round.visible),
    charted(round.sealed),
    charted(round.fuzz),
  ]);
  return html`${table(
    ["Inputs (the cases are model-written)", "The same result"],
    tiers.flatMap(([name, meaning, tally]) => (tally?.total ? [[[name, small(meaning)], charted(tally)]] : [])),
  )}
${cautions.length > 0 && note("warn", ...cautions)}
${rounds.length > 1 && html`<h3>Each scoring</h3>${table(["Iteration", "Visible", "Sealed", "Generated"], rounds)}`}`;
}

function charted(tally: Tally): Content {
  return tally.total > 0 ? html`<span class="mark">${tallyWords(tally)}</span>${bar(tally)}` : "none";
}
