import { chmodSync, copyFileSync, cpSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../support/errors.js";
import { packagePath } from "../../support/paths.js";
import { makeWritable, removeTree } from "../../support/remove-tree.js";
import { shellLine } from "../../support/text.js";
import type { Subject } from "../subject.js";
import { type Cut, withCuts } from "./bindings.js";
import type { Contents } from "./contents.js";
import type { Exam } from "./exam.js";
import { lendNodePackages, lendPythonPackages } from "./lend.js";
import { commandsOf, manifestIn } from "./manifest.js";
import type { Runner } from "./runners.js";
import { pythonImportsOf, waysIn } from "./ways-in.js";

/** In `scratch`. Its name is fixed, so that no message differs from run to run by it. */
export const ROOM = ".cleanroom-exam";

/** One run of an exam on one side. */
export interface Sitting {
  exam: Exam;
  contents: Contents;
  runner: Runner;
  subject: Subject;
  /** Only for the original: its root, as a path from `scratch`. The tests then reach its private files too. */
  originalRoot?: string;
  cuts?: Cut[];
  /** Files of tests that are laid out, but not handed to the runner. */
  spared?: string[];
}

/** Keep a runner from finding the settings of the code under test, which lies above the room. */
const STOPS = { "package.json": "{}", "pytest.ini": "[pytest]\n", ".mocharc.json": "{}", events: "" };

/** Lays out the exam in the subject's scratch folder, and lends `work` the shell code that enters it. Nothing of it stays. */
export async function inRoom<T>(sitting: Sitting, work: (enter: string) => Promise<T>): Promise<T> {
  const { scratch } = sitting.subject;
  const home = join(scratch, ROOM);
  const clear = () => {
    makeWritable(scratch);
    removeTree(home);
  };
  clear();
  try {
    cpSync(packagePath("adapters", "exam"), join(home, "exam"), { recursive: true });
    for (const [file, text] of Object.entries(STOPS)) write(join(home, file), text);
    for (const [file, host] of sitting.contents.carried) {
      const target = join(home, "tree", file);
      mkdirSync(dirname(target), { recursive: true });
      copyFileSync(host, target);
      chmodSync(target, statSync(host).mode | 0o600);
    }
    for (const [file, text] of withCuts(sitting.contents, sitting.cuts ?? [])) write(join(home, "tree", file), text);
    const enter = `room="$PWD/${ROOM}"; exam="$room/exam"; cd "$room/tree" || exit`;
    const furnish = sitting.exam.language === "node" ? furnishForNode : furnishForPython;
    return await work([enter, await furnish(sitting, home, enter), sitting.runner.setUp].join("\n"));
  } finally {
    clear();
  }
}

async function furnishForPython({ exam, contents, runner, subject }: Sitting, home: string, enter: string) {
  const imports = pythonImportsOf(exam, contents);
  const paths = [...(subject.library?.paths ?? []), `${ROOM}/lent`];
  write(join(home, "settings.json"), JSON.stringify({ ...imports, paths }));
  // These make a runner give the tests their full import names. The package itself comes from the side under test.
  for (const folder of Object.values(imports.grafts)) write(join(home, "tree", folder, "__init__.py"), "");
  lendPythonPackages(exam, join(home, "lent"));

  const folders = new Set(contents.named.filter((file) => file.endsWith(".py")).map(dirname));
  const isLoose = (folder: string) =>
    !contents.code.has(`${folder}/__init__.py`) && !Object.values(imports.grafts).includes(folder);
  const loose = runner.name === "unittest" ? [...folders].filter(isLoose) : [];
  // Under `CI`, a suite takes the settings of its own project's servers, which may need more than the exam has.
  const setUp = `unset CI; export PYTHONHASHSEED=0 PYTHONPATH="$exam"${loose.map((folder) => `:"$PWD"/${shellLine([folder])}`).join("")}`;
  if (runner.needs) {
    const probe = `import importlib.util as u; exit(0 if u.find_spec("${runner.needs}") else 3)`;
    const { exitCode } = await subject.execute(["sh", "-c", `${enter}\n${setUp}\npython3 -c '${probe}'`]);
    if (exitCode === 3)
      throw notInstalled(runner, `\`python3 -m pip install ${runner.needs}\`, or in a .venv in the source folder`);
  }
  return setUp;
}

async function furnishForNode({ exam, contents, runner, subject, originalRoot }: Sitting, home: string, enter: string) {
  const lent = lendNodePackages(exam, contents, runner.needs, home);
  if (runner.needs && !lent.includes(runner.needs)) {
    const version = contents.manifest.devDependencies?.[runner.needs];
    const wanted = version ? `${runner.needs}@${version}` : runner.needs;
    const install = shellLine(["npm", "install", "--no-save", "--ignore-scripts", "--prefix", exam.root, wanted]);
    throw notInstalled(runner, `\`${install}\``);
  }
  for (const name of lent) {
    for (const [command, file] of commandsOf(manifestIn(join(home, "node_modules", name)))) {
      const last = runner.inLine.test(command) ? (runner.lastArguments ?? "") : "";
      const start = `exec node "$exam"/${shellLine([join("../node_modules", name, file)])} "$@" ${last}`;
      write(join(home, "node_modules/.bin", command), `#!/bin/sh\nexam="$CLEANROOM_ADAPTERS"\n${start}\n`, 0o755);
    }
  }
  // With `exports`, the package's name would lead back into the tree.
  const { exports: _, ...manifest } = contents.manifest;
  write(join(home, "tree/package.json"), JSON.stringify(manifest));
  symlinkSync("../node_modules", join(home, "tree/node_modules"));
  const settings = {
    name: exam.packages[0]?.name,
    module: subject.library?.module,
    original_root: originalRoot,
    files: [...waysIn(exam, contents)].map(([file, way]) => ({ file, ...way })),
  };
  write(join(home, "settings.json"), JSON.stringify(settings));
  await subject.execute(["sh", "-c", `${enter}\nexec node "$exam/link.mjs"`]);
  return 'export CLEANROOM_ADAPTERS="$exam" PATH="$room/node_modules/.bin:$PATH"';
}

function notInstalled({ name }: Runner, how: string): UserError {
  return new UserError("EXAM_RUNNER_MISSING", `The exam needs ${name}, which is not installed.`, {
    remedy: `Install it with ${how}.`,
  });
}

function write(path: string, text: string, mode?: number): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode });
}
