import { type Line, styled, table } from "../output.js";
import type { Dashboard } from "./server.js";

export function linkLines({ urls }: Dashboard): Line[] {
  return [
    "Each address holds its view's token. Give the clean side only its own.",
    ...table([
      ["Bridge", styled("cyan", urls.bridge)],
      ["Dirty room", styled("cyan", urls.dirty)],
      ["Clean room", styled("cyan", urls.clean)],
    ]),
  ];
}
