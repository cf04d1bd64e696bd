/* Columns in pieces, for bsv_evaluator_scan. */
#ifndef SCAN_H
#define SCAN_H

#include "value.h"

enum { MAX_SCAN_COLUMNS = 8 };

typedef struct scan {
  const series *columns;
  size_t next_row[MAX_SCAN_COLUMNS]; /* where each column's last piece ended */
} scan;

/* A bsv_fetch over a `scan`. It cuts pieces at random, gives each a layout of its own, and checks that the requests
 * ascend. */
bsv_status fetch_piece(void *context, size_t column, size_t row, bsv_piece *piece);

#endif
