// Each side is a pinned npm package and its files. The pairs are model-labelled from the projects' own statements.
const pairs = (table) =>
  table
    .trim()
    .split("\n")
    .map((row) => row.split("|").map((side) => side.trim().split(" ")))
    .map((sides) => sides.map(([spec, ...globs]) => ({ spec, globs })));

/** Rivals that do the same job. */
export const INDEPENDENT = pairs(`
ini@4.1.3 lib/ini.js | js-ini@1.6.0 lib/**/*.js
minimist@1.2.8 index.js | arg@5.0.2 index.js
commander@12.1.0 lib/*.js | cac@6.7.14 dist/index.mjs
papaparse@5.4.1 papaparse.js | csv-parse@5.5.6 lib/**/*.js
semver@7.6.3 classes/*.js functions/*.js internal/*.js ranges/*.js | compare-versions@6.1.1 lib/esm/*.js
lru-cache@6.0.0 index.js | quick-lru@6.1.2 index.js
marked@4.3.0 src/*.js | markdown-it@14.1.0 lib/**/*.mjs
minimatch@3.1.2 minimatch.js | picomatch@2.3.1 lib/*.js
js-yaml@4.1.0 lib/**/*.js | yaml@2.5.1 dist/**/*.js
@iarna/toml@2.2.5 lib/*.js stringify.js parse*.js | smol-toml@1.3.1 dist/*.js
acorn@8.12.1 dist/acorn.mjs | esprima@4.0.1 dist/esprima.js
mustache@4.2.0 mustache.js | hogan.js@3.0.2 lib/*.js
qs@6.13.0 lib/*.js | query-string@9.1.0 base.js
js-md5@0.8.3 src/md5.js | blueimp-md5@2.19.0 js/md5.js
diff-match-patch@1.0.5 index.js | diff@5.2.0 lib/index.mjs
`);

/** An original, then a fork, a later version or a minified build of it. */
export const DERIVED = pairs(`
diff-match-patch@1.0.5 index.js | fast-diff@1.3.0 diff.js
cookie@0.6.0 index.js | cookie-es@1.2.2 dist/index.mjs
marked@4.3.0 src/*.js | marked@12.0.2 lib/marked.esm.js
minimatch@3.1.2 minimatch.js | minimatch@9.0.5 dist/esm/*.js
path-to-regexp@2.4.0 index.js | path-to-regexp@6.2.2 dist.es2015/index.js
remarkable@1.7.4 lib/**/*.js | markdown-it@14.1.0 lib/**/*.mjs
minimist@1.2.8 index.js | yargs-parser@2.4.1 index.js lib/*.js
mustache@4.2.0 mustache.js | mustache@4.2.0 mustache.min.js
js-yaml@4.1.0 lib/**/*.js | js-yaml@4.1.0 dist/js-yaml.min.js
`);
