/* An output for up to 64 rows, and the check of it against answers that are written out. */
#ifndef ANSWERS_H
#define ANSWERS_H

#include "check.h"

extern const bsv_output ANSWERS;

/* Whether ANSWERS holds `expected`, which has a letter for each row: T, F, or N for null. */
bool answers_are(const char *expected);

#endif
