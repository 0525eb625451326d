import type { CaseInput, Outcome } from "../artifacts/cases.js";
import { type Abi, readAbi } from "../parity/abi/abi.js";
import { withAbi } from "../parity/abi/kit.js";
import type { Drivers } from "../parity/drivers.js";
import type { Language } from "../parity/languages/language.js";
import { NOT_LOADED } from "../parity/library.js";
import { agrees } from "../parity/outcomes.js";
import { runCases, UNANSWERED } from "../parity/run-cases.js";
import { serviceObstacle, serviceOf } from "../parity/service/service.js";
import type { Service } from "../parity/subject.js";
import { placesOfWithheld } from "../source/withheld.js";
import { UserError } from "../support/errors.js";
import { digestOf } from "../support/hash.js";
import { sideBySide } from "../support/side-by-side.js";
import { headAndTail } from "../support/text.js";
import type { Confinement, Premises } from "../wall/confinement.js";
import type { Toolchain } from "../wall/sandbox/sandbox.js";
import { stackOf } from "../wall/sandbox/stacks.js";
import { findToolchain } from "../wall/sandbox/toolchain.js";
import { type Build, compilerOf } from "./build.js";
import type { Failure } from "./cache.js";
import { compiledSetupFor } from "./compiled-setup.js";
import { type Fetching, fetchingOf, type Recipe } from "./fetching.js";
import { differsWhenHollow, hollowCopy, hollowObstacle, RESTS_ON_TABLES, type Trained } from "./hollow.js";
import { BUILD_SECONDS, type Prepared, prepare, withDependencies, withWayOn } from "./prepare.js";
import { abiObstacle } from "./same-abi.js";
import { type Setup, setupOf } from "./setup.js";
import { type OriginalSubject, subjectOf, WITHOUT_MOUNTS } from "./subject.js";

/** What a runtime says before a program's own code has run. A program may refuse its empty input in any other words. */
const NOT_STARTED =
  /Cannot find (module|package)|ERR_REQUIRE_ESM|^(ModuleNotFound|Import)Error|No module named|error while loading shared|Exec format error|exec: .*Permission denied|at (wrapSafe|compileSourceTextModule|ModuleLoader\.moduleStrategy)|\^\nSyntaxError: (invalid|expected)/m;

interface Needs extends Pick<Premises, "task" | "goal" | "config" | "roots" | "signal"> {
  commands: Confinement;
  isThorough(): boolean;
  /** Whether the original is fetched for and built. */
  takesAny(): boolean;
  drivers(): Drivers;
  /** Whether its ABI has been read, and kept. */
  hasDeclarations(): boolean;
  /** Undefined: there are none, or the goal has no rule to judge by. */
  trained(): Trained | undefined;
}

interface Found {
  /** As it lies. */
  tree: Setup | undefined;
  setup: Setup | undefined;
  compiler?: Language;
  /** Undefined: it is run as it lies. */
  recipe?: Recipe;
}

/** The original as something to run: in a sandbox of its own, which shares nothing with the new code's. */
export class Original {
  private readonly needs: Needs;
  private readonly service: Service | undefined;
  private found: Found | undefined;
  private preparing: Promise<Prepared | Failure> | undefined;
  private reading: Promise<Abi | { failure: string }> | undefined;
  private toolchain: Promise<Toolchain> | undefined;
  private tried: Promise<string | undefined> | undefined;
  private readonly hollowTried = new Map<string, Promise<string | undefined>>();

  constructor(needs: Needs) {
    this.needs = needs;
    this.service = needs.config.original.service && serviceOf(needs.config.original.service, needs.signal);
  }

  get setup(): Setup | undefined {
    return this.find().setup;
  }

  /** Its language, where it has to be built. */
  get compiler(): Language | undefined {
    return this.find().compiler;
  }

  /** Whether the goal asks for its ABI, and can have it. */
  get isSameAbi(): boolean {
    const { goal, config } = this.needs;
    return goal.compatibility_policy.same_abi === true && !abiObstacle(goal, config, this.compiler?.name);
  }

  /** What may be fetched for it. */
  get fetching(): Fetching | undefined {
    const { tree, recipe } = this.find();
    return tree && recipe && fetchingOf(tree, recipe);
  }

  /** How closely the new code's values can equal the original's. Under the same ABI, both sides speak C. */
  get strictness(): "same-language" | "across-languages" {
    if (this.isSameAbi) return "same-language";
    const own = this.setup && stackOf(this.setup);
    return own && own === stackOf(this.needs.goal.target_stack) ? "same-language" : "across-languages";
  }

  /** Whether its calls are compared with all their details. Only the shipped adapters report those. */
  get isStrict(): boolean {
    const isShipped = typeof this.setup?.library?.adapter === "string" || this.compiler !== undefined;
    return isShipped && this.needs.isThorough() && this.strictness === "same-language";
  }

  /** Why it cannot be run, or undefined if it can. The reason may name its files. */
  obstacle(): Promise<string | undefined> {
    const { tree, recipe } = this.find();
    this.tried ??= this.tryOut().then((reason) =>
      reason && tree && recipe ? withWayOn(reason, tree, recipe) : reason,
    );
    return this.tried;
  }

  /** `drafts` stand in for the stored drivers of their names. */
  async answer(inputs: CaseInput[], drafts: Drivers = new Map()): Promise<Outcome[]> {
    if (!this.setup || inputs.length === 0) return inputs.map(() => UNANSWERED);
    return this.withSubject(({ drivers = [], ...subject }) =>
      runCases({ ...subject, drivers: new Map([...drivers, ...drafts]) }, inputs),
    );
  }

  /** Lends `work` the original, with an empty scratch folder. The host paths in `hidden` look empty to it. */
  async withSubject<T>(work: (subject: OriginalSubject) => Promise<T>, hidden: string[] = []): Promise<T> {
    return this.lend(await this.ready(), work, hidden);
  }

  /** The same for a copy whose trained tables are empty. It lasts only as long as `work`. */
  private async withHollow<T>(trained: Trained, work: (subject: OriginalSubject) => Promise<T>): Promise<T> {
    const { setup } = await this.ready();
    const withheld = placesOfWithheld(this.needs.config.original, this.needs.roots.sources);
    return this.needs.commands.inTrialFolder((folder) =>
      this.lend({ setup: hollowCopy(setup, trained, folder, withheld) }, work, []),
    );
  }

  private async ready(): Promise<Prepared> {
    const prepared = await this.prepared();
    if ("failure" in prepared) throw new Error("The original does not build. Ask for its obstacle first.");
    return prepared;
  }

  private async lend<T>(
    { setup, build }: Prepared,
    work: (subject: OriginalSubject) => Promise<T>,
    hidden: string[],
  ): Promise<T> {
    const { commands } = this.needs;
    const toolchain = await this.toolchainFor(setup);
    const { backend } = await commands.sandbox();
    return commands.inTrialFolder(async (scratch) => {
      const place = this.placeFor(build?.setup ?? setup, toolchain, scratch, { hidden });
      const plain = build?.subjectIn(place) ?? subjectOf(setup, backend, place);
      const { library, ...subject } = this.isSameAbi ? withAbi(plain) : plain;
      return work({
        ...subject,
        service: this.service,
        drivers: build && this.needs.drivers(),
        library: library && { ...library, strict: this.isStrict },
      });
    });
  }

  /** For one that has a `compiler` and no obstacle. */
  async build(): Promise<Build> {
    const prepared = await this.prepared();
    if ("build" in prepared && prepared.build) return prepared.build;
    throw new Error("The original does not build. Ask for its obstacle first.");
  }

  /** For one that `isSameAbi` and has no obstacle. */
  abi(): Promise<Abi | { failure: string }> {
    this.reading ??= this.build().then(({ surface }) => this.withSubject((subject) => readAbi(subject, surface)));
    return this.reading;
  }

  /** The results that the new code must equal. An input that rests on trained tables has none. */
  async confirm(inputs: CaseInput[]): Promise<(Outcome | "unstable")[]> {
    const outcomes = await this.steady(inputs);
    const rests = await this.restOnTables(inputs, outcomes);
    return outcomes.map((outcome, at) => (rests[at] ? { no_answer: RESTS_ON_TABLES } : outcome));
  }

  /** For each input, whether the hollow copy gives something else than its outcome. */
  async restOnTables(inputs: CaseInput[], outcomes: (Outcome | "unstable")[]): Promise<boolean[]> {
    const trained = this.needs.trained();
    const answered = inputs.flatMap((input, at) => {
      const real = outcomes[at] ?? UNANSWERED;
      return real === "unstable" || "no_answer" in real ? [] : { at, input, real };
    });
    if (!trained || answered.length === 0 || (await this.hollowObstacle())) return inputs.map(() => false);
    const hollow = await this.withHollow(trained, (subject) =>
      runCases(
        subject,
        answered.map(({ input }) => input),
      ),
    );
    const resting = answered.filter(({ real }, place) => differsWhenHollow(real, hollow[place] ?? UNANSWERED));
    const places = new Set(resting.map(({ at }) => at));
    return inputs.map((_, at) => places.has(at));
  }

  /** Why nothing is known to rest on the trained tables, where the goal would judge it. It names no file. */
  async hollowObstacle(): Promise<string | undefined> {
    const trained = this.needs.trained();
    if (!trained) return undefined;
    const key = digestOf(trained.tables);
    if (!this.hollowTried.has(key)) this.hollowTried.set(key, this.tryHollow(trained));
    return this.hollowTried.get(key);
  }

  private async tryHollow(trained: Trained): Promise<string | undefined> {
    if (await this.obstacle()) return "The original cannot be run.";
    const obstacle = hollowObstacle((await this.ready()).setup, trained);
    if (obstacle) return obstacle;
    const fault = await this.withHollow(trained, (subject) => this.startFault(subject));
    return fault && "The original does not load without them.";
  }

  /** Runs the inputs twice, the second time backwards, so that what one leaves behind for another shows too. */
  async steady(inputs: CaseInput[]): Promise<(Outcome | "unstable")[]> {
    const [first, second] = await this.answerTwice(inputs);
    return first.map((outcome, at) =>
      "no_answer" in outcome || agrees(outcome, second[at] ?? UNANSWERED, "same-language") ? outcome : "unstable",
    );
  }

  /** Whether two runs at once cannot meet: each has its own temporary folder and its own ports. */
  async runsApart(): Promise<boolean> {
    return !this.service && !WITHOUT_MOUNTS.includes((await this.needs.commands.sandbox()).backend);
  }

  /** A compiled script has a process of its own, so its two runs go side by side. */
  private async answerTwice(inputs: CaseInput[]): Promise<[Outcome[], Outcome[]]> {
    if (!this.compiler || inputs.some((input) => "calls" in input)) {
      const backwards = async () => (await this.answer(inputs.toReversed())).reverse();
      return inputs.length > 0 && (await this.runsApart())
        ? sideBySide(this.answer(inputs), backwards())
        : [await this.answer(inputs), await backwards()];
    }
    const { padding = "" } = this.compiler;
    const moved = (input: CaseInput) => ("script" in input ? { ...input, script: input.script + padding } : input);
    const both = await this.answer(inputs.flatMap((input) => [input, moved(input)]));
    return [both.filter((_, at) => at % 2 === 0), both.filter((_, at) => at % 2 === 1)];
  }

  private find(): Found {
    if (this.found) return this.found;
    const isPrepared = this.needs.takesAny();
    const compiled = isPrepared ? compiledSetupFor(this.needs.config, this.needs.roots.sources) : undefined;
    const tree = compiled ?? setupOf(this.needs);
    const recipe = isPrepared ? recipeOf(this.needs) : undefined;
    const setup = tree && recipe ? withDependencies(tree, recipe) : tree;
    this.found = { tree, setup, recipe, compiler: compiled && compilerOf(compiled) };
    return this.found;
  }

  private toolchainFor({ language }: Setup): Promise<Toolchain> {
    this.toolchain ??= findToolchain({ language }, this.needs.config.sandbox);
    return this.toolchain;
  }

  private placeFor(
    { mounts: readOnly }: Setup,
    toolchain: Toolchain,
    scratch: string,
    terms: { hidden: string[]; timeoutSeconds?: number },
  ) {
    const { commands } = this.needs;
    const execute = (argv: string[]) => commands.executeOriginal({ argv, scratch, readOnly, toolchain, ...terms });
    return { scratch, execute };
  }

  private prepared(): Promise<Prepared | Failure> {
    this.preparing ??= this.prepareOnce();
    return this.preparing;
  }

  private async prepareOnce(): Promise<Prepared | Failure> {
    const { tree, recipe, compiler: language } = this.find();
    if (!tree) throw new Error("The original has no setup. Ask for its obstacle first.");
    if (!recipe) return { setup: tree };
    const [toolchain, { backend }] = await Promise.all([this.toolchainFor(tree), this.needs.commands.sandbox()]);
    const placeFor = (setup: Setup, scratch: string) =>
      this.placeFor(setup, toolchain, scratch, { hidden: [], timeoutSeconds: BUILD_SECONDS });
    return prepare({ backend, toolchain, placeFor, signal: this.needs.signal }, tree, recipe, language && { language });
  }

  private async tryOut(): Promise<string | undefined> {
    const compiled = this.needs.takesAny() ? ", nor a library in C, C++, Go, Rust or Java" : "";
    if (!this.setup) return `It is no Node or Python package${compiled}, and the config has no original.command.`;
    try {
      const prepared = await this.prepared();
      if ("failure" in prepared) return `It cannot be built. ${prepared.failure}`;
      if (this.compiler) {
        const abi = this.isSameAbi && !this.needs.hasDeclarations() ? await this.abi() : undefined;
        return abi && "failure" in abi ? abi.failure : undefined;
      }
      return await this.withSubject((subject) => this.startFault(subject));
    } catch (error) {
      if (error instanceof UserError && error.code === "TOOLCHAIN_MISSING") return `${error.message} ${error.remedy}`;
      throw error;
    }
  }

  private async startFault(subject: OriginalSubject): Promise<string | undefined> {
    const { service } = this.needs.config.original;
    if (service) return serviceObstacle(subject, service);
    const { command } = subject;
    const [outcome = UNANSWERED] = await runCases(subject, [
      command ? { argv: [] } : { calls: [{ call: "", read: true }] },
    ]);
    const reason = "no_answer" in outcome ? outcome.no_answer : "";
    if (!command) return reason.startsWith(NOT_LOADED) ? reason : undefined;
    const complaint = "stderr" in outcome && outcome.exit_code !== 0 ? (outcome.stderr ?? "") : "";
    const failed = /not found|cannot start/i.test(reason) || NOT_STARTED.test(complaint);
    return failed ? `The program does not start: ${headAndTail(reason || complaint, 1000).trim()}` : undefined;
  }
}

function recipeOf({ config: { original }, roots }: Needs): Recipe {
  return {
    side: "the original",
    fetchCommand: original.fetch_command,
    buildCommand: original.build_command,
    withTests: Boolean(original.exam?.length),
    withheld: placesOfWithheld(original, roots.sources),
  };
}
