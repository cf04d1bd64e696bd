#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "guard.h"

bsv_error error;
static char description[512];
static size_t cases;
static uint64_t state;

void fail(const char *file, int line, const char *format, ...) {
  va_list arguments;
  fprintf(stderr, "%s:%d: ", file, line);
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fprintf(stderr, "\n  on %s, in case %zu: %s\n", bsv_backend(), cases, description);
  exit(EXIT_FAILURE);
}

void begin_case(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(description, sizeof description, format, arguments);
  va_end(arguments);
  free_guarded();
  cases++;
}

const char *current_case(void) { return description; }

size_t cases_begun(void) { return cases; }

void seed(uint64_t value) { state = value; }

/* SplitMix64. */
uint64_t random_bits(void) {
  uint64_t bits = state += UINT64_C(0x9E3779B97F4A7C15);
  bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
  bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
  return bits ^ (bits >> 31);
}

size_t below(size_t limit) { return (size_t)(((random_bits() >> 32) * limit) >> 32); }

bool percent(unsigned chance) { return below(100) < chance; }
