export type CorpusFile = {
  path: string;
  text: string;
  category: "code" | "test" | "doc" | "licence" | "config" | "other";
};

export type CorpusInput = {
  files: Iterable<CorpusFile>;
  declaredNames: Iterable<string>;
  /** The user's own private terms. They always block. */
  deniedTerms: string[];
  /** Absolute source roots. */
  rootPaths: string[];
  /** Texts of the approved references. What they contain is exempt. */
  references: Iterable<string>;
};

export type Corpus = { readonly files: readonly CorpusFile[] };

export function buildCorpus(input: CorpusInput): Corpus {
  return { files: [...input.files] };
}
