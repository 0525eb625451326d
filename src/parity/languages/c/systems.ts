import { shellLine } from "../../../support/text.js";
import { type Layout, textOf } from "./layout.js";

/** One way to build the copy in `tree`. Its shell code leaves object files there or in `build`. */
export interface BuildSystem {
  name: string;
  programs: string[];
  code: string;
}

const EXTRAS = /TEST|EXAMPLE|SAMPLE|BENCH|FUZZ|DOC/i;
const NEGATED = /(^|[_-])(NO|DISABLE|SKIP|WITHOUT)[_-]/i;
const PREFIX = '"$built/installed"';
/** A header that the build wrote may be installed in a folder of its own. */
const INSTALLED = `find installed -type f >installed.txt
mkdir -p generated && cp -R installed/include/*/* generated
exit 0`;

/** Those that the tree has files for, the likeliest to work first. The user's `command` replaces them all. */
export function systemsOf(layout: Layout, flags: string, command?: string): BuildSystem[] {
  const has = (pattern: RegExp) => layout.files.some((file) => pattern.test(file));
  const exported = `export CFLAGS='${flags}' CXXFLAGS='${flags}'`;
  const compilers = `CC='cc ${flags}' CXX='c++ ${flags}'`;
  if (command)
    return [{ name: "own", programs: [], code: `export ${compilers}\ncd tree && sh -c ${shellLine([command])}` }];
  const isConfigured = has(/^configure$/);
  const systems: (BuildSystem | false)[] = [
    has(/^CMakeLists\.txt$/) && {
      name: "CMake",
      programs: ["cmake", "make"],
      code: `${exported}
cmake -S tree -B build ${cmakeOptions(layout)} -DCMAKE_INSTALL_PREFIX=${PREFIX} && cmake --build build -j 2 || exit
cmake --install build\n${INSTALLED}`,
    },
    has(/^meson\.build$/) && {
      name: "Meson",
      programs: ["meson", "ninja"],
      code: `${exported} LDFLAGS='${flags}'
meson setup build tree --prefix=${PREFIX} --buildtype=plain --default-library=static --wrap-mode=nodownload \\
  -Db_lundef=false ${mesonOptions(layout)} && ninja -C build -j 2 || exit
meson install -C build --quiet\n${INSTALLED}`,
    },
    (isConfigured || has(/^configure\.(ac|in)$/)) && {
      name: "Autotools",
      programs: isConfigured ? ["make"] : ["autoreconf", "make"],
      // With one time for all files, Make does not try to make `configure` again.
      code: `${exported}
: >now && find tree -type f -exec touch -r now {} +
(cd tree && ${isConfigured ? "" : "autoreconf -fi && "}sh ./configure --prefix=${PREFIX} --disable-shared && make -j 2) || exit
make -C tree install\n${INSTALLED}`,
    },
    has(/^(GNUm|M|m)akefile$/) && { name: "Make", programs: ["make"], code: `make -C tree ${compilers}` },
  ];
  return systems.filter((system) => system !== false);
}

function cmakeOptions(layout: Layout): string {
  const names = [...textOf(layout, "CMakeLists.txt").matchAll(/option\s*\(\s*(\w+)/gi)].map(([, name = ""]) => name);
  return ["BUILD_TESTING", "BUILD_SHARED_LIBS", ...names.filter(isExtra)].map((name) => `-D${name}=OFF`).join(" ");
}

function mesonOptions(layout: Layout): string {
  const text = textOf(layout, "meson.options") + textOf(layout, "meson_options.txt");
  return [...text.matchAll(/option\s*\(\s*'([\w-]+)'\s*,\s*type\s*:\s*'(boolean|feature)'/g)]
    .filter(([, name = ""]) => isExtra(name))
    .map(([, name, type]) => `-D${name}=${type === "boolean" ? "false" : "disabled"}`)
    .join(" ");
}

function isExtra(option: string): boolean {
  return EXTRAS.test(option) && !NEGATED.test(option);
}
