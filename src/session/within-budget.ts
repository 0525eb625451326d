export interface Bounds {
  /** Names the budget that is spent, if one is. */
  overBudget(): string | undefined;
  signal?: AbortSignal;
}

export interface OverBudget {
  kind: "over-budget";
  message: string;
}

/** Time passes, and other sessions spend, while this one only waits. */
const CHECK_EVERY_MS = 500;

/** Aborts the signal that `work` gets once a budget is spent. `check` looks at once, and not only now and then. */
export async function withinBudget<T>(
  { overBudget, signal }: Bounds,
  work: (signal: AbortSignal, check: () => void) => Promise<T>,
): Promise<T | OverBudget> {
  const own = new AbortController();
  let spent: OverBudget | undefined;
  const interrupt = () => own.abort(signal?.reason);
  const check = () => {
    try {
      const message = own.signal.aborted ? undefined : overBudget();
      if (!message) return;
      spent = { kind: "over-budget", message };
      own.abort(spent);
    } catch (error) {
      // Thrown from a timer, it would end the process.
      own.abort(error);
    }
  };
  if (signal?.aborted) interrupt();
  signal?.addEventListener("abort", interrupt);
  const timer = setInterval(check, CHECK_EVERY_MS).unref();
  try {
    return await work(own.signal, check);
  } catch (error) {
    if (spent && error === spent) return spent;
    throw error;
  } finally {
    clearInterval(timer);
    signal?.removeEventListener("abort", interrupt);
  }
}
