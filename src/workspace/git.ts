import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { EXIT, UserError } from "../support/errors.js";
import { gitEnvironment, HARMLESS, LIST_FILES } from "./git-settings.js";

const IDENTITY = {
  GIT_AUTHOR_NAME: "cleanroom",
  GIT_AUTHOR_EMAIL: "cleanroom@localhost",
  GIT_COMMITTER_NAME: "cleanroom",
  GIT_COMMITTER_EMAIL: "cleanroom@localhost",
};
/** What git keeps in its folder during each operation that a person has yet to finish. */
const UNDER_WAY = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisection",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
};

/** The repository that holds a folder. Paths are relative to that folder, which may lie below the repository's top. */
export class Git {
  private readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Gives the folder a repository of its own, unless it has one or `mayJoin` lets it use one above it. */
  async ensure(mayJoin: boolean): Promise<void> {
    // Made aside and moved into place, so that a crash leaves no half of one.
    const aside = join(this.folder, ".cleanroom-init");
    rmSync(aside, { recursive: true, force: true });
    if (existsSync(join(this.folder, ".git")) || (mayJoin && (await this.isInRepository()))) return;
    mkdirSync(aside, { recursive: true });
    await this.run(["-c", "init.defaultBranch=main", "init", "--quiet", "--template=", aside]);
    renameSync(join(aside, ".git"), join(this.folder, ".git"));
    rmSync(aside, { recursive: true });
  }

  async files(): Promise<string[]> {
    return fields(await this.run(LIST_FILES));
  }

  async branches(): Promise<string[]> {
    return (await this.run(["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes"]))
      .split("\n")
      .filter(Boolean);
  }

  /** The blob id of each file in HEAD, but for those with a staged change. */
  async committed(): Promise<Map<string, string>> {
    if (!(await this.head())) return new Map();
    const listing = fields(await this.run(["ls-tree", "-r", "-z", "HEAD"]));
    const blobs = new Map(listing.map((line) => [line.slice(line.indexOf("\t") + 1), line.split(/[ \t]/)[2] ?? ""]));
    const staged = fields(await this.run(["diff-index", "--cached", "--relative", "--name-only", "-z", "HEAD", "--"]));
    for (const path of staged) blobs.delete(path);
    return blobs;
  }

  /** Commits exactly these files, leaving all else in the index and the work tree alone. Null removes one. */
  async commit(
    files: Map<string, { bytes: Buffer; executable: boolean } | null>,
    message: string,
    scratchIndex: string,
  ) {
    await this.checkIdle();
    const prefix = await this.run(["rev-parse", "--show-prefix"]);
    const parent = await this.head();
    const noBlob = "0".repeat((parent ?? (await this.run(["hash-object", "--stdin"], ""))).length);
    let entries = "";
    for (const [path, file] of files) {
      const blob = file && (await this.run(["hash-object", "-w", "--no-filters", "--stdin"], file.bytes));
      entries += `${file ? `100${file.executable ? 755 : 644} ${blob}` : `0 ${noBlob}`}\t${prefix}${path}\0`;
    }

    const aside = { GIT_INDEX_FILE: scratchIndex };
    for (const leftover of [scratchIndex, `${scratchIndex}.lock`]) rmSync(leftover, { force: true });
    await this.run(["read-tree", parent ?? "--empty"], "", aside);
    await this.run(["update-index", "-z", "--index-info"], entries, aside);
    const tree = await this.run(["write-tree"], "", aside);
    rmSync(scratchIndex, { force: true });

    // The same tree as HEAD: a run that was cut short has made this commit already.
    const done = parent && tree === (await this.run(["rev-parse", "HEAD^{tree}"]));
    const commit = done
      ? parent
      : await this.run(["commit-tree", "--no-gpg-sign", tree, ...(parent ? ["-p", parent] : [])], message);
    if (!done) await this.run(["update-ref", "-m", "cleanroom", "HEAD", commit, parent ?? ""]);
    await this.run(["update-index", "-z", "--index-info"], entries);
    return commit;
  }

  /** Removes the locks that git leaves when it is killed in the middle of `commit`. */
  async clearLocks(): Promise<void> {
    const branch = await this.lookUp(["symbolic-ref", "--quiet", "HEAD"]);
    for (const name of ["index", "HEAD", branch ?? []].flat()) {
      const path = await this.run(["rev-parse", "--path-format=absolute", "--git-path", name]);
      rmSync(`${path}.lock`, { force: true });
    }
  }

  /** A commit in the middle of a merge or a rebase would become part of it, or be lost when it is aborted. */
  private async checkIdle(): Promise<void> {
    const gitFolder = await this.run(["rev-parse", "--absolute-git-dir"]);
    const [, what] = Object.entries(UNDER_WAY).find(([name]) => existsSync(join(gitFolder, name))) ?? [];
    if (!what) return;
    throw new UserError("GIT_BUSY", `A ${what} is under way in the repository of ${this.folder}.`, {
      remedy: "Finish or abort it, then run `cleanroom resume`.",
      exit: EXIT.stopped,
    });
  }

  async isInRepository(): Promise<boolean> {
    const result = await this.attempt(["rev-parse", "--git-dir"]);
    if (result.failed && !result.stderr.includes("not a git repository")) throw this.failure(result);
    return !result.failed;
  }

  head(): Promise<string | undefined> {
    return this.lookUp(["rev-parse", "--quiet", "--verify", "HEAD"]);
  }

  /** Undefined when git says that there is no such thing. A git that Ctrl-C ended has not said so. */
  private async lookUp(args: string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    if (result.failed && result.exitCode !== 1) throw this.failure(result);
    return result.stdout || undefined;
  }

  private async run(args: string[], input?: string | Buffer, env?: Record<string, string>): Promise<string> {
    const result = await this.attempt(args, input, env);
    if (result.failed) throw this.failure(result);
    return result.stdout;
  }

  private failure({ code, stderr, shortMessage }: { code?: string; stderr: string; shortMessage?: string }): UserError {
    const missing = code === "ENOENT" && existsSync(this.folder);
    const full = /No space left on device|Out of diskspace|quota exceeded/i.test(stderr);
    const first = missing ? "Install git" : full ? "Free some disk space" : "Mend the repository";
    return new UserError("GIT_FAILED", `git failed in ${this.folder}: ${stderr || shortMessage}`, {
      remedy: `${first}, then run \`cleanroom resume\`.`,
      exit: EXIT.stopped,
    });
  }

  private attempt(args: string[], input: string | Buffer = "", env: Record<string, string> = {}) {
    return execa("git", [...HARMLESS, ...args], {
      cwd: this.folder,
      input,
      reject: false,
      extendEnv: false,
      env: { ...gitEnvironment(), ...IDENTITY, ...env },
    });
  }
}

function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
