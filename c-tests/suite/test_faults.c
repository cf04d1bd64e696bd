/* Faults that other libraries have shipped, with answers written out rather than computed. */
#include <string.h>

#include "answers.h"
#include "guard.h"
#include "tests.h"
#include "trial.h"

/* Each call picks a layout at random. */
static bsv_column strings(const char *const *rows, size_t count) {
  series s = random_series(type_of(BSV_TYPE_BYTES), count);
  for (size_t i = 0; i < count; i++) s.values[i] = (value){.bytes = (const uint8_t *)rows[i], .size = strlen(rows[i])};
  return lay_out(&s, NULL);
}

static void numbers(void) {
  begin_case("NOT from a bit offset");
  const uint8_t bits = 0x12, valid = 0x16; /* null, T, F, null, T */
  bsv_column booleans = {.type = BSV_TYPE_BOOL, .length = 4, .offset = 1, .values = &bits, .validity = {&valid, 1}};
  CHECK_OK(bsv_not(&booleans, 0, NULL, &ANSWERS, &error));
  CHECK(answers_are("FTNF"));

  begin_case("zeros and NaNs");
  const uint64_t left[] = {0x8000000000000000, 0x7FF8000000000001, 0xFFF8000000000000, 0x7FF8000000000000};
  const uint64_t right[] = {0, 0x7FF8000000000002, 0x7FF0000000000000, 0x7FF8000000000000};
  const char *const equal[] = {"FFFT", "TTFT", "TFFF"}, *const less[] = {"TTTF", "FFFF", "FFFF"};
  bsv_column lhs = {.type = BSV_TYPE_F64, .length = 4, .values = left}, rhs = lhs;
  rhs.values = right;
  for (size_t i = 0; i < COUNT(FLOAT_ORDERS); i++) {
    CHECK_OK(bsv_compare(&lhs, BSV_EQ, &rhs, FLOAT_ORDERS[i], NULL, &ANSWERS, &error));
    CHECK(answers_are(equal[i]));
    CHECK_OK(bsv_compare(&lhs, BSV_LT, &rhs, FLOAT_ORDERS[i], NULL, &ANSWERS, &error));
    CHECK(answers_are(less[i]));
  }

  begin_case("a long IN list with a NULL");
  series list = random_series(type_of(BSV_TYPE_I64), 100);
  for (size_t i = 0; i < 100; i++) list.values[i] = (value){.null = i == 99, .low = i + 2};
  const int64_t probes[] = {1, 2, 100, 101};
  bsv_column members = lay_out(&list, NULL), probed = {.type = BSV_TYPE_I64, .length = 4, .values = probes};
  bsv_set *set;
  CHECK_OK(bsv_set_new(&members, 0, &set, &error));
  CHECK_OK(bsv_in(&probed, set, 0, NULL, &ANSWERS, &error));
  CHECK(answers_are("NTTN"));
  bsv_set_free(set);

  begin_case("an overflow under a null");
  const int64_t zero = 0, least[] = {INT64_MIN, 5};
  const uint8_t second = 2;
  int64_t negated[2];
  uint8_t validity[8];
  bsv_output numeric = {negated, validity, 2};
  lhs = (bsv_column){.type = BSV_TYPE_I64, .layout = BSV_LAYOUT_CONSTANT, .values = &zero};
  rhs = (bsv_column){.type = BSV_TYPE_I64, .length = 2, .values = least, .validity = {&second, 0}};
  CHECK_OK(bsv_arithmetic(&lhs, BSV_SUBTRACT, &rhs, 0, NULL, &numeric, &error));
  CHECK(validity[0] == 2 && negated[1] == -5);

  begin_case("no rows and no buffers");
  bsv_column empty = {.type = BSV_TYPE_BYTES, .layout = BSV_LAYOUT_OFFSETS32};
  CHECK_OK(bsv_contains(&empty, NULL, 0, 0, NULL, &(bsv_output){0}, &error));
}

static void searches(void) {
  static const struct {
    const char *rows[2], *needle;
    size_t size;
    const char *expected;
  } cases[] = {
      {{"\x78\xBE\x79", "\x78\x3E\x79"}, "\xBE", 1, "TF"},
      {{"AAAAAAAAAA", "AAAAAAAAAA"}, "\0", 2, "FF"},
      {{"wor", "ld"}, "world", 5, "FF"},
      {{"", "a"}, "", 0, "TT"},
  };
  for (size_t i = 0; i < COUNT(cases); i++) {
    begin_case("search %zu", i);
    bsv_column rows = strings(cases[i].rows, 2);
    CHECK_OK(bsv_contains(&rows, cases[i].needle, cases[i].size, 0, NULL, &ANSWERS, &error));
    CHECK(answers_are(cases[i].expected));
  }
}

static void patterns(void) {
  const struct {
    const char *pattern;
    uint32_t escape, flags;
    const char *rows[4], *expected;
  } cases[] = {
      {"%a\\%", '\\', 0, {"ba%", "ba\\x", "ba", "ba%x"}, "TFFF"},
      {"%\\\\%", '\\', BSV_STRICT_ESCAPE, {"a\\b", "ab", "\\", ""}, "TFTF"},
      {"a%%", '%', 0, {"a%", "a", "ab", "a%%"}, "TFFF"},
      {"é%é_", 0xE9, 0, {"%_", "é%é_", "%x", "x_"}, "TFFF"},
      {"a%b", 0, 0, {"a\nb", "ab", "a\n", "b"}, "TTFF"},
      {"😀_", 0, 0, {"😀x", "😀😀", "😀", "😀\xBE"}, "TTFT"},
      {"😀_", 0, BSV_BINARY, {"😀x", "😀😀", "😀", "😀\xBE"}, "TFFT"},
      {"sik", 0, BSV_CASE_ASCII, {"SIK", "ſik", "sİk", "si\xE2\x84\xAA"}, "TFFF"},
      {"sik", 0, BSV_CASE_FOLD, {"SIK", "ſik", "sİk", "si\xE2\x84\xAA"}, "TTFT"},
      {"sik", 0, BSV_CASE_LOWER, {"SIK", "ſik", "sİk", "si\xE2\x84\xAA"}, "TFTT"},
      {"%ß%", 0, BSV_CASE_FOLD, {"ss", "SS", "ß", "ẞ"}, "FFTT"},
  };
  for (size_t i = 0; i < COUNT(cases); i++) {
    begin_case("LIKE '%s', flags %#x", cases[i].pattern, cases[i].flags);
    bsv_column rows = strings(cases[i].rows, 4);
    bsv_pattern *pattern;
    CHECK_OK(bsv_pattern_new(BSV_PATTERN_LIKE, cases[i].pattern, strlen(cases[i].pattern), cases[i].escape,
                             cases[i].flags, &pattern, &error));
    CHECK_OK(bsv_match(&rows, pattern, 0, NULL, &ANSWERS, &error));
    CHECK(answers_are(cases[i].expected));
    bsv_pattern_free(pattern);
  }
}

void test_faults(void) {
  for (int layouts = 0; layouts < 30; layouts++) {
    numbers();
    searches();
    patterns();
  }
}
