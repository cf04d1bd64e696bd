#include "value.h"

#include <stdlib.h>
#include <string.h>

#include "guard.h"

const type TYPES[TYPE_COUNT] = {
    {"BOOL", BSV_TYPE_BOOL, BOOLEAN, 0}, {"I8", BSV_TYPE_I8, SIGNED, 1},        {"I16", BSV_TYPE_I16, SIGNED, 2},
    {"I32", BSV_TYPE_I32, SIGNED, 4},    {"I64", BSV_TYPE_I64, SIGNED, 8},      {"I128", BSV_TYPE_I128, SIGNED, 16},
    {"U8", BSV_TYPE_U8, UNSIGNED, 1},    {"U16", BSV_TYPE_U16, UNSIGNED, 2},    {"U32", BSV_TYPE_U32, UNSIGNED, 4},
    {"U64", BSV_TYPE_U64, UNSIGNED, 8},  {"U128", BSV_TYPE_U128, UNSIGNED, 16}, {"F32", BSV_TYPE_F32, FLOATING, 4},
    {"F64", BSV_TYPE_F64, FLOATING, 8},  {"BYTES", BSV_TYPE_BYTES, STRING, 0},
};
const uint32_t FLOAT_ORDERS[3] = {BSV_FLOAT_TOTAL, BSV_FLOAT_SQL, BSV_FLOAT_IEEE};

const type *type_of(uint32_t id) {
  for (size_t i = 0; i < TYPE_COUNT; i++)
    if (TYPES[i].id == id) return &TYPES[i];
  abort();
}

value integer(const type *t, uint64_t bits) {
  uint64_t mask = t->size < 8 ? (UINT64_C(1) << 8 * t->size) - 1 : UINT64_MAX;
  bool negative = t->family == SIGNED && (bits & mask) > mask / 2;
  return (value){.low = negative ? bits | ~mask : bits & mask, .high = negative ? UINT64_MAX : 0};
}

typedef union float_bits {
  float number;
  uint32_t bits;
} float_bits;

typedef union double_bits {
  double number;
  uint64_t bits;
} double_bits;

value floating(const type *t, double number) {
  return (value){.low =
                     t->size == 4 ? (float_bits){.number = (float)number}.bits : (double_bits){.number = number}.bits};
}

double as_double(const type *t, value v) {
  return t->size == 4 ? (float_bits){.bits = (uint32_t)v.low}.number : (double_bits){.bits = v.low}.number;
}

static uint8_t text[2048];

void make_text(void) {
  /* With wildcards, NUL, a line break, characters of every width, a stray byte, and the odd cases of folding. */
  static const char *const rare[] = {"A",
                                     "B",
                                     "s",
                                     "S",
                                     "k",
                                     "i",
                                     "%",
                                     "_",
                                     "\\",
                                     "\n",
                                     "",
                                     "\xBE",
                                     "\xC3\xA9",
                                     "\xC3\x89",
                                     "\xC5\xBF",
                                     "\xC4\xB0",
                                     "\xE2\x84\xAA",
                                     "\xF0\x9F\x98\x80"};
  for (size_t at = 0; at + 4 <= sizeof text;) {
    const char *character = percent(30) ? PICK(rare) : percent(60) ? "a" : "b";
    size_t size = *character ? strlen(character) : 1;
    memcpy(text + at, character, size);
    at += size;
  }
}

/* Cut anywhere, so many are invalid UTF-8. Half start at one of a few places, and so share prefixes. */
static value random_string(void) {
  static const size_t longest[] = {2, 5, 14, 14, 14, 40, 40, 100};
  size_t size = below(PICK(longest) + 1);
  return (value){.bytes = text + (percent(50) ? 7 * below(4) : below(sizeof text - size)), .size = size};
}

static value random_float(const type *t) {
  uint64_t sign = UINT64_C(1) << (8 * t->size - 1), fraction = (UINT64_C(1) << (t->size == 4 ? 23 : 52)) - 1;
  uint64_t infinity = (sign - 1) & ~fraction;
  const uint64_t magnitudes[] = {0, 1, infinity - 1, infinity, infinity + 1, sign - 1, infinity | (fraction + 1) / 2};
  uint64_t magnitude = percent(50)   ? PICK(magnitudes)
                       : percent(50) ? floating(t, (double)below(8) / 2).low
                                     : random_bits() & (sign - 1);
  return (value){.low = percent(50) ? magnitude | sign : magnitude};
}

static uint64_t edgy_bits(void) {
  if (percent(20)) return random_bits();
  static const unsigned powers[] = {0, 0, 0, 7, 8, 15, 16, 31, 32, 63};
  uint64_t power = UINT64_C(1) << PICK(powers);
  return power + below(5) - 3;
}

value random_value(const type *t) {
  if (t->family == BOOLEAN) return (value){.low = below(2)};
  if (t->family == FLOATING) return random_float(t);
  if (t->family == STRING) return random_string();
  value v = integer(t, edgy_bits());
  if (t->size == 16 && percent(50)) v.high = edgy_bits();
  return v;
}

static series new_series(const type *t, size_t rows) {
  /* The tests read these directly, so they must be aligned. */
  uintptr_t address = (uintptr_t)guarded((rows + 2) * sizeof(value));
  return (series){.type = t, .rows = rows, .values = (value *)((address + 7) / 8 * 8)};
}

series random_series(const type *t, size_t rows) {
  static const unsigned null_rates[] = {0, 0, 0, 0, 10, 10, 50, 90, 100};
  unsigned null_rate = PICK(null_rates);
  size_t width = t->family == STRING && percent(15) ? 1 + below(20) : 0;
  series s = new_series(t, rows);
  s.values[0] = random_value(t);
  for (size_t i = 0; i < rows; i++) {
    s.values[i] = i && percent(30) ? s.values[below(i)] : random_value(t);
    if (width) s.values[i] = (value){.bytes = text + below(64), .size = width};
    s.values[i].null = percent(null_rate);
  }
  return s;
}

series constant_series(const type *t, size_t rows, value v) {
  series s = new_series(t, rows);
  s.constant = true;
  for (size_t i = 0; i <= rows; i++) s.values[i] = v;
  return s;
}

series random_constant(const type *t, size_t rows) {
  value v = random_value(t);
  v.null = percent(10);
  return constant_series(t, rows, v);
}

void share_values(series *s, const series *other) {
  for (size_t i = 0; !s->constant && other->rows && i < s->rows; i++) {
    value v = other->values[i % other->rows];
    v.null = s->values[i].null;
    if (percent(50)) s->values[i] = v;
  }
}

static const size_t FULL_SWEEP[] = {0,  1,  2,  3,  4,  5,  7,   8,   9,   15,  16,  17,  31,  32,  33,  47,   63,
                                    64, 65, 66, 95, 96, 97, 127, 128, 129, 191, 192, 255, 256, 257, 513, 1089, 4161};
static const size_t SHORT_SWEEP[] = {0, 7, 64, 161};
static bool shortened;

void shorten_sweep(void) { shortened = true; }
size_t sweep_count(void) { return shortened ? COUNT(SHORT_SWEEP) : COUNT(FULL_SWEEP); }
size_t sweep_rows(size_t step) { return shortened ? SHORT_SWEEP[step] : FULL_SWEEP[step]; }
