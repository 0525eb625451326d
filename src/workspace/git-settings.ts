/** Only plumbing is used, and these settings keep it from running anything that the repository could name. */
export const HARMLESS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "gc.auto=0",
].flatMap((setting) => ["-c", setting]);

/** Tracked files, and untracked ones that are not ignored. */
export const LIST_FILES = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];

export function gitEnvironment() {
  const { PATH, HOME, XDG_CONFIG_HOME } = process.env;
  return { PATH, HOME, XDG_CONFIG_HOME, LC_ALL: "C", GIT_NO_LAZY_FETCH: "1" };
}
