import { C, CPP } from "./c/c.js";
import { GO } from "./go/go.js";
import { JAVA } from "./java/java.js";
import type { Language } from "./language.js";
import { RUST } from "./rust/rust.js";

/** The first that holds a folder is its language. */
export const LANGUAGES: readonly Language[] = [RUST, GO, JAVA, CPP, C];
