import { existsSync } from "node:fs";
import type { Dependency } from "../artifacts/plan.js";
import type { Environment } from "../artifacts/progress.js";
import { denylistOf } from "../checks/dependencies/policy.js";
import { sectionsOf } from "../engine/question.js";
import { giveFeedback, windBack } from "../engine/rounds.js";
import type { Run } from "../engine/snapshot.js";
import { holdForPerson, planOf, raiseTicket, workOf } from "../engine/units.js";
import { shellLine, someOf } from "../support/text.js";
import { REFS } from "../task/layout.js";
import { environmentFolder } from "../wall/dependencies/environment.js";
import { type Installation, install, planInstallation } from "../wall/dependencies/install.js";
import type { Arrival } from "../wall/dependencies/installers/installer.js";
import { isLicenseAllowed } from "../wall/dependencies/licenses.js";
import { describePackage, ecosystemOf, isListed, type Wanted } from "../wall/dependencies/names.js";
import type { Pause } from "./pause.js";

/** Packages that a host's toolchain may have already, under the same name. */
const TEST_RUNNERS = ["pytest", "mypy", "rspec", "rake", "phpunit", "bats"];

/** Holds the run for a person if the plan needs a package that is not there. */
export async function lacksDependencies(run: Run): Promise<boolean> {
  const { missing, installation } = await needsOf(run);
  if (missing.length === 0) return false;
  const needed = `The plan needs ${someOf(missing.map(describePackage))}.`;
  const how = installation
    ? ["If you approve, cleanroom runs:", ...installation.commands.map((command) => `  ${shellLine(command)}`)]
    : ["cleanroom installs only with npm, pip, cargo and go. Install this system-wide yourself, then approve."];
  holdForPerson(run, "dependency-needed", `${needed} ${how.join("\n")}`, "dependencies");
  return true;
}

export const installing: Pause = {
  async describe(run) {
    const { missing, installation } = await needsOf(run);
    return {
      title: "The plan needs packages that are not installed",
      sections: sectionsOf({
        "The architect says": missing.map((one) => `${describePackage(one)} (${one.license}): ${one.reason}`),
        Command: installation?.commands.map(shellLine) ?? [],
      }),
      files: [run.task.store.pathOf(workOf(run).covered.plan_ref ?? "")],
      onApprove: installation
        ? `They are installed in ${environmentFolder(run.task.dir)}, if all that arrives passes the goal's policies.`
        : "Work goes on with what you installed. cleanroom does not check it.",
      onReject: "The unit is planned again. Your reason passes the gate and the sanitizer on its way.",
      subject: null,
    };
  },

  async approve(run, { reason }) {
    const { requested, installation } = await needsOf(run);
    const objections = (packages: Arrival[], native: string[]) => objectionsTo(run, packages, reason ? [] : native);
    const packages = installation ? await install(installation, run.task.dir, objections, run.options.signal) : [];
    run.put(REFS.environment, { requested, packages });
    if (installation) run.emit({ type: "dependencies.installed", packages: packages.map(describePackage) });
  },

  reject(run, { reason }) {
    const leaks = run.wall.gate.problems({ reason }, "source-reading").length > 0;
    const ticket = {
      kind: "plan-gap",
      summary: "A person declined to install the packages that the plan added.",
      requested_clean_change: leaks ? "Plan the work without them." : reason,
    } as const;
    raiseTicket(run, workOf(run).unit.unit_id, ticket, "person");
    if (leaks) giveFeedback(run, "analyse", `${ticket.summary} They say: ${reason}`);
    windBack(run, leaks ? "analyse" : "plan");
  },
};

interface Needs {
  missing: Dependency[];
  /** Earlier requests too: the environment is built anew each time, so that its versions fit together. */
  requested: Wanted[];
  installation: Installation | undefined;
}

async function needsOf(run: Run): Promise<Needs> {
  const { target_stack, execution_policy } = run.goal;
  const same = (one: Wanted, other: Wanted) => isListed(ecosystemOf(target_stack), [one.name], other.name);
  const { requested: earlier, packages } = environmentOf(run);
  const { programs } = await run.commands.toolchain();
  const isThere = (wanted: Wanted) => {
    const known = [...earlier, ...packages].filter((one) => same(one, wanted));
    if (known.length > 0) return known.some(({ version }) => !wanted.version || version === wanted.version);
    const runner = wanted.name.toLowerCase();
    return TEST_RUNNERS.includes(runner) && programs.includes(runner);
  };
  const { dependencies } = planOf(run, workOf(run).covered);
  const missing = dependencies.filter((wanted) => !isThere(wanted));
  const kept = [...earlier, ...dependencies.filter((wanted) => packages.some((one) => same(one, wanted)))]
    .filter((old, at, all) => all.findIndex((one) => same(one, old)) === at && !missing.some((one) => same(one, old)))
    .map((old) => ({ ...old, version: old.version ?? packages.find((one) => same(one, old))?.version }));
  const requested = [...kept, ...missing].map(({ name, version }) => ({ name, version }));
  const offline = execution_policy?.dependency_install_policy === "offline";
  return { missing, requested, installation: planInstallation(target_stack, requested, offline) };
}

/** Packages whose folder is gone count as never installed. */
function environmentOf(run: Run): Environment {
  const stored = run.find(REFS.environment);
  const intact = stored && (stored.packages.length === 0 || existsSync(environmentFolder(run.task.dir)));
  return intact ? stored : { requested: [], packages: [] };
}

/** For the person alone: these name what is blocked. */
function objectionsTo(run: Run, packages: Arrival[], nativeFiles: string[]): string[] {
  const { target_stack, license_policy, dependency_policy } = run.goal;
  const denylist = denylistOf(run);
  const objections = packages.flatMap((one) => {
    const name = describePackage(one);
    if (denylist.deniesPackage(ecosystemOf(target_stack), one.name)) return `${name} is blocked for this task.`;
    return isLicenseAllowed(one.license, license_policy)
      ? []
      : `${name} has a licence that the goal does not allow: ${one.license}.`;
  });
  if (nativeFiles.length === 0 || !dependency_policy.require_user_approval_for_native_deps) return objections;
  return [...objections, `It holds native code (${someOf(nativeFiles, 3)}). To allow that, approve with --reason.`];
}
