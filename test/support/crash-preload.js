// Loaded into the real CLI with --import. It counts the calls that change the disk or start a program, and brings on
// the fault that CRASH_FAULT describes: see `life` in crash.js.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { constants } from "node:os";

const NEED_ROOM = ["writeFileSync", "writeSync", "mkdirSync", "mkdtempSync"];
const NEED_NONE = ["renameSync", "rmSync", "rmdirSync", "truncateSync", "fsyncSync", "fdatasyncSync"];

const fault = JSON.parse(process.env.CRASH_FAULT);
const real = { ...fs };
const counts = { disk: 0, program: 0 };
let nested = false;
let counting = !fault.underWay;

for (const name of [...NEED_ROOM, ...NEED_NONE]) watch(fs, name, "disk");
watch(childProcess, "spawn", "program");
syncBuiltinESMExports();
process.on("exit", () => real.writeSync(2, `\ncounts ${JSON.stringify(counts)}\n`));

function watch(module, name, kind) {
  const original = module[name];
  module[name] = (...args) => {
    counting ||= /"type":"(tool\.called|session\.ended|model\.replied)"/.test(args[1]);
    if (!counting || nested || args[0] === 1 || args[0] === 2) return original(...args);
    nested = true;
    try {
      counts[kind] += 1;
      if (counts[kind] >= fault[kind]) strike(name, args, counts[kind] === fault[kind]);
      return original(...args);
    } finally {
      nested = false;
    }
  };
}

function strike(name, args, first) {
  if (fault.kind === "no-space") refuse(name, args);
  else if (!first) return;
  else if (fault.kind === "fill") fill(fault.ballast);
  else if (name === "spawn") setTimeout(die, fault.delayMs);
  else {
    if (fault.torn) writeHalf(name, args);
    die();
  }
}

function die() {
  process.kill(fault.group ? -process.pid : process.pid, "SIGKILL");
}

function writeHalf(name, [target, data, ...rest]) {
  if (name.startsWith("write")) real.writeFileSync(target, data.slice(0, data.length >> 1), rest.find(isOptions));
}

function isOptions(value) {
  return typeof value === "object";
}

function refuse(name, args) {
  if (!NEED_ROOM.includes(name) || (name === "mkdirSync" && real.existsSync(args[0]))) return;
  writeHalf(name, args);
  const details = { code: "ENOSPC", errno: -constants.errno.ENOSPC, syscall: "write" };
  throw Object.assign(new Error("ENOSPC: no space left on device, write"), details);
}

function fill(ballast) {
  try {
    for (;;) real.appendFileSync(ballast, Buffer.alloc(1 << 20));
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
}
