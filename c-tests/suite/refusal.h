/* The check of a call that must fail. */
#ifndef REFUSAL_H
#define REFUSAL_H

#include <string.h>

#include "check.h"

#define NO_ROW SIZE_MAX

/* `call` must return `status`, and report it, the row, and a message that holds each of `words`, split at spaces. */
#define REFUSED(status, row, words, call) \
  (memset(&error, 0x55, sizeof error), check_refusal(__FILE__, __LINE__, call, status, row, words))

void check_refusal(const char *file, int line, bsv_status returned, bsv_status status, size_t row, const char *words);

#endif
