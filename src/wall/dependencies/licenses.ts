import parse from "spdx-expression-parse";

export interface LicenseLists {
  /** Empty allows any licence that the blocklist does not name. */
  dependency_license_allowlist: string[];
  dependency_license_blocklist: string[];
}

/** One licence: `GPL-2.0-or-later` is the family gpl, from version 2 on. */
interface Term {
  family: string;
  version: number | undefined;
  orLater: boolean;
  exception: string | undefined;
}

/** Whether the lists allow some way of meeting an SPDX expression. Where there is a list, an unknown licence fails. */
export function isLicenseAllowed(expression: string, lists: LicenseLists): boolean {
  const { dependency_license_allowlist: allowlist, dependency_license_blocklist: blocklist } = lists;
  if (allowlist.length + blocklist.length === 0) return true;
  const tree = parseLicense(expression);
  if (!tree) return allowlist.some((entry) => isSameLicense(entry, expression));
  const [allowed, blocked] = [allowlist.flatMap(termsOf), blocklist.flatMap(termsOf)];

  const passes = (term: Term) =>
    !blocked.some((entry) => covers(entry, term)) &&
    (allowed.length === 0 || allowed.some((entry) => covers(entry, term)));
  const choices = (term: Term) => [
    term,
    ...allowed.map((entry) => ({ ...entry, exception: term.exception })).filter((later) => covers(term, later)),
  ];
  const meets = (node: parse.Info): boolean => {
    if ("license" in node) return choices(termOf(node)).some(passes);
    return node.conjunction === "or" ? meets(node.left) || meets(node.right) : meets(node.left) && meets(node.right);
  };
  return meets(tree);
}

/** Ignores case, the order of operands, and old spellings such as `GPL-2.0+`. */
export function isSameLicense(one: string, other: string): boolean {
  const keyOf = (node: parse.Info): string =>
    "license" in node
      ? JSON.stringify(termOf(node))
      : `(${[keyOf(node.left), keyOf(node.right)].sort().join(node.conjunction)})`;
  const [a, b] = [parseLicense(one), parseLicense(other)];
  return a && b ? keyOf(a) === keyOf(b) : one.trim().toLowerCase() === other.trim().toLowerCase();
}

/** The first of these to match a text names its licence. */
const WORDINGS: [RegExp, string][] = [
  [/^.{0,200}GNU AFFERO GENERAL PUBLIC LICENSE Version 3/i, "AGPL-3.0-only"],
  [/^.{0,200}GNU LESSER GENERAL PUBLIC LICENSE Version 3/i, "LGPL-3.0-only"],
  [/^.{0,200}GNU LESSER GENERAL PUBLIC LICENSE Version 2\.1/i, "LGPL-2.1-only"],
  [/^.{0,200}GNU GENERAL PUBLIC LICENSE Version 3/i, "GPL-3.0-only"],
  [/^.{0,200}GNU GENERAL PUBLIC LICENSE Version 2/i, "GPL-2.0-only"],
  [/^.{0,200}Mozilla Public License,? (Version |v\. )?2\.0/i, "MPL-2.0"],
  [/^.{0,200}Apache( Software)?( License)?,? (Version )?2\.0/i, "Apache-2.0"],
  [/^(The )?MIT License$|Permission is hereby granted, free of charge, to any person/i, "MIT"],
  [/Permission to use, copy, modify, and(\/or)? distribute this software for any purpose/i, "ISC"],
  [/Redistribution and use in source and binary forms.*All advertising materials/i, "BSD-4-Clause"],
  [/Redistribution and use in source and binary forms.*endorse or promote/i, "BSD-3-Clause"],
  [/Redistribution and use in source and binary forms/i, "BSD-2-Clause"],
];

/** The SPDX expression for a licence's id, usual name or text. */
export function recognizeLicense(text: string): string | undefined {
  const flat = text.replace(/\s+/g, " ").trim();
  return parseLicense(flat) ? flat : WORDINGS.find(([wording]) => wording.test(flat))?.[1];
}

function parseLicense(expression: string): parse.Info | undefined {
  try {
    // Old crates write a choice as MIT/Apache-2.0.
    return parse(expression.replace(/\s*\/\s*/g, " OR "));
  } catch {
    return undefined;
  }
}

/** A list's entry may be an expression, or a family such as GPL. */
function termsOf(entry: string): Term[] {
  const leaves = (node: parse.Info): Term[] =>
    "license" in node ? [termOf(node)] : [...leaves(node.left), ...leaves(node.right)];
  return leaves(parseLicense(entry) ?? { license: entry.trim() });
}

function termOf({ license, plus, exception }: parse.LicenseInfo): Term {
  const id = license.toLowerCase();
  const [, family = id, version, suffix] = /^(.+?)-?v?([1-9]\d*(?:\.\d+)?)(-only|-or-later|\+)?$/.exec(id) ?? [];
  const orLater = plus === true || (suffix !== undefined && suffix !== "-only");
  return { family, version: version ? Number(version) : undefined, orLater, exception };
}

function covers(entry: Term, term: Term): boolean {
  if (entry.exception && entry.exception !== term.exception) return false;
  if (entry.version === undefined)
    return entry.family === term.family || (entry.family === "bsd" && /^0?bsd/.test(term.family));
  if (entry.family !== term.family || term.version === undefined) return false;
  return entry.orLater ? term.version >= entry.version : term.version === entry.version;
}
