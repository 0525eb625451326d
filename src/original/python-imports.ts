import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { packageOf } from "../source/packages.js";
import { readRegularFile } from "../wall/safe-files.js";
import { entries } from "../wall/sandbox/system.js";

const MANIFESTS = ["pyproject.toml", "setup.cfg", "PKG-INFO", "setup.py"];
const IMPORTABLE = /^(?!(tests?|setup|conftest)\b)[a-z]\w*(\.py)?$/i;
/** What lies beside a package in a project, and may be importable too. */
const ASIDE =
  /^(doc(s|umentation)?|examples?|samples?|demos?|bench(es|marks?)?|scripts?|tools?|testing|test_\w+|\w+_tests?|build|ci|tasks|noxfile|fabfile|versioneer|(ez|distribute)_setup|manage|run_?tests)$/i;

export interface PythonImport {
  name: string;
  /** The folder that it is imported from. */
  folder: string;
}

/** The root's top packages and modules. The likeliest to be the product comes first. */
export function pythonImports(root: string): PythonImport[] {
  const isPackage = (path: string) => existsSync(join(path, "__init__.py"));
  const lib = join(root, "lib");
  const inside = [root, join(root, "src"), ...(isPackage(lib) ? [] : [lib])].flatMap((at) => entries(at, IMPORTABLE));
  const found = [...[root, ...inside].filter(isPackage), ...inside.filter((path) => path.endsWith(".py"))];
  const project = plain(declaredName(root) ?? "");
  const rank = ({ name }: PythonImport) => {
    if (plain(name) === project) return 0;
    if (ASIDE.test(name)) return 3;
    // `yaml` in PyYAML, `dateutil` in python-dateutil.
    return project.includes(plain(name)) ? 1 : 2;
  };
  return found
    .map((path) => ({ name: basename(path, ".py"), folder: dirname(path) }))
    .sort((a, b) => rank(a) - rank(b));
}

/** Whether it has a package folder that is more than a project's tools. */
export function holdsPythonPackage(root: string): boolean {
  return pythonImports(root).some(
    ({ name, folder }) => !ASIDE.test(name) && existsSync(join(folder, name, "__init__.py")),
  );
}

/** The name that the project is installed by, which need not be one that it is imported by. */
export function declaredName(root: string): string | undefined {
  return MANIFESTS.map((file) => packageOf(file, readRegularFile(join(root, file))?.toString() ?? "")?.name).find(
    Boolean,
  );
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[-_.]/g, "");
}
