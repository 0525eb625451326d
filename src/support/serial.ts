/** Returns a function that runs its jobs one after another, whether or not the one before failed. */
export function serial(): <T>(job: () => Promise<T>) => Promise<T> {
  return limited(1);
}

/** Returns a function that runs at most `most` jobs at once, in the order in which they came, but urgent ones first. */
export function limited(most: number): <T>(job: () => Promise<T>, isUrgent?: boolean) => Promise<T> {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (job, isUrgent) => {
    if (running < most) running += 1;
    else await new Promise<void>((start) => (isUrgent ? waiting.unshift(start) : waiting.push(start)));
    try {
      return await job();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running -= 1;
    }
  };
}
