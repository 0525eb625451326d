/* Linked into a script. When that ends, this writes to $CLEANROOM_LEAKS whether it leaked: 1 or 0. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int __lsan_do_recoverable_leak_check(void) __attribute__((weak));

__attribute__((destructor)) static void report_leaks(void) {
  const char *path = getenv("CLEANROOM_LEAKS");
  if (!path || !__lsan_do_recoverable_leak_check)
    return;
  fflush(NULL);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  int has_leaks = __lsan_do_recoverable_leak_check();
  FILE *result = fopen(path, "w");
  if (!result)
    return;
  fputc(has_leaks ? '1' : '0', result);
  fclose(result);
}
