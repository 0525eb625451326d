import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { container } from "../../src/wall/sandbox/container.js";
import { seatbelt } from "../../src/wall/sandbox/seatbelt.js";
import { seatbeltProfile } from "../../src/wall/sandbox/seatbelt-profile.js";
import { tempFolder } from "../support/files.js";

function example(name = "task") {
  const files = ["code/vendor/ini/x", "spec/x", "tools/bin/x", "tools/lib/ini/x"].map((path) => [join(name, path), ""]);
  const folder = join(tempFolder(Object.fromEntries(files)), name);
  const at = (path) => join(folder, path);
  const command = {
    argv: ["tool", "/work/spec/x"],
    scratch: at("code"),
    readOnly: { spec: at("spec") },
    hidden: [at("tools/lib/ini"), at("code/vendor/ini")],
    toolchain: {
      mounts: [{ host: at("tools"), inside: "/opt/tools" }],
      env: { PATH: "/opt/launchers:/bin", LIB: "/opt/tools/lib" },
      programs: ["tool"],
      launchers: { tool: "exec '/opt/tools/bin/x'" },
    },
    limits: { timeoutSeconds: 5, memoryMb: 100, processes: 10 },
  };
  return { at, command, stage: tempFolder() };
}

describe.skipIf(process.platform !== "linux")("Docker's arguments", () => {
  const docker = { name: "docker", program: "/bin/docker", options: [], env: {}, user: "7:8", image: "empty:1" };
  const optionsOf = ({ args }) => args.slice(args.indexOf("run") + 1, args.indexOf("empty:1"));

  test("take away the network, privileges and pulling, and bound memory and processes", () => {
    const { command, stage } = example();
    const options = optionsOf(container(docker)(command, stage));
    expect(options.filter((option) => !/^--(name|mount|tmpfs|ulimit)=/.test(option))).toEqual([
      ...["--rm", "--pull=never", "--log-driver=none", "--network=none", "--ipc=private", "--hostname=sandbox"],
      ...["--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--security-opt=label=disable"],
      ...["--user=7:8", "--workdir=/work/code", "--memory=200m", "--memory-swap=200m", "--pids-limit=4096"],
      "--entrypoint=/usr/bin/env",
    ]);
  });

  test("mount only the scratch folder writable, mask hidden paths, and quote each path", () => {
    const { at, command, stage } = example('a,readonly=false "b"');
    const mounts = optionsOf(container(docker)(command, stage)).filter((option) => option.startsWith("--mount"));
    const mount = (host, inside) => `--mount=type=bind,"source=${host.replaceAll('"', '""')}","target=${inside}"`;
    expect(mounts.filter((option) => !option.endsWith(",readonly"))).toEqual([
      mount(at("code"), "/work/code"),
      mount(at("code/vendor"), "/work/code/vendor"),
    ]);
    expect(mounts).toContain(`${mount(join(stage, "empty-folder"), "/opt/tools/lib/ini")},readonly`);
    expect(mounts.join()).not.toMatch(/source=\/(var\/)?run\b/);
  });
});

describe("Seatbelt", () => {
  /** The rules that name paths, as `[action, paths]`. */
  function rulesOf({ args }) {
    const values = new Map(args.filter((_, n) => args[n - 1] === "-D").map((text) => text.split(/=(.*)/s, 2)));
    const lines = args[args.indexOf("-p") + 1].split("\n").filter((line) => line.includes("(param"));
    const pathsOf = (line) => [...line.matchAll(/param "(\w+)"/g)].map(([, name]) => values.get(name));
    return lines.map((line) => [/^\((.*?) \(/.exec(line)[1], pathsOf(line)]);
  }

  test("denies by default, opens no network, and has no rule for an empty list", () => {
    const { text } = seatbeltProfile({ readable: [], writable: [], hidden: [] });
    expect(text).toMatch(/^\(version 1\)\n\(deny default\)\n/);
    expect(text).not.toMatch(/allow[^(]*(network|file-write\*)|deny file|procargs/);
    expect(text.split("(").length).toBe(text.split(")").length);
  });

  test("passes paths as parameters, and denies hidden ones last", () => {
    const { at, command, stage } = example('x")) (allow default) ;\\\n=');
    const launch = seatbelt()(command, stage);
    expect(launch.args[launch.args.indexOf("-p") + 1]).not.toContain("allow default");
    const own = ["root/tmp", "root/home/builder", "output"].map((path) => join(stage, path));
    const writable = [...own, at("code"), at("code/vendor")];
    expect(rulesOf(launch).slice(1)).toEqual([
      ["allow file-read* file-map-executable process-exec", expect.arrayContaining([at("spec"), at("tools")])],
      ["allow file-write*", writable],
      ["deny file-write-unlink", writable],
      ["deny file-read* file-map-executable process-exec file-write*", command.hidden],
    ]);
    for (const wide of ["/", "/System", "/Users", "/private", at("")])
      expect(rulesOf(launch)[1][1]).not.toContain(wide);
  });

  test("maps mount names back to host paths", () => {
    const { at, command, stage } = example();
    const launchers = join(stage, "root/opt/launchers");
    expect(seatbelt()(command, stage).args).toEqual(
      expect.arrayContaining([`PATH=${launchers}:/bin`, `LIB=${at("tools/lib")}`, at("spec/x")]),
    );
    expect(readFileSync(join(launchers, "tool"), "utf8")).toContain(`exec '${at("tools/bin/x")}'`);
  });

  test("ends its process group when the supervisor's descriptor closes", async () => {
    const { command, stage } = example();
    const { program, args } = seatbelt()(command, stage);
    const argv = [...args.slice(0, args.indexOf("/usr/bin/sandbox-exec")), "sh", "-c", "sleep 60 & echo; wait"];
    const child = spawn(program, argv, { detached: true, stdio: ["ignore", "pipe", "ignore", "pipe"] });
    await once(child.stdout, "data");
    child.stdio[3].destroy();
    expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
  });
});
