const C_HEADERS =
  "assert|complex|ctype|errno|fcntl|fenv|float|inttypes|iso646|limits|locale|math|pthread|setjmp|signal|" +
  "std(?:align|arg|atomic|bool|def|int|io|lib|noreturn)|strings?|tgmath|threads|time|uchar|unistd|wchar|wctype";
/** Those of C++ have no extension. */
export const STANDARD_HEADER = String.raw`[a-z_]{1,20}|(?:sys|arpa|netinet)/[a-z]{1,12}\.h|(?:${C_HEADERS})\.h`;
const IMPORT = new RegExp(
  String.raw`#[ \t]*include[ \t]*<(?:${STANDARD_HEADER})>|\bimport java(?:\.\w{1,30}){1,4};`,
  "g",
);
const PYTHON_MODULE =
  "(?:base64|codecs|collections|contextlib|copy|datetime|decimal|functools|hashlib|io|itertools|json|math|os|pathlib|" +
  "pickle|re|shutil|struct|subprocess|sys|tempfile|time|warnings|zlib)";
const PYTHON_IMPORT = new RegExp(
  String.raw`^(?:import ${PYTHON_MODULE}(?:, ${PYTHON_MODULE})*|from ${PYTHON_MODULE} import \w{1,30}(?:, \w{1,30})?)$`,
  "gm",
);

/** A whole program starts with the same few imports as any other, so those are blanked. Offsets stay as they are. */
export function withoutStandardImports(text: string, isOfCase = false): string {
  const blank = (line: string) => " ".repeat(line.length);
  const script = isOfCase ? text.replace(PYTHON_IMPORT, blank) : text;
  return /\bmain\s*\(/.test(text) ? script.replace(IMPORT, blank) : script;
}
