#include "oracle.h"

#include <math.h>
#include <string.h>

const uint32_t COMPARISONS[8] = {BSV_EQ, BSV_NE, BSV_LT, BSV_LE, BSV_GT, BSV_GE, BSV_DISTINCT, BSV_NOT_DISTINCT};

static truth known(bool answer) { return answer ? YES : NO; }

truth truth_of(value boolean) { return boolean.null ? UNKNOWN : known(boolean.low); }

truth not_truth(truth a) { return (truth)(YES - a); }

truth logic_truth(truth a, uint32_t op, truth b) {
  if (op == BSV_AND) return a < b ? a : b;
  if (op == BSV_OR) return a > b ? a : b;
  return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : known(a != b);
}

typedef enum order { LESS, EQUAL, GREATER, UNORDERED } order;
#define ORDER(a, b) ((a) < (b) ? LESS : (a) > (b) ? GREATER : EQUAL)

static order float_order(const type *t, value a, value b, uint32_t flags) {
  double x = as_double(t, a), y = as_double(t, b);
  if ((flags & (BSV_FLOAT_TOTAL | BSV_FLOAT_SQL | BSV_FLOAT_IEEE)) == BSV_FLOAT_TOTAL) {
    bool a_negative = a.low >> (8 * t->size - 1), b_negative = b.low >> (8 * t->size - 1);
    if (a_negative != b_negative) return a_negative ? LESS : GREATER;
    return a_negative ? ORDER(b.low, a.low) : ORDER(a.low, b.low);
  }
  if (!isnan(x) && !isnan(y)) return ORDER(x, y);
  return flags & BSV_FLOAT_SQL ? ORDER(!!isnan(x), !!isnan(y)) : UNORDERED;
}

static order order_of(const type *t, value a, value b, uint32_t flags) {
  if (t->family == FLOATING) return float_order(t, a, b, flags);
  if (t->family == STRING) {
    for (size_t i = 0; i < a.size && i < b.size; i++)
      if (a.bytes[i] != b.bytes[i]) return ORDER(a.bytes[i], b.bytes[i]);
    return ORDER(a.size, b.size);
  }
  if (a.high == b.high) return ORDER(a.low, b.low);
  return t->family == SIGNED ? ORDER((int64_t)a.high, (int64_t)b.high) : ORDER(a.high, b.high);
}

truth compare_truth(const type *t, value a, uint32_t op, value b, uint32_t flags) {
  if (a.null || b.null) {
    if (op != BSV_DISTINCT && op != BSV_NOT_DISTINCT) return UNKNOWN;
    return known((a.null != b.null) == (op == BSV_DISTINCT));
  }
  order o = order_of(t, a, b, flags);
  switch (op) {
    case BSV_EQ:
    case BSV_NOT_DISTINCT: return known(o == EQUAL);
    case BSV_LT: return known(o == LESS);
    case BSV_LE: return known(o == LESS || o == EQUAL);
    case BSV_GT: return known(o == GREATER);
    case BSV_GE: return known(o == GREATER || o == EQUAL);
    default: return known(o != EQUAL);
  }
}

truth between_truth(const type *t, value v, value low, value high, uint32_t flags) {
  return logic_truth(compare_truth(t, v, flags & BSV_LOW_EXCLUSIVE ? BSV_GT : BSV_GE, low, flags), BSV_AND,
                     compare_truth(t, v, flags & BSV_HIGH_EXCLUSIVE ? BSV_LT : BSV_LE, high, flags));
}

truth is_truth(const type *t, value v, uint32_t test) {
  if (test == BSV_IS_NULL) return known(v.null);
  if (test == BSV_IS_TRUE) return known(truth_of(v) == YES);
  if (test == BSV_IS_FALSE) return known(truth_of(v) == NO);
  if (v.null) return UNKNOWN;
  double x = as_double(t, v);
  return known(test == BSV_IS_NAN ? isnan(x) : test == BSV_IS_FINITE ? isfinite(x) : isinf(x));
}

truth in_truth(value v, const series *members, uint32_t flags) {
  truth answer = NO;
  for (size_t i = 0; i < members->rows && answer != YES; i++)
    answer = logic_truth(answer, BSV_OR, compare_truth(members->type, v, BSV_EQ, members->values[i], flags));
  return answer;
}

/* Strings are matched as arrays of characters. A byte that is part of none is a character of its own, past Unicode. */
enum { MAX_CHARACTERS = 256, STRAY = 0x200000, ANY_ONE = 0x300000, ANY_MANY };

static size_t decode(value string, bool by_bytes, uint32_t *characters) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  size_t count = 0;
  CHECK(string.size + 2 <= MAX_CHARACTERS);
  for (size_t at = 0; at < string.size;) {
    uint32_t lead = string.bytes[at];
    size_t size = by_bytes || lead < 0xC0 || lead > 0xF4 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4, taken = 1;
    uint32_t c = lead & (0x7Fu >> size);
    while (taken < size && at + taken < string.size && (string.bytes[at + taken] & 0xC0) == 0x80)
      c = c << 6 | (string.bytes[at + taken++] & 0x3F);
    bool valid = size > 1 && taken == size && c >= least[size] && c <= 0x10FFFF && (c < 0xD800 || c > 0xDFFF);
    characters[count++] = valid ? c : lead < 0x80 ? lead : STRAY + lead;
    at += valid ? size : 1;
  }
  return count;
}

/* Knows only the letters of the test text. */
static uint32_t fold(uint32_t c, uint32_t flags) {
  bool folding = flags & BSV_CASE_FOLD, lowering = flags & BSV_CASE_LOWER;
  if (c >= 'A' && c <= 'Z' && (folding || lowering || flags & BSV_CASE_ASCII)) return c + 32;
  if (c == 0xC9 && (folding || lowering)) return 0xE9;
  if (c == 0x212A && (folding || lowering)) return 'k';
  if (c == 0x17F && folding) return 's';
  if (c == 0x130 && lowering) return 'i';
  return c;
}

truth match_truth(value row, uint32_t kind, value pattern, uint32_t escape, uint32_t flags) {
  uint32_t text[MAX_CHARACTERS], source[MAX_CHARACTERS], steps[MAX_CHARACTERS];
  if (row.null || pattern.null) return UNKNOWN;
  size_t length = decode(row, flags & BSV_BINARY, text), count = decode(pattern, flags & BSV_BINARY, source), n = 0;

  if (kind == BSV_PATTERN_CONTAINS || kind == BSV_PATTERN_SUFFIX) steps[n++] = ANY_MANY;
  for (size_t i = 0; i < count; i++) {
    bool like = kind == BSV_PATTERN_LIKE;
    if (like && escape && source[i] == escape) steps[n++] = fold(source[++i], flags);
    else if (like && source[i] == '%') steps[n++] = ANY_MANY;
    else if (like && source[i] == '_') steps[n++] = ANY_ONE;
    else steps[n++] = fold(source[i], flags);
  }
  if (kind == BSV_PATTERN_CONTAINS || kind == BSV_PATTERN_PREFIX) steps[n++] = ANY_MANY;

  /* reached[i]: the steps so far match the first i characters. */
  bool reached[MAX_CHARACTERS + 1] = {true};
  for (size_t i = 0; i < length; i++) text[i] = fold(text[i], flags);
  for (size_t s = 0; s < n; s++) {
    if (steps[s] == ANY_MANY) {
      for (size_t i = 1; i <= length; i++) reached[i] |= reached[i - 1];
      continue;
    }
    for (size_t i = length; i > 0; i--) reached[i] = reached[i - 1] && (steps[s] == ANY_ONE || steps[s] == text[i - 1]);
    reached[0] = false;
  }
  return known(reached[length]);
}

/* Single precision by way of double is exact for these five operations. */
static double calculate_float(double x, uint32_t op, double y) {
  switch (op) {
    case BSV_ADD: return x + y;
    case BSV_SUBTRACT: return x - y;
    case BSV_MULTIPLY: return x * y;
    case BSV_DIVIDE: return x / y;
    default: return fmod(x, y);
  }
}

/* Works on signs and magnitudes, so that no step can overflow unseen. Returns whether the result fits. */
static bool calculate_integer(const type *t, value a, uint32_t op, value b, value *wrapped) {
  uint64_t x = a.high ? 0 - a.low : a.low, y = b.high ? 0 - b.low : b.low, magnitude;
  bool x_negative = a.high, y_negative = (b.high != 0) != (op == BSV_SUBTRACT), negative = x_negative != y_negative;
  bool carried = false;
  if (op == BSV_MULTIPLY) {
    magnitude = x * y;
    carried = x && magnitude / x != y;
  } else if (op == BSV_DIVIDE) {
    magnitude = x / y;
  } else if (op == BSV_REMAINDER) {
    magnitude = x % y;
    negative = x_negative;
  } else if (x_negative == y_negative) {
    magnitude = x + y;
    carried = magnitude < x;
    negative = x_negative;
  } else {
    magnitude = x > y ? x - y : y - x;
    negative = x > y ? x_negative : y_negative;
  }
  uint64_t bits = negative ? 0 - magnitude : magnitude;
  *wrapped = integer(t, bits);
  return !carried && wrapped->low == bits && (wrapped->high != 0) == (negative && magnitude);
}

bsv_status calculate(const type *t, value a, uint32_t op, value b, uint32_t flags, value *result) {
  bool divides = op == BSV_DIVIDE || op == BSV_REMAINDER;
  bsv_status status = BSV_OK;
  if (a.null || b.null) {
    *result = (value){.null = true};
  } else if (t->family == FLOATING) {
    *result = floating(t, calculate_float(as_double(t, a), op, as_double(t, b)));
    if (divides && flags & BSV_CHECK_DIVISOR && as_double(t, b) == 0) status = BSV_ERROR_DIVIDE_BY_ZERO;
  } else if (divides && !b.low) {
    status = BSV_ERROR_DIVIDE_BY_ZERO;
  } else if (!calculate_integer(t, a, op, b, result) && !(flags & BSV_WRAP)) {
    status = BSV_ERROR_OVERFLOW;
  }
  if (status != BSV_OK) *result = (value){.null = true};
  return flags & BSV_NULL_ON_ERROR ? BSV_OK : status;
}
