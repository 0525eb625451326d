import { existsSync } from "node:fs";
import type { Dependency } from "../artifacts/plan.js";
import type { Environment } from "../artifacts/progress.js";
import { denylistOf } from "../checks/dependencies/policy.js";
import { sectionsOf } from "../engine/question.js";
import { giveFeedback, sendBack } from "../engine/rounds.js";
import { gateOf } from "../engine/sight.js";
import type { Snapshot, Work } from "../engine/snapshot.js";
import { raiseTicket } from "../engine/tickets.js";
import { planOf } from "../engine/units.js";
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

/** What to tell a person, if the plan needs a package that is not there. */
export async function missingDependencies(work: Work): Promise<string | undefined> {
  const { missing, installation } = await packagesNeeded(work);
  if (missing.length === 0) return undefined;
  const how = installation
    ? ["If you approve, cleanroom runs:", ...installation.commands.map((command) => `  ${shellLine(command)}`)]
    : ["cleanroom installs only with npm, pip, cargo and go. Install this system-wide yourself, then approve."];
  return `The plan needs ${someOf(missing.map(describePackage))}. ${how.join("\n")}`;
}

export const installing: Pause<Work> = {
  async describe(work) {
    const { missing, installation } = await packagesNeeded(work);
    return {
      title: "The plan needs packages that are not installed",
      sections: sectionsOf({
        "The architect says": missing.map((one) => `${describePackage(one)} (${one.license}): ${one.reason}`),
        Command: installation?.commands.map(shellLine) ?? [],
      }),
      files: [work.task.store.pathOf(work.covered.plan_ref ?? "")],
      onApprove: installation
        ? `They are installed in ${environmentFolder(work.task.dir)}, if all that arrives passes the goal's policies.`
        : "Work goes on with what you installed. cleanroom does not check it.",
      onReject: "The unit is planned again. Your reason passes the gate and the sanitizer on its way.",
      subject: null,
    };
  },

  async approve(work, { reason }) {
    const { requested, installation } = await packagesNeeded(work);
    const objections = (packages: Arrival[], native: string[]) => objectionsTo(work, packages, reason ? [] : native);
    const packages = installation ? await install(installation, work.task.dir, objections, work.options.signal) : [];
    return (tx) => {
      tx.put(REFS.environment, { requested, packages });
      if (installation) tx.emit({ type: "dependencies.installed", packages: packages.map(describePackage) });
    };
  },

  reject(tx, { reason }) {
    const leaks = gateOf(tx).problems({ reason }, "source-reading").length > 0;
    const ticket = {
      kind: "plan-gap",
      summary: "A person declined to install the packages that the plan added.",
      requested_clean_change: leaks ? "Plan the work without them." : reason,
    } as const;
    raiseTicket(tx, tx.unit.unit_id, ticket, "person");
    if (leaks) giveFeedback(tx, "analyse", `${ticket.summary} They say: ${reason}`);
    sendBack(tx, leaks ? "analyse" : "plan");
  },
};

interface Needs {
  missing: Dependency[];
  /** Earlier requests too: the environment is built anew each time, so that its versions fit together. */
  requested: Wanted[];
  installation: Installation | undefined;
}

async function packagesNeeded(work: Work): Promise<Needs> {
  const { target_stack, execution_policy } = work.goal;
  const same = (one: Wanted, other: Wanted) => isListed(ecosystemOf(target_stack), [one.name], other.name);
  const { requested: earlier, packages } = environmentOf(work);
  const { programs } = await work.commands.toolchain();
  const isThere = (wanted: Wanted) => {
    const known = [...earlier, ...packages].filter((one) => same(one, wanted));
    if (known.length > 0) return known.some(({ version }) => !wanted.version || version === wanted.version);
    const runner = wanted.name.toLowerCase();
    return TEST_RUNNERS.includes(runner) && programs.includes(runner);
  };
  const { dependencies } = planOf(work, work.covered);
  const missing = dependencies.filter((wanted) => !isThere(wanted));
  const kept = [...earlier, ...dependencies.filter((wanted) => packages.some((one) => same(one, wanted)))]
    .filter((old, at, all) => all.findIndex((one) => same(one, old)) === at && !missing.some((one) => same(one, old)))
    .map((old) => ({ ...old, version: old.version ?? packages.find((one) => same(one, old))?.version }));
  const requested = [...kept, ...missing].map(({ name, version }) => ({ name, version }));
  const offline = execution_policy?.dependency_install_policy === "offline";
  return { missing, requested, installation: planInstallation(target_stack, requested, offline) };
}

/** Packages whose folder is gone count as never installed. */
function environmentOf(view: Snapshot): Environment {
  const stored = view.find(REFS.environment);
  const intact = stored && (stored.packages.length === 0 || existsSync(environmentFolder(view.task.dir)));
  return intact ? stored : { requested: [], packages: [] };
}

/** For the person alone: these name what is blocked. */
function objectionsTo(view: Snapshot, packages: Arrival[], nativeFiles: string[]): string[] {
  const { target_stack, license_policy, dependency_policy } = view.goal;
  const denylist = denylistOf(view);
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
