import { copyFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { packagePath } from "../../../support/paths.js";
import { shellLine } from "../../../support/text.js";
import type { ScriptKit } from "../kit.js";
import type { Built, Language, Made, Site } from "../language.js";
import { endOfLog, readLeft } from "../leavings.js";
import { RUST_EXAMINER } from "./exam.js";
import { crateNameOf, holdsCrate, libraryManifestOf } from "./manifest.js";
import { needOf, withFetched } from "./need.js";
import { coverageOf } from "./reach.js";
import { Crate } from "./rustdoc.js";
import { surfaceOf } from "./surface.js";

const LACKS_A_DEPENDENCY = /no matching package|offline|failed to (get|load source for|download)/;
const VENDOR =
  "It lacks a dependency. For one that is not on crates.io, give --fetch-command 'mkdir -p .cargo && cargo vendor >.cargo/config.toml'.";
const MEND = "Make `cargo build --lib --offline` work in a copy of this folder alone.";

interface Facts {
  /** The library's file, in Cargo's target folder. */
  file: string;
}

export const RUST: Language<Facts> = {
  name: "Rust",
  examiner: RUST_EXAMINER,
  holds: holdsCrate,
  nameOf: crateNameOf,
  needOf,
  build,
  coverage: coverageOf,
  open,
};

function open({ facts: { file }, ...made }: Made<Facts>): Built {
  return { ...made, scripts: (built) => kitOf(built, made.surface.name, file) };
}

async function build(site: Site, name: string): Promise<Made<Facts> | { failure: string }> {
  const manifest = libraryManifestOf(site.folder, name);
  if (typeof manifest === "string") return { failure: manifest };
  writeFileSync(join(site.scratch, "library.toml"), stringify(manifest));
  copyFileSync(packagePath("adapters", "rust", "panic.rs"), join(site.scratch, "panic.rs"));

  const { exitCode, output, timedOut } = await site.execute(["/bin/sh", "-c", buildScript(site, name)]);
  if (exitCode !== 0) {
    const remedy = LACKS_A_DEPENDENCY.test(output) ? VENDOR : MEND;
    return {
      failure: `Cargo ${timedOut ? "ran out of time" : "failed"}:\n${endOfLog(output)}\n${remedy}`,
    };
  }
  const crate = readLeft(site.scratch, `target/doc/${name}.json`, Crate);
  if (!crate) return { failure: "The crate's names cannot be read from rustdoc's JSON. Try a current stable Rust." };

  const isMacros = manifest.lib["proc-macro"] ?? manifest.lib.proc_macro;
  const file = `lib${name}.${isMacros ? (process.platform === "darwin" ? "dylib" : "so") : "rlib"}`;
  return { surface: surfaceOf(crate, name), unchecked: [], facts: { file } };
}

/** rustdoc's JSON is unstable. `RUSTC_BOOTSTRAP` allows it, and does not reach the library that scripts link. */
function buildScript({ root, fetched }: Site, name: string): string {
  const flags = "--lib --offline --quiet --target-dir ../target -- --cap-lints allow";
  return `set -e
mkdir crate
tar -C ${shellLine([root])} --exclude=./target --exclude=./.git -cf - . | tar -C crate --no-same-owner -xf -
chmod -R u+w crate
${withFetched(fetched, "crate")}
cd crate
rm -f Cargo.toml rust-toolchain rust-toolchain.toml
cp ../library.toml Cargo.toml
cargo rustc ${flags}
RUSTC_BOOTSTRAP=${shellLine([name])} cargo rustdoc ${flags} -Z unstable-options --output-format json`;
}

/** Each script is a crate of its own, so that none sees another's traits or statics. */
function kitOf(built: string, name: string, file: string): ScriptKit {
  const one = `cd "$1" || exit 0
{ echo; cat "$built/panic.rs"; } >>main.rs
rustc main.rs -o program --edition 2021 --cap-lints allow --error-format short -C codegen-units=1 -C strip=symbols \\
  -L "dependency=$built/target/debug/deps" --extern ${shellLine([name])}="$built"/target/debug/${shellLine([file])} >log 2>&1 ||
  { printf "The script does not compile: "; cat log; } >refusal`;
  const linking = `built=$(cd ${shellLine([built])} && pwd); export built`;
  return {
    file: "main.rs",
    linking,
    compile: (folder, numbers) => `${linking}
cd ${shellLine([folder])} && echo ${numbers.join(" ")} | xargs -n 1 -P ${availableParallelism()} ${shellLine(["/bin/sh", "-c", one, "sh"])}`,
  };
}
