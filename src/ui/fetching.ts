import type { Consent } from "../original/fetching.js";
import { serial } from "../support/serial.js";
import { hasTerminal, note } from "./output.js";

/** Fetching is approved by its flag, or by a person who is shown the commands. */
export function consentOf(isGiven: boolean | undefined, interactive: boolean): Consent {
  const inTurn = serial();
  const show = (words: string[]) => {
    if (hasTerminal(process.stderr)) process.stderr.write("\r\x1b[K");
    note(...words, "");
  };
  const ask = (words: string[]) =>
    inTurn(async () => {
      const { confirm } = await import("@clack/prompts");
      show(words);
      return (await confirm({ message: "Fetch it?", initialValue: false })) === true;
    });
  return { isGiven, show, ask: interactive ? ask : undefined };
}
