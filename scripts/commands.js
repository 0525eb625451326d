// Writes docs/commands.md from the commands' own help. With --check it writes nothing, and exits 1 if the page is stale.
import { readFileSync, writeFileSync } from "node:fs";

const PAGE = new URL("../docs/commands.md", import.meta.url);
const SHARED = ["task", "base", "json"];
const { commands } = JSON.parse(readFileSync(new URL("../oclif.manifest.json", import.meta.url), "utf8"));
const sorted = Object.values(commands).sort((a, b) => (a.id < b.id ? -1 : 1));

const text = `# Commands

Made by \`npm run docs\` from each command's \`--help\`. \`cleanroom autocomplete\` shows how to turn on completion in bash or zsh.

- \`--json\` prints one JSON value on stdout. An error is \`{"error": {"code", "message", "remedy"}}\`.
- \`--task ID|DIR\` names the task. The default is the latest.
- \`--base DIR\` holds the tasks. The default is \`$CLEAN_ROOM_BASE\`, else \`~/Documents/CleanRoom\`.
- Exit codes: 0 done; 1 failed; 2 bad input; 3 stopped, and can go on; 4 the wall or a check said no; 130 interrupted.

${sorted.map(({ id }) => `[\`${nameOf(id)}\`](#${id.replace(":", "-")})`).join(" · ")}

${sorted.map(sectionOf).join("\n\n")}
`;

if (!process.argv.includes("--check")) writeFileSync(PAGE, text);
else if (readFileSync(PAGE, "utf8") !== text) {
  console.error("docs/commands.md is stale. Run `npm run docs`.");
  process.exit(1);
}

function sectionOf({ id, summary, description, args, flags, examples }) {
  const own = Object.values(flags).filter(
    (flag) => !SHARED.includes(flag.name) || flag.summary?.startsWith("In place"),
  );
  const shared = SHARED.filter((name) => flags[name] && !own.includes(flags[name]));
  const items = [
    ...Object.values(args).map(({ name, description }) => `- \`${name.toUpperCase()}\`: ${prose(description)}`),
    ...own.map(flagLine),
    ...(shared.length > 0 ? [`- ${shared.map((name) => `\`--${name}\``).join(", ")}`] : []),
  ];
  return [
    `## ${nameOf(id)}`,
    prose([summary, description].filter(Boolean).join(" ")),
    `\`\`\`sh\n${examples.join("\n")}\n\`\`\``,
    items.join("\n"),
  ].join("\n\n");
}

function flagLine({ name, type, helpValue, options, summary, required, multiple, default: usual }) {
  const value = type === "option" ? ` ${options?.join("|") ?? helpValue ?? "VALUE"}` : "";
  const notes = [
    required && "required",
    multiple && "repeatable",
    usual !== undefined && usual !== false && `default \`${usual}\``,
  ].filter(Boolean);
  return `- \`--${name}${value}\`${notes.length > 0 ? ` (${notes.join(", ")})` : ""}: ${prose(summary)}`;
}

function nameOf(id) {
  return id.replace(":", " ");
}

/** Markdown would take `<kind>` for a tag. */
function prose(words) {
  return words.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found));
}
