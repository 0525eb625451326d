import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { EXIT, UserError } from "../../support/errors.js";

/** Only plumbing is used, and these settings keep it from running anything that the repository could name. */
const HARMLESS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false", "gc.auto=0"];
const IDENTITY = {
  GIT_AUTHOR_NAME: "cleanroom",
  GIT_AUTHOR_EMAIL: "cleanroom@localhost",
  GIT_COMMITTER_NAME: "cleanroom",
  GIT_COMMITTER_EMAIL: "cleanroom@localhost",
};

/** The repository that holds a folder. Paths are relative to that folder, which may lie below the repository's top. */
export class Git {
  private readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Gives the folder a repository of its own, unless it has one or `mayJoin` lets it use one above it. */
  async ensure(mayJoin: boolean): Promise<void> {
    if (existsSync(join(this.folder, ".git"))) return;
    if (mayJoin && (await this.attempt(["rev-parse", "--git-dir"])).exitCode === 0) return;
    // Made aside and moved into place, so that a crash leaves no half of one.
    const aside = join(this.folder, ".cleanroom-init");
    rmSync(aside, { recursive: true, force: true });
    mkdirSync(aside, { recursive: true });
    await this.run(["-c", "init.defaultBranch=main", "init", "--quiet", "--template=", aside]);
    renameSync(join(aside, ".git"), join(this.folder, ".git"));
    rmSync(aside, { recursive: true });
  }

  /** Tracked files, and untracked ones that are not ignored. */
  async files(): Promise<string[]> {
    return fields(await this.run(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]));
  }

  /** The blob id of each file in HEAD. */
  async committed(): Promise<Map<string, string>> {
    const listing = (await this.head()) ? fields(await this.run(["ls-tree", "-r", "-z", "HEAD"])) : [];
    return new Map(listing.map((line) => [line.slice(line.indexOf("\t") + 1), line.split(/[ \t]/)[2] ?? ""]));
  }

  /** Commits exactly these files, leaving all else in the index and the work tree alone. Null removes one. */
  async commit(
    files: Map<string, { bytes: Buffer; executable: boolean } | null>,
    message: string,
    scratchIndex: string,
  ) {
    const prefix = await this.run(["rev-parse", "--show-prefix"]);
    const parent = await this.head();
    const noBlob = "0".repeat((await this.run(["hash-object", "--stdin"], "")).length);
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
    const branch = (await this.attempt(["symbolic-ref", "--quiet", "HEAD"])).stdout;
    for (const name of ["index", "HEAD", branch].filter(Boolean)) {
      const path = await this.run(["rev-parse", "--path-format=absolute", "--git-path", name]);
      rmSync(`${path}.lock`, { force: true });
    }
  }

  private async head(): Promise<string | undefined> {
    return (await this.attempt(["rev-parse", "--quiet", "--verify", "HEAD"])).stdout || undefined;
  }

  private async run(args: string[], input?: string | Buffer, env?: Record<string, string>): Promise<string> {
    const result = await this.attempt(args, input, env);
    if (!result.failed) return result.stdout;
    const missing = result.code === "ENOENT" && existsSync(this.folder);
    throw new UserError("GIT_FAILED", `git failed in ${this.folder}: ${result.stderr || result.shortMessage}`, {
      remedy: missing
        ? "Install git, then run `cleanroom resume`."
        : "Mend the repository, then run `cleanroom resume`.",
      exit: EXIT.stopped,
    });
  }

  private attempt(args: string[], input: string | Buffer = "", env: Record<string, string> = {}) {
    const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
    return execa("git", [...HARMLESS.flatMap((setting) => ["-c", setting]), ...args], {
      cwd: this.folder,
      input,
      reject: false,
      extendEnv: false,
      env: { PATH, HOME, XDG_CONFIG_HOME, LC_ALL: "C", GIT_NO_LAZY_FETCH: "1", ...IDENTITY, ...env },
    });
  }
}

function fields(output: string): string[] {
  return output.split("\0").filter(Boolean);
}
