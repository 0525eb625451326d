import type { CodeCheck, LeakReach } from "../../artifacts/reports.js";
import { type Content, html } from "../../support/html.js";
import { code, small, table } from "../../support/page.js";
import { plural } from "../../support/text.js";

const REASONS: Record<string, string> = {
  "binary-file": "not text",
  "closed-archive": "an archive that could not be opened",
  "file-byte-limit": "too large",
  "too-large-to-guard": "past the limit on all files together",
  "ignored-directory": "git's own history",
  "symlink-inside-root": "a link to what was read where it lies",
  "symlink-outside-root": "a link to a folder elsewhere",
  "broken-link": "a link to nothing",
  "special-file": "a pipe or a device",
};

/** What the leak check read and what it could not: of the original when it last ran, and of the new code each time. */
export function leakReach(checks: { place: string; check: CodeCheck }[]): Content {
  const known = checks.flatMap(({ place, check: { reach } }) => (reach ? { place, ...reach } : []));
  const source = known.at(-1)?.source;
  const older = checks.length - known.length;
  const rows = [
    ...(source ? rowsOf("The original", source) : []),
    ...known.flatMap(({ place, code }) => rowsOf(`New code, ${place}`, code)),
  ];
  const read = known.reduce((sum, { code }) => sum + code.read, 0);
  return html`<h3>What the check could not read</h3>
${older > 0 && html`<p>${plural(older, "check")} came from a release that passed over the original's build output, dependencies and archives, and kept no list.</p>`}
${
  source &&
  html`<p>It knew ${plural(source.read, "text")} of the original, and read ${plural(read, "text")} of new code.</p>
${table(["Where", "Why", "How many", "Which"], rows, "It read every file on both sides.")}`
}`;
}

function rowsOf(where: string, { unread, listed }: LeakReach["code"]): Content[][] {
  return Object.entries(unread).map(([reason, count]) => {
    const paths = listed.filter((file) => file.reason === reason).map(({ path }) => [code(path), " "]);
    const rest = count > paths.length && small(`${count - paths.length} not named`);
    return [where, REASONS[reason] ?? `could not be read (${reason})`, count, [paths, rest]];
  });
}
