import type { Setup } from "../original/setup.js";
import { offerOf, readAbi } from "../parity/abi/abi.js";
import { withAbi } from "../parity/abi/kit.js";
import { offersCLibrary } from "../parity/languages/rust/manifest.js";
import { UserError } from "../support/errors.js";
import type { ParityRequest } from "./report.js";
import type { Tree } from "./tree.js";

/** It is asked for, or the new code for a C original is a crate that builds a C library. Throws where it cannot be had. */
export function isSameAbi(
  { sameAbi }: ParityRequest,
  { original, candidate }: Record<"original" | "candidate", Setup>,
): boolean {
  if (!sameAbi) return original.language === "C" && candidate.language === "Rust" && offersCLibrary(candidate.root);
  if (original.language === "C" && /^(C|Rust)$/.test(candidate.language)) return true;
  const found = `The original is in ${original.language}, and the new code in ${candidate.language}.`;
  throw new UserError("BAD_ABI", `--same-abi is for a C original, with new code in C or Rust. ${found}`, {
    remedy: "Leave out --same-abi, or check both folders.",
  });
}

/** Both built sides, with the surfaces that linked programs show, and with scripts whose leaks count. */
export async function underOneAbi(original: Tree, candidate: Tree): Promise<[Tree, Tree]> {
  const { surface } = original;
  if ("not_loaded" in surface) return [original, candidate];
  const abi = await original.withSubject((subject) => readAbi(subject, surface));
  if ("failure" in abi) return [{ ...original, surface: { not_loaded: abi.failure } }, candidate];
  const first: Tree = {
    ...original,
    surface: abi.surface,
    withSubject: (work) => original.withSubject((subject) => work(withAbi(subject))),
  };

  const own = candidate.surface;
  if ("not_loaded" in own) return [first, candidate];
  const offer = await candidate.withSubject((subject) => offerOf(subject, own, abi, false));
  const second: Tree = {
    ...candidate,
    surface: "failure" in offer ? { not_loaded: offer.failure } : offer.surface,
    unchecked: [...candidate.unchecked, ...("failure" in offer ? [] : offer.unchecked)],
    withSubject: (work) => candidate.withSubject((subject) => work(withAbi(subject, abi.declarations))),
  };
  return [first, second];
}
