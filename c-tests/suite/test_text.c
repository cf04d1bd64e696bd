/* Substring search and compiled patterns. */
#include <string.h>

#include "guard.h"
#include "tests.h"
#include "trial.h"

/* Mostly a piece of one of the rows, so that some match. */
static value random_needle(const series *strings) {
  value v = strings->rows && percent(80) ? strings->values[below(strings->rows)] : random_value(strings->type);
  size_t start = percent(50) ? 0 : below(v.size + 1), rest = v.size - start;
  size_t size = percent(30) ? rest : below((percent(50) && rest > 4 ? 4 : rest) + 1);
  return (value){.bytes = v.bytes + start, .size = size};
}

static void contains_case(size_t rows) {
  begin_case("%zu rows", rows);
  trial t = predicate_trial(rows);
  series s = percent(5) ? random_constant(type_of(BSV_TYPE_BYTES), rows) : random_series(type_of(BSV_TYPE_BYTES), rows);
  value needle = random_needle(&s);
  bsv_column strings = lay_out(&s, t.selected);
  for (size_t i = 0; i < rows; i++) {
    value v = s.values[i];
    t.expected[i] = v.null ? UNKNOWN : NO;
    for (size_t at = 0; t.expected[i] == NO && at + needle.size <= v.size; at++)
      if (!memcmp(v.bytes + at, needle.bytes, needle.size)) t.expected[i] = YES;
  }
  CHECK_OK(bsv_contains(&strings, guarded_copy(needle.bytes, needle.size), needle.size, TAIL(t, 0)));
  check_trial(&t);
}

/* The other bytes differ from the wanted one in a single bit, which an inexact word test takes for a hit. */
static void contains_byte_case(size_t size) {
  begin_case("one string of %zu bytes", size);
  uint8_t *bytes = guarded(size), wanted = (uint8_t)random_bits();
  for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)(wanted ^ 1u << below(8));
  CHECK(!bsv_contains_byte(bytes, size, wanted));
  CHECK(!bsv_contains_byte_inline(bytes, size, wanted));
  for (size_t i = 0; i < size; i += size - i < 70 || i < 70 ? 1 : 29) {
    bytes[i] = wanted;
    CHECKF(bsv_contains_byte(bytes, size, wanted), "missed the byte at %zu", i);
    CHECKF(bsv_contains_byte_inline(bytes, size, wanted), "the inline form missed the byte at %zu", i);
    bytes[i] ^= 0x80;
  }
}

void sweep_contains(size_t rows) {
  for (int i = 0; i < 40; i++) contains_case(rows);
  for (int i = 0; i < 4; i++) contains_byte_case(rows);
}

static size_t character_size(uint8_t lead) {
  return lead < 0x80 ? 1 : lead < 0xC0 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

/* The whole characters of `source`, some in another case; for LIKE, some turned into wildcards or escaped. */
static value random_pattern(value source, bool like, bool recase, uint32_t escape) {
  uint8_t text[240];
  size_t size = 0;
  if (like && percent(60)) text[size++] = '%';
  for (size_t at = 0, step; at < source.size; at += step ? step : 1) {
    uint8_t lead = source.bytes[at];
    step = character_size(lead);
    if (!step || at + step > source.size) continue;
    if (like && percent(15)) {
      text[size++] = percent(50) ? '%' : '_';
      continue;
    }
    if (like && escape && (lead == escape || lead == '%' || lead == '_')) text[size++] = (uint8_t)escape;
    memcpy(text + size, source.bytes + at, step);
    if (recase && (lead == 'a' || lead == 's' || lead == 'k' || lead == 'i') && lead != escape && percent(50))
      text[size] -= 32;
    size += step;
  }
  if (like && percent(60)) text[size++] = '%';
  return (value){.bytes = size ? guarded_copy(text, size) : source.bytes, .size = size};
}

static void match_case(uint32_t kind, uint32_t rule, size_t count, size_t rows) {
  static const uint32_t escapes[] = {0, '\\', '\\', 'b'};
  bool like = kind == BSV_PATTERN_LIKE;
  uint32_t escape = like ? PICK(escapes) : 0, flags = rule;
  if (like && percent(50)) flags |= BSV_STRICT_ESCAPE;
  if (rule != BSV_CASE_FOLD && rule != BSV_CASE_LOWER && percent(30)) flags |= BSV_BINARY;
  begin_case("kind %#x, flags %#x, escape %u, %zu texts, %zu rows", kind, flags, escape, count, rows);

  trial t = predicate_trial(rows);
  series s = random_series(type_of(BSV_TYPE_BYTES), rows), texts = random_series(s.type, count);
  for (size_t i = 0; i < count; i++) {
    texts.values[i] = random_pattern(random_needle(&s), like, rule, escape);
    texts.values[i].null = count > 1 && percent(5);
  }
  for (size_t i = 0; i < rows; i++) {
    t.expected[i] = NO;
    for (size_t k = 0; k < count; k++)
      t.expected[i] =
          logic_truth(t.expected[i], BSV_OR, match_truth(s.values[i], kind, texts.values[k], escape, flags));
  }

  bsv_pattern *pattern;
  bsv_column strings = lay_out(&s, t.selected), any = lay_out(&texts, NULL);
  if (count == 1)
    CHECK_OK(bsv_pattern_new(kind, texts.values->bytes, texts.values->size, escape, flags, &pattern, &error));
  else CHECK_OK(bsv_pattern_any_new(kind, &any, escape, flags, &pattern, &error));
  CHECK_OK(bsv_match(&strings, pattern, TAIL(t, 0)));
  bsv_pattern_free(pattern);
  check_trial(&t);
}

void sweep_match(size_t rows) {
  const uint32_t kinds[] = {BSV_PATTERN_CONTAINS, BSV_PATTERN_PREFIX, BSV_PATTERN_SUFFIX, BSV_PATTERN_EXACT,
                            BSV_PATTERN_LIKE,     BSV_PATTERN_LIKE,   BSV_PATTERN_LIKE};
  const uint32_t rules[] = {0, 0, BSV_CASE_ASCII, BSV_CASE_FOLD, BSV_CASE_LOWER};
  for (size_t kind = 0; kind < COUNT(kinds); kind++) {
    for (size_t rule = 0; rule < COUNT(rules); rule++) match_case(kinds[kind], rules[rule], 1, rows);
    match_case(kinds[kind], PICK(rules), 2 + below(8), rows);
  }
}
