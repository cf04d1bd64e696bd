/* What every column kernel shares: a random selection, flags and output, and the check of every bit written. */
#ifndef TRIAL_H
#define TRIAL_H

#include "layout.h"
#include "oracle.h"

typedef struct trial {
  size_t rows;
  uint32_t flags;
  bool *selected;
  bool has_selection;
  bsv_mask selection;
  bsv_output out;
  const void *old_values, *old_validity;
  uint8_t *expected; /* a truth for each row, which the test fills in */
} trial;

/* The last four arguments of a kernel. */
#define TAIL(t, more_flags) (t).flags | (more_flags), (t).has_selection ? &(t).selection : NULL, &(t).out, &error

size_t mask_size(size_t rows);
/* Only a selection: none, empty, sparse, dense, or with whole words clear. */
trial selection_trial(size_t rows);
trial predicate_trial(size_t rows);
void check_trial(const trial *t);

/* A column, or at times a constant. */
series random_operand(const type *t, size_t rows);

#endif
