import type { Language } from "./language.js";

/** The first that holds a folder is its language. */
export const LANGUAGES: readonly Language[] = [];
