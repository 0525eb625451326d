import { foldersAbove } from "./plan.js";

/** Never `/System` as a whole: the data volume, with every home folder, is mounted below it. */
const APPLE_FOLDERS = [
  ...["/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple"],
  ...["/Library/Developer/CommandLineTools", "/Applications/Xcode.app", "/Library/Java/JavaVirtualMachines"],
  ...["/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select", "/private/etc/ssl"],
  ...["/opt/homebrew/etc/openssl@3", "/usr/local/etc/openssl@3"].map((folder) => `${folder}/openssl.cnf`),
];

/** Listed by name, since `kern.procargs2` would give away the environment of the user's other processes. */
const KERNEL_FACTS = [
  ...["argmax", "boottime", "hostname", "maxfilesperproc", "maxproc", "ngroups", "secure_kernel", "usrstack64"],
  ...["osproductversion", "osrelease", "ostype", "osvariant_status", "osversion", "version"],
].map((name) => `(sysctl-name "kern.${name}")`);

/** `deny default` leaves `process-info*` open. dyld reads the root folder itself. */
const BASE = `(version 1)
(deny default)
(deny network*)
(deny process-info*)
(allow process-fork)
(allow process-info* signal (target same-sandbox))
(allow ipc-posix-sem)
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name "vm.loadavg")
  (sysctl-name "sysctl.proc_cputype") ${KERNEL_FACTS.join(" ")})
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/private/etc/localtime") (literal "/private/var/db/xcode_select_link"))
(allow file-read-metadata (literal "/etc") (literal "/tmp") (literal "/var") (literal "/dev"))
(allow file-read* (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd")
  (literal "/dev/stdin") (literal "/dev/stdout") (literal "/dev/stderr"))`;

const READ = "file-read* file-map-executable process-exec";

/**
 * A profile for real host paths, and its parameters as `NAME=path`. No path is part of the text, so none needs quoting.
 * Later rules win, so the denials come last.
 */
export function seatbeltProfile(paths: { readable: string[]; writable: string[]; hidden: string[] }) {
  const parameters: string[] = [];
  function rule(action: string, filter: "subpath" | "literal", places: string[]): string[] {
    const filters = [...new Set(places)].map((place) => {
      const name = `P${parameters.length}`;
      parameters.push(`${name}=${place}`);
      return `(${filter} (param "${name}"))`;
    });
    // A rule without a filter would match every path.
    return filters.length > 0 ? [`(${action} ${filters.join(" ")})`] : [];
  }
  const readable = [...APPLE_FOLDERS, ...paths.readable];
  const rules = [
    ...rule("allow file-read-metadata", "literal", readable.flatMap(foldersAbove)),
    ...rule(`allow ${READ}`, "subpath", readable),
    ...rule("allow file-write*", "subpath", paths.writable),
    // These stay in place, so that no hidden path moves out from under its rule and no link takes a folder's name.
    ...rule("deny file-write-unlink", "literal", paths.writable),
    ...rule(`deny ${READ} file-write*`, "subpath", paths.hidden),
  ];
  return { text: [BASE, ...rules].join("\n"), parameters };
}
