import { textOfDeclarations } from "../../artifacts/declarations.js";
import type { PublicNames } from "../../artifacts/ledgers.js";
import { type Content, html } from "../../support/html.js";
import { badge, code, small, table } from "../../support/page.js";
import { REFS } from "../../task/layout.js";
import type { Dossier } from "../dossier.js";
import { codeChecksOf, matchesOf, type ShownMatch } from "../matches.js";
import { usedExports } from "../used-exports.js";
import { leakReach } from "./leak-reach.js";

const EARNED: Record<PublicNames["names"][number]["basis"], string> = {
  exported: "the original exports it",
  documented: "its user documentation names it",
  "in-reference": "an approved reference names it",
  "approved-by-user": "a person approved it",
  observed: "the original gives it when run",
};

const KINDS: Record<string, string> = {
  exact: "the same code",
  renamed: "the same code with other names",
  words: "the same words",
  "private-name": "a private name of the original",
  "source-path": "a path of the original",
  table: "the values of a table",
  unreadable: "a file that could not be read",
};

export function publicNames({ run }: Dossier): Content {
  const earned = run.read(REFS.publicNames).names.filter(({ exports }) => !exports);
  const granted = run.goal.public_names.filter((name) => !earned.some((entry) => entry.name === name));
  const listed = new Set([...granted, ...earned.map(({ name }) => name)]);
  const exported = usedExports(run).filter((name) => !listed.has(name));
  const rows = [
    ...granted.map((name) => [code(name), "the goal names it", ""]),
    ...earned.map(({ name, kind, spec_id, basis, compatibility_reason }) => [
      [code(name), small(`${kind}, in ${spec_id}`)],
      EARNED[basis],
      compatibility_reason,
    ]),
    ...exported.map((name) => [code(name), EARNED.exported, ""]),
  ];
  return html`<p>A replacement must answer to the names that its users know. What the original exports is exempt from the check. These are the exempt names that were used.</p>
${table(["Name", "Counts as public because", "Why it is kept (model-written)"], rows)}${declarationsIn(run)}`;
}

function declarationsIn(run: Dossier["run"]): Content {
  const declarations = run.find(REFS.context)?.declarations;
  if (!declarations) return "";
  return html`<h3>Declarations that crossed</h3>
<p>The goal asks for the same ABI. These were taken from the original's public headers by a program, without comments and without the bodies of macros and functions, but with the values of constants. The builders were given them, and they are exempt from the check.</p>
<pre>${textOfDeclarations(declarations)}</pre>`;
}

export function matches(dossier: Dossier): Content {
  const checks = codeChecksOf(dossier);
  const found = matchesOf(dossier);
  const literals = checks.flatMap(({ place, check }) =>
    check.unexplained_literals.map(({ path, line, literal, source_path }) => [
      code(literal),
      [code(`${path}:${line}`), small(place)],
      code(source_path),
    ]),
  );
  if (checks.length + found.length === 0) return html`<p class="soft">No code has been compared with the original.</p>`;
  const isEmpty = checks.every(({ check: { reach } }) => reach && (reach.code.read === 0 || reach.source.read === 0));
  const none = isEmpty ? "The check had no text to compare." : "The check found none, long or short.";
  return html`${found.length > 0 ? found.map(sideBySide) : html`<p>${none}</p>`}
${leakReach(checks)}
<h3>Unusual values that both have, and no spec explains</h3>
<p>A model may recall such a value from its training. It may also be the only natural choice.</p>
${table(["Value", "In the new code", "In the original"], literals)}`;
}

function sideBySide({ path, line, source, level, kind, place, disposition, ours, theirs }: ShownMatch): Content {
  const side = (title: string, where: string, text: string | undefined) =>
    html`<div>${small([title, " ", code(where)])}<pre>${text ?? "[This text has changed or gone, or is withheld.]"}</pre></div>`;
  return html`<h3>${badge(level === "block" ? "bad" : "warn", level === "block" ? "stopped the work" : "for review")} In ${place}: ${KINDS[kind] ?? kind}</h3>
<div class="pair">${side("New code", `${path}:${line}`, ours)}${source && side("Original", `${source.path}:${source.line}`, theirs)}</div>
<p>${disposition}</p>`;
}
