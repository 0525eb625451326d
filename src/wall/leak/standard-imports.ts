const C_HEADERS =
  "assert|complex|ctype|errno|fcntl|fenv|float|inttypes|iso646|limits|locale|math|pthread|setjmp|signal|" +
  "std(?:align|arg|atomic|bool|def|int|io|lib|noreturn)|strings?|tgmath|threads|time|uchar|unistd|wchar|wctype";
/** Those of C++ have no extension. */
export const STANDARD_HEADER = String.raw`[a-z_]{1,20}|(?:sys|arpa|netinet)/[a-z]{1,12}\.h|(?:${C_HEADERS})\.h`;
const IMPORT = new RegExp(
  String.raw`#[ \t]*include[ \t]*<(?:${STANDARD_HEADER})>|\bimport java(?:\.\w{1,30}){1,4};`,
  "g",
);

/** A whole program starts with the same few imports as any other, so those are blanked. Offsets stay as they are. */
export function withoutStandardImports(text: string): string {
  return /\bmain\s*\(/.test(text) ? text.replace(IMPORT, (line) => " ".repeat(line.length)) : text;
}
