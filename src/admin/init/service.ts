import type { Config } from "../../artifacts/config.js";
import type { Stated } from "../../artifacts/partial.js";
import { UserError } from "../../support/errors.js";

/** Refuses settings of a service that contradict each other, or say no way to reach it. */
export function checkService({ service, command, evidence, exam, corpus }: Stated<Config["original"]>): void {
  if (!service) return;
  const refusal = (message: string, remedy: string) => new UserError("BAD_ORIGINAL", message, { remedy });
  if (Boolean(command) === Boolean(service.address))
    throw refusal(
      "A service needs either a command or an address.",
      "Give one of --service-command and --service-url.",
    );
  if (command && (service.allow_writes || service.credentials))
    throw refusal(
      "Consent and credentials are for a service that already runs.",
      "Leave out --allow-writes and --credentials-env: a started service is a fresh copy each time.",
    );
  if (evidence === "screenshots" || exam?.length || corpus)
    throw refusal("A service takes no screenshots, exam or corpus.", "Leave out --screenshots, --exam and --corpus.");
}
