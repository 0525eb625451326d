import * as Flags from "@oclif/core/flags";
import type { Stated } from "../artifacts/partial.js";
import type { ServiceSettings } from "../artifacts/service.js";
import { textFlag } from "./flags.js";

const many = (helpValue: string, summary: string) => textFlag({ helpValue, summary, multiple: true });

/** For an original that is an HTTP service. */
export const serviceFlags = {
  "service-command": textFlag({
    helpValue: "CMD",
    summary: "The original is an HTTP service that this starts. Its port is in PORT, and replaces {port}.",
    exclusive: ["service-url"],
  }),
  "service-url": textFlag({ helpValue: "URL", summary: "The original is an HTTP service that runs at this address." }),
  "allow-writes": Flags.boolean({ summary: "Allow requests that change the state of the service at that address." }),
  "credentials-env": textFlag({ helpValue: "NAME", summary: "The variable that holds its Authorization header." }),
  "compare-header": many("NAME", "The headers of a service's responses to compare, in place of the default ones."),
  "mask-field": many("NAME", "JSON fields that hold ids which a service makes up."),
  "mask-time-field": many("NAME", "JSON fields of a service that follow the clock."),
  "mask-pattern": many("REGEX", "More ids to mask in a service's responses."),
};

interface Given {
  "service-command"?: string;
  "service-url"?: string;
  "allow-writes"?: boolean;
  "credentials-env"?: string;
  "compare-header"?: string[];
  "mask-field"?: string[];
  "mask-time-field"?: string[];
  "mask-pattern"?: string[];
}

/** The flags about services, as they could be typed again. */
export function serviceWords(flags: Record<string, unknown>): string[] {
  return [...Object.keys(serviceFlags), "code-command", "code-url"].flatMap((name) =>
    flags[name] === true ? `--${name}` : [flags[name] ?? []].flat().map((value) => `--${name}=${value}`),
  );
}

/** Undefined where none of the flags is given. */
export function statedService(flags: Given): Stated<ServiceSettings> | undefined {
  if (!Object.keys(serviceFlags).some((name) => flags[name as keyof Given] !== undefined)) return undefined;
  const env = flags["credentials-env"];
  return {
    address: flags["service-url"],
    allow_writes: flags["allow-writes"],
    credentials: env === undefined ? undefined : { env },
    headers: flags["compare-header"],
    masks: { id_fields: flags["mask-field"], time_fields: flags["mask-time-field"], patterns: flags["mask-pattern"] },
  };
}
