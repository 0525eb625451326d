import { spawn, spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdtempSync, openSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../src/support/paths.js";
import { canaryFaults } from "../../src/wall/sandbox/canary.js";
import { openSandbox } from "../../src/wall/sandbox/open.js";
import { findToolchain } from "../../src/wall/sandbox/toolchain.js";
import { tempFolder } from "../support/files.js";

const LIMITS = { timeoutSeconds: 60, memoryMb: 512, processes: 64 };
/** The product as JavaScript, for a process outside vitest. */
const BUILT = packagePath("dist/src");
const toolchain = await findToolchain({ language: "JS" });
const onLinux = process.platform === "linux";
// Asked of the programs themselves, so that a fault in a back end fails its tests and does not skip them.
const available = {
  bubblewrap: spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0,
  unshare: spawnSync("unshare", ["-rnpf", "--mount-proc", "true"]).status === 0,
  podman: onLinux && podmanStarts(),
  seatbelt: process.platform === "darwin",
  none: true,
};

const sh = (script, ...args) => ["sh", "-c", script, "sh", ...args];
const passed = (output) => ({ exitCode: 0, output, timedOut: false });

function podmanStarts() {
  const root = mkdtempSync(join(tmpdir(), "cr-"));
  const folders = ["/usr", "/bin", "/lib", "/lib64"].filter(existsSync).map((path) => `--volume=${path}:${path}:ro`);
  const limits = ["--ulimit=nofile=1024", "--ulimit=nproc=4096", "--memory=64m", "--pids-limit=64"];
  const args = [
    "--runtime=runc",
    "run",
    "--rm",
    "--network=none",
    ...limits,
    ...folders,
    "--rootfs",
    root,
    "/bin/true",
  ];
  const { status } = spawnSync("podman", args);
  rmSync(root, { recursive: true, force: true });
  return status === 0;
}

function runner(backend) {
  let opened;
  return async (argv, { limits, ...rest } = {}) => {
    opened ??= await openSandbox({ backend });
    const defaults = { scratch: tempFolder(), readOnly: {}, hidden: [], toolchain };
    return opened.run({ argv, ...defaults, ...rest, limits: { ...LIMITS, ...limits } });
  };
}

/** A `sleep` argument by which a test finds its own processes. */
function marker(number) {
  const mark = `900.${process.pid}${number}`;
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return "";
    }
  };
  return { mark, running: () => readdirSync("/proc").filter((pid) => commandOf(pid) === `sleep\0${mark}\0`).length };
}

function parentArgs(backend, command) {
  const script = `import { openSandbox } from "./wall/sandbox/open.js";
    const sandbox = await openSandbox({ backend: "${backend}" });
    console.log(JSON.stringify(await sandbox.run(${JSON.stringify(command)})));`;
  return ["--input-type=module", "-e", script];
}

for (const backend of ["bubblewrap", "unshare", "podman", "seatbelt", "none"]) {
  describe.skipIf(!available[backend])(`commands under ${backend}`, () => {
    const run = runner(backend);

    test("give their exit code and both streams in order", async () => {
      const result = await run(sh("echo 1; echo 2 >&2; echo 3 >/dev/stdout; echo 4 >/dev/stderr; cat; exit 7"));
      expect(result).toEqual({ exitCode: 7, output: "1\n2\n3\n4\n", timedOut: false });
    });

    test("keep arguments and paths as text", async () => {
      const name = `a b'"$(x) #\\ Ж日本\n,`;
      const folder = tempFolder({ [`${name}/code/x`]: "", [`${name}/spec/${name}`]: "read" });
      const places = { scratch: join(folder, name, "code"), readOnly: { spec: join(folder, name, "spec") } };
      const script = 'printf "<%s>" "$@"; cat "$1"; echo >"$2"; echo; pwd';
      const result = await run(sh(script, `/work/spec/${name}`, name, "", "*"), places);
      expect(result).toEqual(passed(`</work/spec/${name}><${name}><><*>read\n/work/code\n`));
      expect(existsSync(join(places.scratch, name))).toBe(true);
    });

    test("see only the toolchain's environment", async () => {
      const { output } = await run(["env"]);
      const names = output.match(/^\w+/gm).filter((name) => !["PWD", "OLDPWD", "SHLVL", "_"].includes(name));
      expect(names.sort()).toEqual(Object.keys(toolchain.env).sort());
      expect(output).toContain("HOME=/home/builder\n");
    });

    test.each([
      [["no such program"], "Program not found: no such program\n"],
      [[], "The command cannot start: it names no program.\n"],
      [["echo", "a\0"], "The command cannot start: an argument holds a NUL character.\n"],
      [["echo", "a".repeat(3e6)], "The command cannot start: its arguments are too long.\n"],
    ])("fail plainly when they cannot start (%#)", async (argv, output) => {
      expect(await run(argv)).toEqual({ exitCode: 127, output, timedOut: false });
    });

    test("have no exit code after a signal", async () => {
      const output = "[The command was ended by SIGTERM.]\n";
      expect(await run(sh("kill $$"))).toEqual({ exitCode: null, output, timedOut: false });
    });

    test("keep the head and tail of long output", async () => {
      const { output } = await run(["seq", "-f", "%.0f", "1000000"]);
      expect(Buffer.byteLength(output)).toBeLessThanOrEqual(1e6);
      expect(output).toMatch(/^1\n2\n.*\[The middle of 6888896 bytes of output is left out\.\].*\n1000000\n$/s);
    });

    test.skipIf(!onLinux)("end with their whole tree at the time limit", async () => {
      const { mark, running } = marker(1);
      const script = 'trap "" TERM; setsid sleep "$1" & sleep "$1"';
      const result = await run(sh(script, mark), { limits: { timeoutSeconds: 0.3 } });
      expect(result).toEqual({
        exitCode: null,
        output: "[The command was ended at its limit of 0.3 s.]\n",
        timedOut: true,
      });
      await vi.waitFor(() => expect(running()).toBe(0));
    });

    test.skipIf(!onLinux)("end on abort, with its reason", async () => {
      const { mark, running } = marker(2);
      const abort = new AbortController();
      onTestFinished(() => abort.abort());
      const result = run(sh('setsid sleep "$1" & sleep "$1"', mark), { signal: abort.signal });
      await vi.waitFor(() => expect(running()).toBe(2), 30_000);
      abort.abort("enough");
      await expect(result).rejects.toBe("enough");
      await vi.waitFor(() => expect(running()).toBe(0));
    });

    test.skipIf(!onLinux)("keep their mounts until the last of their processes has ended", async () => {
      const watcher = "while [ -c /dev/null ]; do :; done; echo gone";
      for (let round = 0; round < 3; round++) {
        expect((await run(sh(`{ ${watcher}; } & sleep 0.05`))).output).toBe("");
        const cut = await run(sh(watcher), { limits: { timeoutSeconds: 0.1 } });
        expect(cut.output).toBe("[The command was ended at its limit of 0.1 s.]\n");
      }
    });

    test("end at the limits of memory and processes", async () => {
      const hold = "const kept = Buffer.alloc(150e6, 1); setInterval(() => kept, 1000)";
      expect(await run(["node", "-e", hold], { limits: { memoryMb: 100 } })).toEqual({
        exitCode: null,
        output: "[The command was ended at its limit of 100 MB of memory.]\n",
        timedOut: false,
      });
      const many = await run(sh("for n in $(seq 20); do sleep 30 & done; wait"), { limits: { processes: 10 } });
      expect(many.output).toBe("[The command was ended at its limit of 10 processes.]\n");
    });
  });
}

for (const backend of ["bubblewrap", "unshare", "podman"]) {
  describe.skipIf(!available[backend])(`the wall of ${backend}`, () => {
    const run = runner(backend);

    test("shows a neutral world with no capabilities", async () => {
      const script = `ls -A /home /tmp "$HOME" /work; uname -n; id -un; grep -E '^(CapEff|CapPrm|NoNewPrivs)' /proc/self/status
        for path in /root /var /sys/* /usr/src /etc/shadow; do [ ! -e $path ] || echo $path; done`;
      const folders = "/home:\nbuilder\n\n/home/builder:\n\n/tmp:\n\n/work:\ncode\n";
      const rights = "CapPrm:\t0000000000000000\nCapEff:\t0000000000000000\nNoNewPrivs:\t1\n";
      expect(await run(sh(script))).toEqual(passed(`${folders}sandbox\nbuilder\n${rights}`));
    });

    test.skipIf(backend === "podman")("shows no host path in any table of mounts", async () => {
      const script = "cat /proc/[0-9]*/mountinfo /proc/[0-9]*/mounts; readlink /proc/self/cwd";
      expect(await run(sh(script), { readOnly: { spec: tempFolder() } })).toEqual(passed("/work/code\n"));
    });

    test.skipIf(backend === "podman" || process.getuid() !== 0 || !existsSync("/usr/bin/python3"))(
      "gives root the host's devices on read-only mounts only",
      async () => {
        const script = `import glob, os, pathlib
nodes = [path for path in glob.glob("/dev/*") + glob.glob("/proc/[0-9]*/fd/*") if pathlib.Path(path).is_char_device()]
print(len(nodes) > 4, [path for path in nodes if not os.statvfs(path).f_flag & os.ST_RDONLY])`;
        expect(await run(["/usr/bin/python3", "-c", script])).toEqual(passed("True []\n"));
      },
    );

    test("has four writable places, of which only the scratch folder lasts", async () => {
      const places = { scratch: tempFolder(), readOnly: { spec: tempFolder() } };
      const folders = ["/", "/etc", "/usr/bin", "/work", "/work/spec", "/proc/sys/kernel/hostname"];
      // A container's /dev and /proc are its own.
      if (backend !== "podman") folders.push("/dev", "/proc/self/comm");
      const writable = ["/work/code", "/tmp", "/dev/shm", "/home/builder"];
      const listed = await run(sh('for at; do [ ! -w "$at" ] || echo "$at"; done', ...folders, ...writable), places);
      expect(listed).toEqual(passed(`${writable.join("\n")}\n`));
      await run(sh('for at; do echo >"$at/x"; done', ...writable), places);
      expect(await run(["find", ...writable, "-type", "f"], places)).toEqual(passed("/work/code/x\n"));
    });

    test("empties hundreds of hidden paths, in every mount that shows them", async () => {
      const names = Array.from({ length: 150 }, (_, n) => `пакет ${n}`);
      const files = names.flatMap((name) => [`${name}/index.js`, `${name}.js`]).map((path) => [path, "original"]);
      const folder = tempFolder({ ...Object.fromEntries(files), open: "shown" });
      const alias = join(tempFolder(), "alias");
      symlinkSync(folder, alias);
      const hidden = [...names.flatMap((name) => [name, `${name}.js`, `${name}/index.js`]), "absent"];
      const result = await run(sh("find /work -type f -exec cat {} +"), {
        readOnly: { refs: folder, again: alias, within: join(folder, names[0]) },
        hidden: hidden.map((path) => join(alias, path)),
      });
      expect(result).toEqual(passed("shownshown"));
    });

    test("empties hidden paths in the system's folders and the toolchain", async () => {
      const tools = tempFolder({ "lib/ini/ini.js": "original" });
      const mounts = [...toolchain.mounts, { host: tools, inside: "/opt/tools" }];
      const hidden = [join(tools, "lib/ini"), "/usr/share"];
      const result = await run(["find", "/opt/tools/lib/ini", "/usr/share"], {
        hidden,
        toolchain: { ...toolchain, mounts },
      });
      expect(result).toEqual(passed("/opt/tools/lib/ini\n/usr/share\n"));
    });

    test("keeps a hidden path in the scratch folder where it is", async () => {
      const scratch = tempFolder({ "vendor/ini/ini.js": "original" });
      const places = { scratch, hidden: [join(scratch, "vendor/ini")] };
      await run(sh("mv vendor moved; echo new >vendor/new"), places);
      expect(await run(sh("find . -type f -exec cat {} +"), places)).toEqual(passed("new\n"));
      expect(readFileSync(join(scratch, "vendor/ini/ini.js"), "utf8")).toBe("original");
    });

    test("refuses mounts that make no sense", async () => {
      const folder = tempFolder({ "code/x": "" });
      for (const places of [
        { scratch: join(folder, "code"), hidden: [folder] },
        { readOnly: { spec: join(folder, "absent") } },
        { readOnly: { "../etc": folder } },
        { readOnly: { code: folder } },
      ]) {
        await expect(run(["true"], places)).rejects.toMatchObject({ code: "SANDBOX_BAD_MOUNT" });
      }
    });

    test("lets a command use a loopback server of its own", async () => {
      const script = `const server = net.createServer((socket) => socket.end("hello")).listen(0, "127.0.0.1", () => {
        net.connect(server.address().port, "localhost").pipe(process.stdout); server.unref(); })`;
      expect(await run(["node", "-e", script])).toEqual(passed("hello"));
    });

    test("ends the whole tree when its parent is killed", async () => {
      const { mark, running } = marker(4);
      const argv = sh('setsid sleep "$1" & sleep "$1"', mark);
      const command = { argv, scratch: tempFolder(), readOnly: {}, hidden: [], toolchain, limits: LIMITS };
      const options = { cwd: BUILT, env: { ...process.env, TMPDIR: tempFolder() }, stdio: "ignore" };
      const parent = spawn(process.execPath, parentArgs(backend, command), options);
      onTestFinished(() => parent.kill("SIGKILL"));
      await vi.waitFor(() => expect(running()).toBe(2), 30_000);
      parent.kill("SIGKILL");
      await vi.waitFor(() => expect(running()).toBe(0), 30_000);
    });

    test("passes on no descriptor that its parent inherited", () => {
      const fd = openSync(join(tempFolder({ secret: "secret" }), "secret"));
      onTestFinished(() => closeSync(fd));
      const argv = ["node", "-p", "try { fs.readFileSync(40).length } catch { 0 }"];
      const command = { argv, scratch: tempFolder(), readOnly: {}, hidden: [], toolchain, limits: LIMITS };
      const stdio = Object.assign(Array(40).fill("ignore"), { 1: "pipe", 40: fd });
      const { stdout } = spawnSync(process.execPath, parentArgs(backend, command), { cwd: BUILT, stdio });
      expect(JSON.parse(stdout)).toEqual(passed("0\n"));
    });

    test("leaves no background process behind", async () => {
      const { mark, running } = marker(3);
      expect(await run(sh('setsid sleep "$1" >/dev/null 2>&1 & sleep 0.05', mark))).toEqual(passed(""));
      expect(running()).toBe(0);
    });
  });
}

describe("opening a sandbox", () => {
  test("the self-test finds every gap when nothing confines", async () => {
    const open = await openSandbox({ backend: "none" });
    const hostPaths = (command) => command.argv.map((text) => text.replaceAll("/work/shown", command.readOnly.shown));
    const leaky = {
      run: (command) => {
        const env = { ...process.env, ...command.toolchain.env };
        return open.run({ ...command, argv: hostPaths(command), toolchain: { ...command.toolchain, env } });
      },
    };
    expect(await canaryFaults(leaky)).toEqual([
      "a hidden file could be read",
      "a file outside the mounts could be read",
      "a read-only mount could be written",
      "an environment variable got in",
      "a server on the host could be reached",
    ]);
  });

  test("a probe that never ran is no pass", async () => {
    expect(await canaryFaults({ run: async () => passed("") })).toEqual(["Node did not run in it ()"]);
  });

  test.skipIf(!available.bubblewrap)("auto prefers bubblewrap", async () => {
    expect((await openSandbox({ backend: "auto" })).backend).toBe("bubblewrap");
  });

  test.skipIf(!available.seatbelt)("auto picks Seatbelt on macOS", async () => {
    expect((await openSandbox({ backend: "auto" })).backend).toBe("seatbelt");
  });

  test("auto refuses, with reasons and remedies, when no back end works", async () => {
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("sunos");
    onTestFinished(() => platform.mockRestore());
    await expect(openSandbox({ backend: "auto" })).rejects.toMatchObject({
      code: "SANDBOX_UNAVAILABLE",
      exit: 3,
      message: expect.stringMatching(
        /bubblewrap: it needs linux.*unshare: it needs linux.*seatbelt: it needs darwin[^:]*$/s,
      ),
      remedy: expect.stringMatching(/AppArmor.*--unsafe-no-sandbox/s),
    });
  });
});
