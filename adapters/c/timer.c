/* Linked into a script with --wrap=main. Runs it again and again, and prints the best time in nanoseconds. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_ROUNDS = 5, LEAST_NANOSECONDS = 10000000 };

int __real_main(int count, char **arguments);

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int __wrap_main(int count, char **arguments) {
  int result = dup(STDOUT_FILENO);
  if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
    return 1;
  long long best = -1, start = now();
  for (int round = 0; round < LEAST_ROUNDS || now() - start < LEAST_NANOSECONDS; round++) {
    rewind(stdin);
    long long before = now();
    __real_main(count, arguments);
    long long taken = now() - before;
    if (best < 0 || taken < best)
      best = taken;
  }
  return dprintf(result, "%lld\n", best) < 0;
}
