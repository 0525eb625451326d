/** Greek, Cyrillic, letter-like, circled, full-width and mathematical characters. */
const FOLDABLE = /[\u0370-\u052f\u2100-\u217f\u24b6-\u24e9\uff01-\uff5e]|\ud835[\udc00-\udfff]/g;
/** Each is listed if either of its cases looks Latin, so that a word in these scripts still matches in any case. */
const CONFUSABLE = "авекмнорстухѕіјһԁԛԝαβεζηικμνορτυχ";
const LATIN = "abekmhopctyxsijhdqwabezhikmnoptyx";

/** Puts ASCII in place of what looks like it. Every offset stays, so a form that would grow, like `ﬁ`, is left. */
export function foldLookAlikes(text: string): string {
  return text.replace(FOLDABLE, (character) => {
    const plain = character.normalize("NFKC");
    if (plain.length !== 1) return character;
    const lowerCase = plain.toLowerCase();
    const latin = LATIN[CONFUSABLE.indexOf(lowerCase)];
    const folded = plain === lowerCase ? latin : latin?.toUpperCase();
    return (folded ?? plain).padEnd(character.length, "\u200b");
  });
}
