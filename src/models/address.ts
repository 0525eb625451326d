import { UserError } from "../support/errors.js";

/** Query parameters that are known to hold no secret. */
export const OPEN_PARAMETER = /^(api[-_]?)?version$/i;
export const QUERY_VARIABLE = "CLEAN_ROOM_COMPATIBLE_QUERY";

/** The error does not quote the URL, which may hold a secret. */
export function checkedUrl(text: string, setting: string, seatName: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !(url.username || url.password || /[#\s]/.test(text))) return url;
  throw new UserError("BAD_BASE_URL", `${seatName} needs its server's address in ${setting}.`, {
    remedy: `Set ${setting} to an http or https URL with no password, such as ${exampleFor(setting)}.`,
  });
}

/** `--base-url` is stored with the task, so its query may hold only what is known to be no secret. */
export function checkedBaseUrl(text = "", seatName = "A compatible: model"): URL {
  const url = checkedUrl(text, "--base-url", seatName);
  if ([...url.searchParams.keys()].every((name) => OPEN_PARAMETER.test(name))) return url;
  throw new UserError("BAD_BASE_URL", "--base-url is stored with the task, so its query may hold only api-version.", {
    remedy: `Put the other parameters in ${QUERY_VARIABLE}, as in "code=...&team=...". That reaches no file.`,
  });
}

function exampleFor(setting: string): string {
  if (setting === "--base-url") return "http://localhost:11434/v1";
  return setting.startsWith("AZURE") ? "https://my-resource.openai.azure.com" : "https://gateway.example.com/v1";
}
