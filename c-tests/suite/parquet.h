/* Parquet's encodings, written plainly. A page holds only the rows that aren't null, after `offset` other values. */
#ifndef PARQUET_H
#define PARQUET_H

#include "value.h"

/* Each fills in the layout, `data`, `data_size` and `width` of `column`, whose `offset` is set. */
void encode_rle(bsv_column *column, const series *s);
void encode_plain(bsv_column *column, const series *s);

bool has_rle_encoding(const type *t);
bool has_plain_encoding(const type *t);

#endif
