/* Values as SQL sees them, apart from any layout, and random ones that favour the edges. */
#ifndef VALUE_H
#define VALUE_H

#include "check.h"

typedef struct value {
  bool null;
  uint64_t low, high; /* an integer, extended to 128 bits; or a float's bits, in `low` */
  const uint8_t *bytes;
  size_t size;
} value;

typedef enum family { BOOLEAN, SIGNED, UNSIGNED, FLOATING, STRING } family;

typedef struct type {
  const char *name;
  uint32_t id;
  family family;
  size_t size; /* 0 for bits and strings */
} type;

enum { TYPE_COUNT = 14 };
extern const type TYPES[TYPE_COUNT];
extern const uint32_t FLOAT_ORDERS[3];
const type *type_of(uint32_t id);

/* Truncates `bits` to the type and extends it again. */
value integer(const type *t, uint64_t bits);
value floating(const type *t, double number);
double as_double(const type *t, value v);

/* The rows of one column. */
typedef struct series {
  const type *type;
  size_t rows;
  value *values;
  bool constant; /* every row is values[0], which exists even with no rows */
} series;

value random_value(const type *t);
/* Repeats values often, and has no nulls, a few, many or only nulls. */
series random_series(const type *t, size_t rows);
series random_constant(const type *t, size_t rows);
series constant_series(const type *t, size_t rows, value v);
/* Makes about half of the values of `s` those of `other`, so that equality is tested too. */
void share_values(series *s, const series *other);

/* Every string is a piece of one text, so pieces of one turn up in others. */
void make_text(void);

/* Row counts on both sides of every word, vector and block boundary. */
size_t sweep_count(void);
size_t sweep_rows(size_t step);
/* Cuts the sweep to a few lengths, for slow emulators. */
void shorten_sweep(void);

#endif
