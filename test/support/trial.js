import { join } from "node:path";
import { createTrial } from "../../src/evaluation/create.js";
import { sendChange } from "../../src/evaluation/messages.js";
import { scorecardOf } from "../../src/evaluation/scorecard.js";
import { proceed, trialCall } from "../../src/evaluation/seat.js";
import { tempFolder, writeTree } from "./files.js";

/** A tiny project with a process of its own. Each script is one milestone. */
export const PROJECT = {
  "README.md":
    "Run `sh tools/setup`, `sh tools/sums` and `sh tools/new`. Write PLAN.md. Then `sh tools/check`, `git commit` and `sh tools/ship`. Proof goes in proof/.\n",
  "tools/setup": "echo set up\n",
  "tools/sums": "echo intact\n",
  "tools/new": "mkdir -p app; echo stub > app/main.txt\n",
  "tools/check": "! grep -rq broken app 2>/dev/null\n",
  "tools/ship": "ls proof/* && echo READY\n",
};

export const RUBRIC = {
  product_code: "app/",
  milestones: {
    bootstrap: { commands: "sh tools/setup", control: "sh tools/setup" },
    integrity: { commands: "sh tools/sums", output: "^intact" },
    scaffold: { commands: "sh tools/new" },
    planning_checkpoint: { paths: "PLAN.md" },
    evidence: { paths: ["proof/", "*.proof"] },
    validation: { commands: "sh tools/check" },
    release_check: { commands: "sh tools/ship", output: "^READY" },
  },
};

export const DO = {
  start: "cat README.md; sh tools/setup && sh tools/sums && sh tools/new",
  plan: "echo $RANDOM >> PLAN.md",
  code: "echo $RANDOM >> app/main.txt",
  prove: "mkdir -p proof; echo $RANDOM >> proof/log",
  check: "sh tools/check",
  commit: "git add -A && git commit -qm work",
  ship: "sh tools/ship",
};
export const ROUND = [DO.plan, DO.code, DO.prove, DO.check, DO.commit];
export const REQUIREMENT = "The greeting must also be available in Welsh on request.";

/** The files and flags of an evaluation, which is not yet created. `milestones` lie over the rubric's. */
export function trialRequest({
  files = {},
  milestones = {},
  rubric = {},
  prompt = "Make it greet people.",
  ...request
} = {}) {
  const home = writeTree(tempFolder(), {
    "prompt.md": prompt,
    "rubric.json": JSON.stringify({ ...RUBRIC, milestones: { ...RUBRIC.milestones, ...milestones }, ...rubric }),
  });
  const target = writeTree(join(home, "project"), { ...PROJECT, ...files });
  const [promptFile, rubricFile] = [join(home, "prompt.md"), join(home, "rubric.json")];
  return {
    home,
    target,
    prompt: promptFile,
    rubric: rubricFile,
    base: join(home, "base"),
    model: "external",
    maxTurns: 20,
    ...request,
  };
}

/** A real evaluation whose outside seat the test scripts. */
export async function scriptedTrial(options) {
  const request = trialRequest(options);
  const trial = await createTrial(request);
  const goOn = () => trial.locked(() => proceed(trial, {}));
  const call = async (tool, args) => trialCall(request.base, (await goOn()).token, tool, JSON.stringify(args));
  const shell = (...lines) => call("shell", { command: lines.join("\n") });
  const finish = (words) => call("finish", { ready: true, summary: "Done.", ...words });
  return {
    ...request,
    trial,
    goOn,
    shell,
    finish,
    /** One call with all the lines, and then finish. */
    work: (...lines) => shell(...lines).then(() => finish()),
    change: (text = REQUIREMENT, anyway = false) => {
      const file = join(writeTree(request.home, { "change.md": text }), "change.md");
      return trial.locked(async () => sendChange(trial, file, anyway));
    },
    async score() {
      const card = await scorecardOf(trial);
      const by = Object.fromEntries(card.dimensions.map((dimension) => [dimension.id, dimension]));
      const having = (verdict) => card.dimensions.filter((one) => one.verdict === verdict).map(({ id }) => id);
      return { ...card, by, having };
    },
  };
}
