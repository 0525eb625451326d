// The packages that scripts/training-texts.js reads, and how each holds its translations.

/** By file name: the language, its scripts, its JupyterLab pack, and its locales where they differ from the name. */
export const LANGUAGES = {
  en: { name: "English", script: "Latin" },
  ru: { name: "Russian", script: "Cyrillic", jupyter: "ru-RU" },
  bg: { name: "Bulgarian", script: "Cyrillic" },
  el: { name: "Greek", script: "Greek", jupyter: "el-GR" },
  he: { name: "Hebrew", script: "Hebrew", jupyter: "he-IL", locales: ["he", "he_IL", "iw"] },
  th: { name: "Thai", script: "Thai" },
  tr: { name: "Turkish", script: "Latin", jupyter: "tr-TR" },
  hu: { name: "Hungarian", script: "Latin", jupyter: "hu-HU" },
  ja: { name: "Japanese", script: "Han Hiragana Katakana", jupyter: "ja-JP" },
  ko: { name: "Korean", script: "Hangul", jupyter: "ko-KR" },
  "zh-Hans": { name: "Simplified Chinese", script: "Han", jupyter: "zh-CN", locales: ["zh", "zh_Hans", "zh_CN"] },
  "zh-Hant": { name: "Traditional Chinese", script: "Han", jupyter: "zh-TW", locales: ["zh_Hant", "zh_TW"] },
  fr: { name: "French", script: "Latin" },
  de: { name: "German", script: "Latin" },
  es: { name: "Spanish", script: "Latin" },
  pt: { name: "Portuguese", script: "Latin", locales: ["pt", "pt_BR", "pt_PT"] },
  it: { name: "Italian", script: "Latin" },
  nl: { name: "Dutch", script: "Latin" },
  sv: { name: "Swedish", script: "Latin" },
  da: { name: "Danish", script: "Latin" },
  fi: { name: "Finnish", script: "Latin" },
};

const CATALOGS = { files: /locale\/([^/]+)\/LC_MESSAGES\/[^/]+\.mo$/, read: readCatalog };
const BSD = { licence: "BSD-3-Clause", says: /Redistribution\s+and\s+use\s+in\s+source\s+and\s+binary\s+forms/ };
const WHEEL_LICENCE = /\.dist-info\/(licenses\/)?LICENSE(\.rst|\.txt)?$/;

/** `files` captures the locale. The file that `notice` names must say `says`, and is copied into the README. */
export const SOURCES = [
  {
    npm: "scratch-l10n",
    version: "3.18.357",
    holds: "The Scratch website and editor",
    ...BSD,
    notice: /^package\/LICENSE$/,
    files: /^package\/(?:www|editor)\/[^/]+\/([^/]+)\.json$/,
    read: readJson,
  },
  {
    npm: "cldr-annotations-full",
    version: "46.0.0",
    holds: "Everyday words: the names and keywords of emoji",
    licence: "Unicode-3.0",
    says: /UNICODE LICENSE V3/,
    notice: /^package\/LICENSE$/,
    files: /^package\/annotations\/([^/]+)\/annotations\.json$/,
    read: readAnnotations,
  },
  { pypi: "Django", version: "5.1.4", holds: "Messages", ...BSD, notice: WHEEL_LICENCE, ...CATALOGS },
  { pypi: "wagtail", version: "6.3.1", holds: "Messages", ...BSD, notice: WHEEL_LICENCE, ...CATALOGS },
  {
    pypi: "Sphinx",
    version: "8.1.3",
    holds: "Messages",
    ...BSD,
    licence: "BSD-2-Clause",
    notice: WHEEL_LICENCE,
    ...CATALOGS,
  },
  {
    npm: "@openui5/sap.m",
    version: "1.120.0",
    holds: "Messages",
    licence: "Apache-2.0",
    says: /Apache License\s+Version 2\.0/,
    notice: /^package\/LICENSE\.txt$/,
    credit: "Copyright SAP SE or an SAP affiliate company and OpenUI5 contributors.",
    files: /\/messagebundle_(\w+)\.properties$/,
    read: readProperties,
  },
  ...Object.values(LANGUAGES)
    .filter(({ jupyter }) => jupyter)
    .map(({ jupyter }) => ({
      pypi: `jupyterlab-language-pack-${jupyter}`,
      version: "4.5.post3",
      holds: "Messages",
      ...BSD,
      notice: WHEEL_LICENCE,
      ...CATALOGS,
    })),
];

function readJson(bytes) {
  return Object.values(JSON.parse(bytes.toString())).filter((text) => typeof text === "string");
}

function readAnnotations(bytes) {
  const seen = new Set();
  const isNew = (words) => !seen.has(words) && seen.add(words);
  return Object.values(JSON.parse(bytes.toString()).annotations.annotations).map(({ tts = [], default: words = [] }) =>
    [...tts, ...words].filter(isNew).join(" "),
  );
}

function readProperties(bytes) {
  const unescaped = (_, hex, letter) => (hex ? String.fromCharCode(parseInt(hex, 16)) : letter.replace(/[nrt]/, " "));
  return [...bytes.toString().matchAll(/^\w[^=\n]*=(.*)$/gm)].map(([, text]) =>
    text.replace(/\\(?:u([\da-f]{4})|(.))/gi, unescaped).replaceAll("''", "'"),
  );
}

/** The translations in a little-endian gettext catalog: the first form of each, without the header. */
function readCatalog(bytes) {
  const text = (table, index) => {
    const entry = bytes.readUInt32LE(table) + 8 * index;
    const start = bytes.readUInt32LE(entry + 4);
    return bytes.toString("utf8", start, start + bytes.readUInt32LE(entry)).split("\0")[0];
  };
  return Array.from({ length: bytes.readUInt32LE(8) }, (_, index) => [text(12, index), text(16, index)])
    .filter(([message, translation]) => message && message !== translation)
    .map(([, translation]) => translation);
}
