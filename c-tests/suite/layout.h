/* Puts values into guarded memory in a random layout, and reads them back. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "value.h"

bool get_bit(const void *words, size_t index);
void put_bit(void *words, size_t index, bool bit);
/* A mask at a random bit offset, in no more bytes than it needs. */
bsv_mask lay_out_mask(const bool *bits, size_t rows);

/* Sliced at random, perhaps as a dictionary or encoded, with garbage under the rows that are null or not `selected`
 * (NULL: all are). */
bsv_column lay_out(const series *s, const bool *selected);
/* The same, but never a dictionary, and never encoded. */
bsv_column lay_out_plain(const series *s, const bool *selected);

value read_value(const bsv_column *column, size_t row);

#endif
