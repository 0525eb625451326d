export type Ecosystem = "npm" | "pip" | "cargo" | "go" | "maven";

const LANGUAGES: [RegExp, Ecosystem][] = [
  [/^(javascript|typescript|ecmascript|js|ts|es|node|nodejs)$/, "npm"],
  [/^(c?python|py)$/, "pip"],
  [/^(rust|rs)$/, "cargo"],
  [/^(go|golang)$/, "go"],
  [/^(java|kotlin|jvm|jdk|openjdk)$/, "maven"],
];

const REGISTRY_NAMES: Record<Ecosystem, RegExp> = {
  npm: /^(@[\w.-]+\/)?\w[\w.-]*$/,
  pip: /^\w[\w.-]*$/,
  cargo: /^\w[\w-]*$/,
  go: /^\w[\w-]*(\.[\w-]+)+(\/\w[\w.-]*)*$/,
  maven: /^\w[\w.-]*:\w[\w.-]*$/,
};

export const ARCHIVE = /\.(tgz|tar(\.\w+)?|tbz|txz|zip|whl|crate|jar|git)$/i;

export function ecosystemOf(stack: { language: string; runtime?: string | null }): Ecosystem | undefined {
  const words = `${stack.language} ${stack.runtime ?? ""}`.toLowerCase().match(/[a-z#+]+/g) ?? [];
  return words.flatMap((word) => LANGUAGES.filter(([names]) => names.test(word)))[0]?.[1];
}

/** Two names are one package when this is the same for both. */
export function canonicalName(ecosystem: Ecosystem | undefined, name: string): string {
  const lower = name.trim().toLowerCase();
  if (ecosystem === "pip") return lower.replace(/[-_.]+/g, "-");
  return ecosystem === "cargo" ? lower.replaceAll("_", "-") : lower;
}

/** Whether a person's list names this package. A Maven artifact may be listed without its group. */
export function isListed(ecosystem: Ecosystem | undefined, list: string[], name: string): boolean {
  const spellings = [name, ...(ecosystem === "maven" ? name.split(":").slice(1) : [])];
  return list.some((entry) =>
    spellings.some((one) => canonicalName(ecosystem, entry) === canonicalName(ecosystem, one)),
  );
}

/** False for what a package manager would read as a path, a URL, an alias or a repository. */
export function isRegistryPackage(ecosystem: Ecosystem, { name, version = "0" }: Wanted): boolean {
  return REGISTRY_NAMES[ecosystem].test(name) && /^v?\d/.test(version) && !ARCHIVE.test(name) && !ARCHIVE.test(version);
}

export interface Wanted {
  name: string;
  /** Left out: the newest. */
  version?: string | undefined;
}

export function describePackage({ name, version }: Wanted): string {
  return version ? `${name}@${version}` : name;
}
