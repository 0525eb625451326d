// Installs the committed code from `npm pack` and from its git URL, outside the checkout, and runs the demo from each.
// It uses the Node that is first on PATH, and fails on an engine warning.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const repository = new URL("..", import.meta.url).href.replace(/\/$/, "");
const home = mkdtempSync(join(tmpdir(), "cleanroom-install-"));
// What `npm run` passes down would point the inner npm at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle)_|ANTHROPIC_|OPENAI_)/.test(name)),
);

try {
  run(home, "git", "clone", "--quiet", repository, "clone");
  run(join(home, "clone"), "npm", "pack", "--pack-destination", home);
  const tarball = join(
    home,
    readdirSync(home).find((name) => name.endsWith(".tgz")),
  );
  rmSync(join(home, "clone"), { recursive: true });
  for (const [name, spec] of Object.entries({ packed: tarball, git: `git+${repository}` })) {
    const prefix = join(home, name);
    const { stderr } = run(
      home,
      "npm",
      "install",
      "--global",
      "--install-links",
      "--engine-strict",
      "--prefix",
      prefix,
      spec,
    );
    if (/EBADENGINE/.test(stderr)) throw new Error(stderr);
    const { stop, evidence } = JSON.parse(
      run(home, join(prefix, "bin", "cleanroom"), "demo", "--base", join(home, "tasks"), "--json").stdout,
    );
    console.log(
      `Node ${process.versions.node}, ${name}: ${stop.id}, package ${evidence.verified ? "verified" : "NOT verified"}`,
    );
  }
} finally {
  rmSync(home, { recursive: true, force: true });
}

function run(cwd, program, ...args) {
  const result = spawnSync(program, args, { cwd, env, encoding: "utf8" });
  if (result.status !== 0)
    throw new Error(`${program} ${args.join(" ")} failed:\n${result.error ?? result.stdout + result.stderr}`);
  return result;
}
