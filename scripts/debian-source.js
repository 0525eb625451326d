// Gets a Debian source package with apt. It needs no root, and leaves the machine's own apt settings alone.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SOURCES =
  "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian bookworm main\n";

/** Unpacks the upstream tarball of bookworm's source package `name` in `into`, without Debian's patches. Returns its root. */
export function fromDebianSource(into, name, version) {
  const work = mkdtempSync(join(tmpdir(), "cleanroom-apt-"));
  const run = (program, ...args) => execFileSync(program, args, { cwd: work, stdio: ["ignore", 2, 2] });
  const settings = {
    "Etc::SourceList": "sources.list",
    "Etc::SourceParts": "none",
    "State::Lists": "lists",
    Cache: "",
  };
  const apt = Object.entries(settings).flatMap(([key, path]) => ["-o", `Dir::${key}=${join(work, path)}`]);
  try {
    mkdirSync(join(work, "lists/partial"), { recursive: true });
    mkdirSync(join(work, "none"));
    writeFileSync(join(work, "sources.list"), SOURCES);
    run("apt-get", ...apt, "-qq", "update");
    run("apt-get", ...apt, "-qq", "source", "--download-only", "--only-source", name);
    const isUpstream = (file) => /^(\+.*)?\.orig\.tar\.\w+$/.test(file.replace(`${name}_${version}`, ""));
    const tarball = readdirSync(work).find(isUpstream);
    if (!tarball) throw new Error(`Debian's source package ${name} is not of version ${version}.`);
    const root = join(into, `${name}-${version}`);
    mkdirSync(root, { recursive: true });
    run("tar", "-xf", tarball, "--no-same-owner", "--strip-components=1", "-C", root);
    return root;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}
