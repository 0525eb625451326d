import { UserError } from "../support/errors.js";

const API_KINDS = ["anthropic", "openai", "compatible", "azure", "bedrock", "vertex"] as const;

export type ApiSeat = { kind: (typeof API_KINDS)[number]; id: string };

/** Who plays a role. */
export type Seat =
  ApiSeat | { kind: "external" } | { kind: "agent"; command: string } | { kind: "replay"; folder: string };

export const DEFAULT_MODELS = { anthropic: "anthropic:claude-opus-5-5", openai: "openai:gpt-6.2-sol" } as const;

/** Only the first colon divides the name: ids such as `qwen3:8b` and folders may hold more. */
export function parseSeat(name: string): Seat {
  if (name === "external") return { kind: "external" };
  const [, kind, rest = ""] = /^([a-z]+):(\P{Cc}+)$/u.exec(name) ?? [];
  if (kind === "replay") return { kind, folder: rest };
  if (kind === "agent" && rest.trim()) return { kind, command: rest.trim() };
  const api = API_KINDS.find((known) => known === kind);
  if (api && !/\s/.test(rest)) return { kind: api, id: rest };
  throw new UserError("UNKNOWN_MODEL", `${JSON.stringify(name)} does not name a model.`, {
    remedy:
      "Use anthropic:<id>, openai:<id>, compatible:<id> (with --base-url), azure:<deployment>, bedrock:<id>, vertex:<id>, " +
      "agent:claude-code, agent:codex, agent:<command>, external or replay:<folder>, " +
      `such as ${DEFAULT_MODELS.anthropic}.`,
  });
}
