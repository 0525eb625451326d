/* What the program that measures an ABI prints with. Each line is a fact's number and its value. */
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define CLEANROOM_TEXT(x) #x
#define CLEANROOM_PREFIX(x) CLEANROOM_TEXT(x)
#define CLEANROOM_SYMBOL(name) __asm__(CLEANROOM_PREFIX(__USER_LABEL_PREFIX__) name)

/* Prints a constant as C spells it. */
#define CLEANROOM_VALUE(fact, value)                                                                                   \
  _Generic((value),                                                                                                    \
      int: cleanroom_signed,                                                                                           \
      long: cleanroom_signed,                                                                                          \
      long long: cleanroom_signed,                                                                                     \
      unsigned: cleanroom_unsigned,                                                                                    \
      unsigned long: cleanroom_unsigned,                                                                               \
      unsigned long long: cleanroom_unsigned,                                                                          \
      float: cleanroom_real,                                                                                           \
      double: cleanroom_real,                                                                                          \
      char *: cleanroom_string,                                                                                        \
      const char *: cleanroom_string)(fact, value, sizeof(value))

static inline void cleanroom_signed(int fact, long long value, size_t size) {
  const char *suffix = size > sizeof(int) ? "LL" : "";
  if (value >= 0)
    printf("%d %lld%s\n", fact, value, suffix);
  else if (value == LLONG_MIN || value == INT_MIN)
    printf("%d (%lld%s - 1)\n", fact, value + 1, suffix);
  else
    printf("%d (%lld%s)\n", fact, value, suffix);
}

static inline void cleanroom_unsigned(int fact, unsigned long long value, size_t size) {
  printf("%d %lluU%s\n", fact, value, size > sizeof(int) ? "LL" : "");
}

static inline void cleanroom_real(int fact, double value, size_t size) {
  if (__builtin_isfinite(value))
    printf(size < sizeof(double) ? "%d (%#.9gF)\n" : "%d (%#.17g)\n", fact, value);
}

/* A longer text is no constant of an interface. */
static inline void cleanroom_string(int fact, const char *text, size_t size) {
  (void)size;
  if (!text || strlen(text) > 200)
    return;
  printf("%d \"", fact);
  for (; *text; text++) {
    unsigned char byte = (unsigned char)*text;
    printf(byte < ' ' || byte > '~' || byte == '"' || byte == '\\' ? "\\%03o" : "%c", byte);
  }
  printf("\"\n");
}

static inline void cleanroom_bits(int fact, const void *record, size_t size) {
  const unsigned char *bytes = record;
  size_t first = 0, count = 0;
  for (size_t bit = 0; bit < size * CHAR_BIT; bit++) {
    if (bytes[bit / CHAR_BIT] >> bit % CHAR_BIT & 1 && count++ == 0)
      first = bit;
  }
  printf("%d %zu bits at bit %zu\n", fact, count, first);
}
