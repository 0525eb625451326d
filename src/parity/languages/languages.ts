import { C, CPP } from "./c/c.js";
import { GO } from "./go/go.js";
import { java } from "./java/java.js";
import type { Language } from "./language.js";
import { rust } from "./rust/rust.js";

/** The first that holds a folder is its language. */
export const LANGUAGES: readonly Language[] = [rust, GO, java, CPP, C];
