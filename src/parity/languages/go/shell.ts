import { shellLine } from "../../../support/text.js";
import type { ScriptKit } from "../kit.js";
import type { Site } from "../language.js";

/** Every build has the same flags, and no path in its keys, so that the cache holds from any scratch. */
export const SET_UP = `top=$(pwd -P)
export GOCACHE="$top/cache" GOWORK=off GOFLAGS='-trimpath -buildvcs=false -gcflags=all=-dwarf=false -ldflags=-w'`;
/** What scripts and tests often import. Later runs cannot add to the cache. */
const USUAL =
  "bufio bytes context encoding/hex encoding/json log math/big math/rand regexp sort testing testing/internal/testdeps unicode/utf16";
const AT_ONCE = 4;
const TOOLS = `(cd tools; go build -o "$top/describe" ./describe; go build ${USUAL})`;

/** Leaves `describe`, `covdata`, and the usual standard packages in Go's `cache`. */
export const WARM_UP = `${SET_UP}\n${TOOLS}\ngo build -o covdata cmd/covdata && go build runtime/coverage || :`;

/**
 * Leaves the module in `module`, Go's `cache`, `surface.json`, the `adapter`, and a `program` if the root package is one.
 * `tools` must hold adapters/go. A go.mod whose requirements cannot be loaded loses them, since tests alone may need them.
 */
export function buildScript({ root, isWarm, fetched }: Site, ownName: string, name: string): string {
  return `${SET_UP}
own=${shellLine([ownName])} name=${shellLine([name])}
${isWarm ? "" : TOOLS}
${fetched ? `modules=$(cd ${shellLine([fetched])}/go; pwd -P)` : "modules="}
mkdir module
tar -C ${shellLine([root])} --exclude=.git -cf module.tar .
tar -C module -xf module.tar
rm module.tar
chmod -R u+w module
cd module
if [ ! -f go.mod ]; then go mod init "$own" 2>/dev/null
elif [ -n "$modules" ]; then
  # Go passes over the vendor folder of a module that is older than 1.14.
  grep -Eq '^go 1[.](1[4-9]|[2-9][0-9])' go.mod || go mod edit -go=1.16
  # The listing fills in what go.sum lacks.
  (export GOMODCACHE="$modules" GOFLAGS=-mod=mod; go list -e -deps -test ./... >/dev/null; go mod vendor -e)
elif [ ! -d vendor ] && ! go list -deps ./... >/dev/null 2>&1; then
  version=$(grep '^go ' go.mod || :)
  rm go.mod
  printf 'module %s\\n%s\\n' "$own" "$version" >go.mod
fi
if [ "$own" != "$name" ]; then go mod edit -module "$name"; ../describe rename "$own" "$name"; fi
go list -e -deps -export -json ./... >../packages.json
../describe list ../surface.json ../tools/calls/table.go <../packages.json
go build -o ../adapter ../tools/calls/*.go
if [ "$(go list -e -f '{{.Name}}' . 2>/dev/null)" = main ]; then go build -o ../program .; fi`;
}

/** A script is built from within the module, so that it finds what is vendored, and lies outside it, as a user's does. */
export function scriptKit(built: string): ScriptKit {
  const from = shellLine([built]);
  return {
    file: "main.go",
    linking: `${SET_UP}\nbuilt=$(cd ${from} && pwd -P)`,
    compile: (folder, numbers) => `${SET_UP}
export GOCACHE="$top"/${shellLine([folder])}/cache
cp -R ${from}/cache "$GOCACHE"; chmod -R u+w "$GOCACHE"
cd ${from}/module || exit
one() {
  place=$top/${shellLine([folder])}/$1
  said=$(go build -o "$place/program" "$place/main.go" 2>&1) && [ -x "$place/program" ] && return
  printf 'The script does not compile: %s' "\${said:-it is no package main}" |
    sed -e 's/# command-line-arguments//' -e 's|^[^ ]*/main\\.go:|main.go:|' >"$place/refusal"
}
${numbers.map((number, at) => `one ${number} &${at % AT_ONCE === 0 ? " wait" : ""}`).join("\n")}
wait`,
  };
}
