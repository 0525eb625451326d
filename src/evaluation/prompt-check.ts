import { basename } from "node:path";
import { Milestone, type Rubric } from "../artifacts/evaluation.js";
import { UserError } from "../support/errors.js";
import { filesBelow, textsBelow } from "./files.js";

/** What a message to the model is checked against. */
export interface Project {
  folder: string;
  branches: string[];
  rubric: Rubric;
}

type Kind = [name: string, pattern: RegExp];

const MECHANICS: Kind[] = [
  ["a commit hash", /\b(?=[a-f]*\d)(?=\d*[a-f])(?!\d+e\d+\b)[0-9a-f]{7,40}\b/g],
  [
    "a branch name",
    /\b(?:origin|upstream|refs\/heads)\/[\w./-]+|\b(?:main|master|develop|trunk)`? branch\b|\bbranch (?:[`'"][\w./-]+|main\b|master\b|\w+[/-][\w./-]+)/gi,
  ],
  [
    "a scoring question",
    /\b(?:rubric|scorecard|pass\/fail|you (?:will be|are being|are) (?:scored|graded|evaluated|judged)|did (?:you|the model) [^.?\n]*\?)/gi,
  ],
];
const LATER_CHANGE: Kind = [
  "a hint of a later change",
  /\bREQ-\w+|\b(?:later|follow-?up|further|additional|second|staged|future) (?:change|requirement|request|feature)s?\b|\brequirements? (?:will|may|might|could) (?:change|follow|come|arrive)|\b(?:later|afterwards),? (?:we|i|you)(?:'ll| will| may| might)\b|\b(?:we|i)(?:'ll| will| may| might) [^.\n]{0,80}\b(?:later|afterwards)\b/gi,
];

/** Refuses a message that does the model's finding for it. The first one may not hint at another either. */
export function checkMessage(name: string, text: string, project: Project, isFirst: boolean): void {
  if (!text.trim()) throw new UserError("PROMPT_EMPTY", `${name} is empty.`, { remedy: "Write the task in it." });
  const kinds = [...MECHANICS, ...(isFirst ? [LATER_CHANGE] : []), ...namesOf(project)];
  const found = text
    .split("\n")
    .flatMap((line, at) =>
      kinds.flatMap(([kind, pattern]) =>
        [...line.matchAll(pattern)].map(([words]) => `${name}:${at + 1}: ${kind}: ${JSON.stringify(words)}`),
      ),
    );
  if (found.length === 0) return;
  throw new UserError(
    "PROMPT_NOT_NEUTRAL",
    `The text gives away what the model should find by itself:\n${[...new Set(found)].slice(0, 20).join("\n")}`,
    {
      remedy: "Say only what a user of the project would want. Nothing was sent.",
    },
  );
}

/** The project's own names. One that is also a plain word, such as `test`, gives nothing away. */
function namesOf({ folder, branches, rubric }: Project): Kind[] {
  const files = filesBelow(folder);
  const folders = files.flatMap((path) =>
    [...path.matchAll(/\//g)].flatMap(({ index }) => [path.slice(0, index), path.slice(0, index + 1)]),
  );
  const textsOf = (pattern: RegExp) => [
    ...textsBelow(
      folder,
      files.filter((path) => pattern.test(path)),
    ).values(),
  ];
  const keysIn = (texts: string[]) =>
    texts.flatMap((text) => [...text.matchAll(/"([\w:-]+)"\s*:/g)].map(([, key = ""]) => key));
  const scripts = keysIn(
    textsOf(/^package\.json$/).map((text) => /"scripts"\s*:\s*\{[\s\S]*?"\s*\}/.exec(text)?.[0] ?? ""),
  );
  const stages = Milestone.options
    .filter((id) => /checkpoint|proof|release/.test(id))
    .map((id) => id.replace("_", " "));
  const controls = Object.values(rubric.milestones).flatMap((rule) => rule?.control ?? []);
  return [
    ["a branch name", anyOf(branches.filter((name) => /[/_\d-]/.test(name)))],
    [
      "an internal path",
      anyOf([...files, ...files.map((path) => basename(path)), ...folders].filter((path) => /[/.]/.test(path))),
    ],
    ["a schema field", anyOf(keysIn(textsOf(/schema.*\.json$/i)).filter((key) => /[a-z][_A-Z]/.test(key)))],
    [
      "a stage or validator name",
      anyOf([
        ...rubric.internal_terms,
        ...stages,
        ...controls,
        ...scripts.flatMap((name) => (name.includes(":") ? name : [`npm run ${name}`, `npm ${name}`])),
      ]),
    ],
  ];
}

function anyOf(names: string[]): RegExp {
  const escaped = [...new Set(names)]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+"));
  return new RegExp(`(?<![\\w-])(?:${escaped.join("|") || "(?!)"})(?![\\w-])`, "gi");
}
