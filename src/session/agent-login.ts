import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { objectIn } from "../models/calls.js";
import { type Login, type Settings, tableOf } from "../models/presets/preset.js";
import { realPath } from "../support/paths.js";
import { replaceFile } from "../support/replace-file.js";

const POLL_MS = 250;
const MOST_BYTES = 10_000_000;
const RENEWABLE = /token$|expires|refresh/i;
const TOKEN = /^[\w.~+/=:-]{1,16384}$/;

/** The part of the user's login that the agent gets, as one line. Undefined while the file is half written or gone. */
export function loginText({ file, fields }: Login): string | undefined {
  try {
    const stored = Object.entries(JSON.parse(readFileSync(file, "utf8")));
    return JSON.stringify(Object.fromEntries(stored.filter(([name]) => fields?.includes(name) ?? true)));
  } catch {
    return undefined;
  }
}

/**
 * A renewed token voids the one before it. So what the agent renews goes to the user's file, and what the user's own
 * client or another seat renews goes to the agent. `known` is what the agent began with.
 */
export function keepLoginInStep(
  login: Login,
  known: string | undefined,
  socket: Socket,
  failed: (error: unknown) => void,
): void {
  const poll = setInterval(() => {
    const latest = loginText(login) ?? known;
    if (latest !== known && socket.writable) socket.write(`${latest}\n`);
    known = latest;
  }, POLL_MS);
  socket.on("close", () => clearInterval(poll));
  socket.on("data", () => socket.bytesRead > MOST_BYTES && socket.destroy());
  createInterface({ input: socket })
    .on("error", () => {})
    .on("line", (line) => {
      try {
        const stored = JSON.parse(readFileSync(login.file, "utf8"));
        const next = JSON.stringify(renewed(stored, objectIn(line) ?? {}, JSON.parse(known ?? "{}")));
        if (next === JSON.stringify(stored)) return;
        replaceFile(realPath(login.file), next, 0o600);
        known = loginText(login);
      } catch (error) {
        failed(error);
      }
    });
}

/** Only tokens and their times change, so that the file carries nothing else from one seat to the next. */
function renewed(stored: Settings, offered: Settings, known: Settings): Settings {
  const fields = Object.entries(stored).map(([name, old]) => {
    const value = offered[name];
    if (!Object.hasOwn(known, name)) return [name, old];
    if (tableOf(old) === old) return [name, renewed(tableOf(old), tableOf(value), tableOf(known[name]))];
    const fits =
      RENEWABLE.test(name) && typeof value === typeof old && typeof value !== "object" && TOKEN.test(`${value}`);
    return [name, fits && value !== known[name] ? value : old];
  });
  return Object.fromEntries(fields);
}
