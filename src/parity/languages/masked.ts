const NOT_CODE =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bR"(\w*)\([\s\S]*?\)\1"|"(?:[^"\\\n]|\\[\s\S])*"|'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'/g;

/** Code of the C family, with blanks in the place of its comments and literals. */
export function masked(text: string): string {
  return text.replace(NOT_CODE, blank);
}

export function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}
