import { EXIT, UserError } from "../support/errors.js";
import { hasTerminal } from "./output.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a comparison with a status line on the terminal. A signal ends the running commands with all their children. */
export async function watched<T>(
  work: (signal: AbortSignal, status: (text: string) => void) => Promise<T>,
): Promise<T> {
  const abort = new AbortController();
  const interrupt = () => {
    const details = { remedy: "Run the command again to start over.", exit: EXIT.interrupted };
    abort.abort(new UserError("INTERRUPTED", "The comparison was interrupted.", details));
  };
  const status = (text: string) => hasTerminal(process.stderr) && process.stderr.write(`\r\x1b[K${text}`);
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(abort.signal, status);
  } finally {
    status("");
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
