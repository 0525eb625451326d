import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { shellLine } from "../../support/text.js";
import { leftIn, shell } from "../languages/c/archive.js";
import { includesOf, linkedKit, SANITIZERS } from "../languages/c/compiler.js";
import { type Layout, layoutOf } from "../languages/c/layout.js";
import type { Language, Made, Site } from "../languages/language.js";
import { endOfLog } from "../languages/leavings.js";
import { crateNameOf, holdsCrate, libraryManifestOf, offersCLibrary } from "../languages/rust/manifest.js";
import { withFetched } from "../languages/rust/need.js";

const SHARED = process.platform === "darwin" ? "dylib" : "so";
const NOT_FOR_C =
  'The crate builds no library for C. Give its [lib] in Cargo.toml `crate-type = ["cdylib", "staticlib"]`.';
const UNCHECKED: Record<string, string[]> = {
  whole: [],
  scripts: [
    "Rust's AddressSanitizer does not work with this C compiler, so an invalid access in the crate may go unseen.",
  ],
  none: ["The sanitizers do not work here, so leaks and invalid accesses may go unseen."],
};

interface Facts {
  flags: string;
}

/** A crate as C programs see it. Its surface has only the paths of the headers that it ships. */
export const RUST_FOR_C: Language<Facts> = {
  name: "Rust",
  holds: holdsCrate,
  nameOf: crateNameOf,
  build,
  open: ({ facts: { flags }, ...made }, folder) => ({
    ...made,
    scripts: (built) => linkedKit("script.c", linkingOf(built, flags, headersOf(folder))),
  }),
};

async function build(site: Site, name: string): Promise<Made<Facts> | { failure: string }> {
  const manifest = libraryManifestOf(site.folder, "rebuilt");
  if (typeof manifest === "string") return { failure: manifest };
  if (!offersCLibrary(site.folder)) return { failure: NOT_FOR_C };
  writeFileSync(join(site.scratch, "library.toml"), stringify(manifest));
  const { isDone, log } = await shell(site, buildScript(site));
  if (!isDone) return { failure: `Cargo failed:\n${endOfLog(log)}` };

  const sanitized = leftIn(site, "sanitized")?.trim() ?? "none";
  const paths = headersOf(site.folder).headers.flatMap((header) =>
    header.split("/").map((_, from, parts) => parts.slice(from).join("/")),
  );
  return {
    surface: { name, entries: paths.map((path) => ({ path, name: "", kind: "module" })) },
    unchecked: UNCHECKED[sanitized] ?? [],
    facts: { flags: site.isTimed ? "-O2" : sanitized === "none" ? "" : SANITIZERS },
  };
}

/** Rust's sanitizer is unstable. The switch that allows it gives the crate itself no unstable feature. */
function buildScript({ root, fetched, isTimed }: Site): string {
  const cargo = "cargo rustc --lib --offline --quiet --target-dir ../target --crate-type cdylib";
  const library = (flags: string, more = "") => `${cargo} ${flags} -- --cap-lints allow ${more}`;
  const keep = (profile: string) => `cp ../target/${profile}/librebuilt.${SHARED} ..`;
  const prepare = `mkdir tree
tar -C ${shellLine([root])} --exclude=./target --exclude=./.git -cf - . | tar -C tree --no-same-owner -xf - || exit
chmod -R u+w tree
${withFetched(fetched, "tree")}
cd tree
rm -f Cargo.toml rust-toolchain rust-toolchain.toml
cp ../library.toml Cargo.toml`;
  if (isTimed) return `${prepare}\n${library("--release")} && ${keep("release")}`;
  return `${prepare}
starts() {
  echo 'int main(void) { return 0; }' | cc ${SANITIZERS} -x c - -x none "$@" -Wl,-rpath,"$built" -o ../empty &&
    ../empty && ../empty && ../empty
} >/dev/null 2>&1
starts && echo scripts >../sanitized &&
  RUSTC_BOOTSTRAP=1 ${library("", "-Zsanitizer=address -Zallow-features=")} 2>/dev/null && ${keep("debug")} &&
  starts -Wl,--no-as-needed "$built/librebuilt.${SHARED}" && echo whole >../sanitized && exit
${library("")} && ${keep("debug")}`;
}

function linkingOf(built: string, flags: string, layout: Layout): string {
  const library = `"$built/librebuilt.${SHARED}" -Wl,-rpath,"$built"`;
  return `built=$(cd ${shellLine([built])} && pwd -P)
linked() { cc -Werror=implicit-function-declaration ${flags} ${includesOf(layout)} "$@" ${library} -lm -pthread; }`;
}

function headersOf(folder: string): Layout {
  const layout = layoutOf(folder);
  return { ...layout, headers: layout.headers.filter((path) => !/^(target|vendor)\//.test(path)) };
}
