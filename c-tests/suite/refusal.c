#include "refusal.h"

#include <stdio.h>

void check_refusal(const char *file, int line, bsv_status returned, bsv_status status, size_t row, const char *words) {
  if (returned == BSV_OK) fail(file, line, "the call succeeded");
  if (!memchr(error.message, 0, sizeof error.message)) fail(file, line, "the message has no end");
  if (returned != status || error.status != status)
    fail(file, line, "status %d, reported as %d, should be %d: %s", returned, error.status, status, error.message);
  if (error.row != row) fail(file, line, "row %zu should be %zu: %s", error.row, row, error.message);
  char word[64];
  for (int size; sscanf(words, "%63s%n", word, &size) == 1; words += size)
    if (!strstr(error.message, word)) fail(file, line, "the message doesn't name '%s': %s", word, error.message);
}
