import { parse } from "smol-toml";
import { z } from "zod";
import type { SurfaceEntry } from "../../artifacts/surface.js";

const Scripts = z.record(z.string(), z.string()).optional().catch(undefined);
const Project = z.object({
  project: z.object({ scripts: Scripts, "gui-scripts": Scripts }).optional(),
  tool: z.object({ poetry: z.object({ scripts: Scripts }).optional() }).optional(),
});
/** The lines after `console_scripts`, in an INI file or in Python, up to the next group. */
const GROUP = /(?:console|gui)_scripts["'\]\s:=[(]*((?:[\s"',]*[\w.-]+\s*=\s*[\w.]+\s*:\s*[\w.]+(?: *\[[\w, ]+\])?)+)/g;
const SCRIPT = /([\w.-]+)\s*=\s*([\w.]+\s*:\s*[\w.]+)/g;

interface Loaded {
  name: string;
  entries: SurfaceEntry[];
  incidental: SurfaceEntry[];
  /** Each module of the package that was seen, private ones too. */
  modules: string[];
  /** Texts by file name. */
  manifests: Record<string, string>;
}

/** The commands that a Python package declares, but for those whose function is known not to be there. */
export function consoleScripts({ name, entries, incidental, modules, manifests }: Loaded): SurfaceEntry[] {
  const find = (path: string, name: string) =>
    [...entries, ...incidental].find((entry) => entry.path === path && entry.name === name);
  return Object.entries(declaredScripts(manifests)).flatMap(([path, target]): SurfaceEntry[] => {
    const [module = "", function_ = ""] = target.split(/[:[]/).map((part) => part.trim());
    const [holder = ""] = function_.split(".");
    const parent = module.split(".").slice(0, -1).join(".");
    const lacksModule = !modules.includes(module) && (parent === name || find(parent, ""));
    const lacksFunction = find(module, "") && !holder.startsWith("_") && !find(module, holder);
    if (lacksModule || lacksFunction) return [];
    const file = (find(module, holder) ?? find(`python -m ${parent}`, "") ?? find(name, ""))?.file;
    return [{ path, name: "", kind: "command", ...(file && { file }) }];
  });
}

/** Each command's `module:function`. A `setup.py` is read, and not run. */
export function declaredScripts({ "pyproject.toml": toml = "", ...others }: Record<string, string>) {
  const groups = Object.values(others).flatMap((text) => [...text.matchAll(GROUP)]);
  const lines = groups.flatMap(([, group = ""]) => [...group.matchAll(SCRIPT)]);
  const { project, tool } = projectOf(toml);
  const listed: Record<string, string> = Object.fromEntries(lines.map(([, name, target]) => [name, target]));
  return { ...listed, ...tool?.poetry?.scripts, ...project?.["gui-scripts"], ...project?.scripts };
}

function projectOf(toml: string): z.infer<typeof Project> {
  try {
    return Project.parse(parse(toml));
  } catch {
    return {};
  }
}
