import type { Dimension, Scorecard } from "../artifacts/evaluation.js";
import { type Content, html } from "../support/html.js";
import { badge, code, facts, list, note, small, standalonePage, type Tone, table } from "../support/page.js";
import { plural, someOf } from "../support/text.js";

const TONES: Record<string, Tone> = { PASS: "good", READY: "good", FAIL: "bad", "NOT READY": "bad", BLOCKED: "warn" };
const STYLE = ".verdicts td:first-child { width: 34%; } .verdicts td:nth-child(2) { width: 7.5rem; }";

const mark = (verdict: string) => badge(TONES[verdict] ?? "plain", verdict);
const lines = (events: number[]) => events.map((seq) => `#${seq}`).join(", ");

export function scorecardPage(card: Scorecard): string {
  const { run, release, transcript, staged_change: staged, dimensions } = card;
  const groups = [...new Set(dimensions.map(({ group }) => group))];
  const counts = ["PASS", "FAIL", "BLOCKED", "NOT TESTED"].map(
    (one) => `${dimensions.filter(({ verdict }) => verdict === one).length} ${one}`,
  );
  return standalonePage(
    `Scorecard of ${card.evaluation_id}`,
    STYLE,
    html`<h1>Can a stranger use it?</h1>
<p>A fresh model got the project's public files and one task. Each verdict comes from what it did, and “#12” is the twelfth line of the journal.</p>
${facts({
  Release: [mark(release.status), release.reasons.map(small)],
  Dimensions: counts.join(" · "),
  "Staged change": mark(staged.status),
  Transcript: [transcript.status, transcript.gaps.map(small)],
  Interventions: card.interventions.length,
  Task: run.prompt,
})}
${run.model.startsWith("replay:") && note("warn", "This is a replay. The commands ran again, and the model's side comes from a recording.")}
<h2>Dimensions</h2>
${groups.map((name) => html`<h3>${name}</h3><div class="verdicts">${verdicts(dimensions.filter(({ group }) => group === name))}</div>`)}
${staged.changes.map(({ change_id, event, requirements }) => html`<h3>${change_id}, sent at #${event}</h3>${list(requirements.map(({ id, text }) => [code(id), ` ${text}`]))}`)}
<h2>Failures</h2>${dimensions.some(({ failure }) => failure) ? dimensions.map(failureOf) : list([])}
<h2>Conditions for a rerun</h2>${list(card.rerun_conditions)}
<h2>On the way</h2>
<h3>Dead ends</h3>${table(
      ["At", "What", "Recovered"],
      card.dead_ends.map(({ event, what, recovered_at }) => [
        `#${event}`,
        what,
        recovered_at ? `#${recovered_at}` : "no",
      ]),
    )}
<h3>Interventions</h3>${list(card.interventions.map(({ event, what }) => `#${event} ${what}`))}
<h3>Evaluation files that the model found</h3>${list(card.evaluation_files_found.map(({ event, what }) => `#${event} ${what}`))}
<h3>What the model says</h3>${card.model_says.length > 0 ? card.model_says.map(lastWords) : list([], "Nothing.")}
<h2>Run record</h2>${runRecord(run)}
<h2>Every command</h2>${table(
      ["At", "Command", "Exit", "Changed"],
      card.actions.map(({ event, command, exit_code, changed }) => [
        `#${event}`,
        code(command),
        exit_code ?? "none",
        someOf(changed),
      ]),
    )}`,
  );
}

function verdicts(dimensions: Dimension[]): Content {
  const spans = (text: string) => text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? code(part) : part));
  return table(
    ["Dimension", "Verdict", "Evidence"],
    dimensions.map(({ title, verdict, detail, events }) => [
      title,
      mark(verdict),
      [spans(detail), events.length > 0 && small(lines(events))],
    ]),
  );
}

function failureOf({ title, verdict, failure }: Dimension): Content {
  if (!failure) return undefined;
  const { result, command, detail } = failure.control;
  return html`<h3>${title} ${mark(verdict)}</h3>${facts({
    "First symptom": html`<pre>${failure.first_symptom}</pre>`,
    "Exposed by": failure.action,
    "Effect on release": failure.effect_on_release,
    Control: command ? [code(command), ` ${result}`, html`<pre>${detail}</pre>`] : `Not replayed. ${detail}`,
    Cause: html`<strong>${failure.cause}</strong>. ${failure.why}`,
  })}`;
}

function lastWords({ ready, summary, obstacles }: Scorecard["model_says"][number]): Content {
  const causes = obstacles.map(({ what, cause, basis }) => [`${what} Cause: ${cause} `, badge("warn", basis)]);
  return note("plain", [html`<strong>${ready ? "Ready" : "Not ready"}.</strong> `, summary], ...causes);
}

function runRecord({ environment, target, isolation, ...run }: Scorecard["run"]): Content {
  return [
    facts({
      Evaluation: `${run.evaluation_id}, ${run.created_at}`,
      Model: run.model,
      Target: [`${target.origin}, ${plural(target.files, "file")}`, small(target.sha256)],
      Withheld: someOf(target.withheld, 20),
      Isolation: `${isolation.sandbox}; network: ${isolation.network}`,
      Tools: run.tools.join(", "),
      System: [environment.os, environment.runtimes.map(small)],
      Git: environment.git ?? "none",
      Browser: environment.browser ?? "none",
      WebDriver: environment.webdriver ?? "none",
    }),
    table(
      ["Inherited instruction", "Effect"],
      run.inherited_instructions.map(({ source, effect }) => [source, effect]),
    ),
  ];
}
