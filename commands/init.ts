import * as Flags from "@oclif/core/flags";
import { TargetProfile } from "../src/artifacts/common.js";
import { CleanroomCommand, taskFlags } from "../src/ui/command.js";
import { dollarsFlag, preparingFlags, shareFlag, textFlag } from "../src/ui/flags.js";
import type { Outcome } from "../src/ui/output.js";
import { serviceFlags, statedService } from "../src/ui/service-flags.js";

const one = (helpValue: string, summary: string) => textFlag({ helpValue, summary });
const many = (helpValue: string, summary: string) => textFlag({ helpValue, summary, multiple: true });
const answer = (summary: string) => textFlag({ summary: `For screenshots: ${summary}` });

export default class Init extends CleanroomCommand {
  static override summary = "Create a task: what to rebuild, in which language, and on whose authority.";
  static override description =
    "In a terminal, a wizard asks for whatever the flags leave open. With --yes nothing is asked: --source, " +
    "--language, --success, --requester and --authorization are needed, and every other policy takes a fixed " +
    "default, which is printed. Flags win over --goal and --config. Nothing is sent to a model.";
  static override examples = [
    "cleanroom init",
    'cleanroom init --yes --source ./original --language python --success "Same results" --requester "Platform team" --authorization "We own this code" --max-cost 10',
    'cleanroom init --yes --goal goal.yaml --config config.yaml --requester "Platform team" --authorization "We own this code"',
  ];
  static override flags = {
    yes: Flags.boolean({ char: "y", summary: "Ask nothing, and accept the defaults." }),
    source: many("DIR", "The folders that hold the original. They are never written to."),
    include: many("PATTERN", "Source files to index although they are ignored, vendored, generated or minified."),
    exclude: many("PATTERN", "Source files that no model reads, as in a .gitignore. The leak check still knows them."),
    screenshots: Flags.boolean({
      summary: "The source folders hold screenshots that a model may look at. No code is read.",
      exclusive: ["black-box", "original-command"],
    }),
    purpose: answer("what the product is for, and who uses it."),
    "missing-screens": answer("the screens and states that they leave out."),
    journey: answer("what a user does, from the first screen to the last."),
    "must-match": answer("the looks and wording that must match the original."),
    "black-box": Flags.boolean({ summary: "The original may only be run. No role opens its files." }),
    "original-command": one(
      "CMD",
      "How to run the original. A part that starts with ./ is in the first source folder.",
    ),
    ...preparingFlags,
    ...serviceFlags,
    exam: many("PATH", "The original's own tests, to run against the new code. No role sees them."),
    "exam-command": one("CMD", "The line that runs those tests, if their runner is not found by itself."),
    corpus: one("DIR", "Real input files, which become cases. No role sees the folder."),
    "spec-only": Flags.boolean({ summary: "End with approved specs, and write no code." }),
    "parity-threshold": shareFlag({ summary: "The share of cases on which the new code must match the original." }),
    judge: one("TEXT", "When a result that rests on trained tables is right, since it cannot equal the original's."),
    "no-cases": Flags.boolean({ summary: "Write no executable cases." }),
    language: one("LANGUAGE", "The language of the new code."),
    "same-abi": Flags.boolean({
      summary: "For a C library: keep its symbols and layouts, in C or Rust. Its declarations cross the wall.",
    }),
    success: one("TEXT", "What the new code must do to count as finished."),
    requester: one("NAME", "Who asks for the rebuild."),
    authorization: one("TEXT", "What allows you to study and rebuild the original."),
    acquisition: one("TEXT", "How the original was obtained."),
    model: one(
      "MODEL",
      "anthropic:ID, openai:ID, azure:DEPLOYMENT, bedrock:ID, vertex:ID, compatible:ID, agent:claude-code, agent:codex, agent:COMMAND, external or replay:DIR.",
    ),
    "base-url": one("URL", "The server of a compatible: model."),
    goal: one("FILE", "A preflight goal in JSON or YAML. It may be partial."),
    config: one("FILE", "A config in JSON or YAML. It may be partial."),
    reference: many("DIR", "Public documents that the clean side may read."),
    data: many("DIR", "Data from which the original's trained tables are trained afresh. Builders may read it."),
    implementation: one("DIR", "Where the new code goes. The default is inside the task's folder."),
    "allow-unattended": Flags.boolean({ summary: "Allow runs that do not pause for approval." }),
    "rebuilds-after-match": Flags.integer({
      min: 0,
      max: 3,
      helpValue: "N",
      summary: "Rebuild a unit whose code matches the original, this often, before a person is asked.",
    }),
    profile: Flags.option({ options: TargetProfile.options })({
      summary: "The native folder that the specs are also shown in.",
    }),
    license: one("ID", "The licence of the new code. The default is MIT."),
    "source-license": one("TEXT", "Notes on the original's licence."),
    "test-framework": one("NAME", "The test framework. It is allowed as a dependency."),
    "public-name": many("NAME", "Names that specs and code may keep, such as the import name."),
    block: many("TERM", "Packages that the new code may never use, such as the original. Adds to the goal's."),
    "max-cost": dollarsFlag({ summary: "Stop the task when it has spent this many dollars." }),
    "task-id": one("ID", "A neutral id in place of a random one."),
    base: taskFlags.base,
  };

  protected async perform(): Promise<Outcome> {
    const { flags } = await this.parse(Init);
    const { readConfigFile, readGoalFile } = await import("../src/admin/init/files.js");
    const { showInit } = await import("../src/ui/init.js");
    const screenshotAnswers = {
      purpose: flags.purpose,
      missing_screens: flags["missing-screens"],
      journey: flags.journey,
      must_match: flags["must-match"],
    };
    const request = {
      base: flags.base,
      taskId: flags["task-id"],
      goal: flags.goal ? readGoalFile(flags.goal) : undefined,
      config: flags.config ? readConfigFile(flags.config) : undefined,
      sources: flags.source,
      include: flags.include,
      exclude: flags.exclude,
      evidence: (["screenshots", "black-box"] as const).find((kind) => flags[kind]),
      screenshotAnswers: Object.values(screenshotAnswers).some(Boolean) ? screenshotAnswers : undefined,
      originalCommand: flags["service-command"] ?? flags["original-command"],
      service: statedService(flags),
      fetchCommand: flags["fetch-command"],
      buildCommand: flags["build-command"],
      exam: flags.exam,
      examCommand: flags["exam-command"],
      corpus: flags.corpus,
      specOnly: flags["spec-only"],
      parityThreshold: flags["parity-threshold"],
      judge: flags.judge,
      cases: flags["no-cases"] ? false : undefined,
      language: flags.language,
      sameAbi: flags["same-abi"],
      success: flags.success,
      requester: flags.requester,
      authorization: flags.authorization,
      acquisition: flags.acquisition,
      model: flags.model,
      baseUrl: flags["base-url"],
      references: flags.reference,
      data: flags.data,
      implementation: flags.implementation,
      allowUnattended: flags["allow-unattended"],
      rebuildsAfterMatch: flags["rebuilds-after-match"],
      profile: flags.profile,
      license: flags.license,
      sourceLicense: flags["source-license"],
      testFramework: flags["test-framework"],
      publicNames: flags["public-name"],
      block: flags.block,
      maxCostUsd: flags["max-cost"],
    };
    return showInit(request, {
      yes: flags.yes,
      interactive: this.interactive,
      json: this.jsonEnabled(),
      fetch: flags.fetch,
    });
  }
}
