/* Units, mixed types, casts, functions and regular expressions, with answers written out rather than computed. */
#include "answers.h"
#include "refusal.h"
#include "tests.h"

enum { ROWS = 4 };
enum { PRICE, DAY, MOMENT, SMALL, TEXT, COLUMNS };
enum { CENTS = BSV_UNIT_DECIMAL | 2, MILLISECONDS = BSV_UNIT_TIMESTAMP | 3 };

static const int64_t prices[ROWS] = {200, 600, -150, 0};
static const int32_t days[ROWS] = {-1, 0, 8766, 11016}; /* 1969-12-31, 1970-01-01, 1994-01-01, 2000-02-29 */
static const int64_t moments[ROWS] = {-1, 0, 45296000,
                                      951782400000}; /* the third is at 12:34:56, the last on 2000-02-29 */
static const int16_t smalls[ROWS] = {-3, 0, 6, INT16_MAX};
static const int32_t offsets[ROWS + 1] = {0, 5, 11, 11, 14};
static const uint8_t not_the_last = 0x7;
static const bsv_column batch[COLUMNS] = {
    {.type = BSV_TYPE_I64, .unit = CENTS, .length = ROWS, .values = prices, .validity = {&not_the_last, 0}},
    {.type = BSV_TYPE_I32, .unit = BSV_UNIT_DATE, .length = ROWS, .values = days},
    {.type = BSV_TYPE_I64, .unit = MILLISECONDS, .length = ROWS, .values = moments},
    {.type = BSV_TYPE_I16, .length = ROWS, .values = smalls},
    {.type = BSV_TYPE_BYTES,
     .layout = BSV_LAYOUT_OFFSETS32,
     .length = ROWS,
     .values = offsets,
     .data = " ab1 "
             "\xC3\x89t\xC3\xA9\n"
             "ab ",
     .data_size = 14},
};

/* The builder of the case in hand. */
static bsv_builder *b;

static bsv_node column(size_t index) { return bsv_node_unit_column(b, index, batch[index].type, batch[index].unit); }
static bsv_node i16(int value) { return bsv_node_int(b, BSV_TYPE_I16, value); }
static bsv_node i64(int64_t value) { return bsv_node_int(b, BSV_TYPE_I64, value); }
static bsv_node text(const char *value) { return bsv_node_string(b, value, strlen(value)); }

static bsv_node with_unit(int64_t value, uint32_t unit) {
  return bsv_node_literal(
      b, &(bsv_column){.type = BSV_TYPE_I64, .layout = BSV_LAYOUT_CONSTANT, .unit = unit, .values = &value});
}

static bsv_node compare(bsv_node lhs, uint32_t op, bsv_node rhs) {
  return bsv_node_compare(b, lhs, op, rhs, BSV_FLOAT_SQL);
}

#define CALL(function, flags, ...) \
  bsv_node_call(b, BSV_FN_##function, (bsv_node[]){__VA_ARGS__}, COUNT(((bsv_node[]){__VA_ARGS__})), flags)

static void begin_clause(const char *description) {
  begin_case("%s", description);
  b = bsv_builder_new();
}

static bsv_status run(bsv_node root) {
  bsv_filter *filter;
  bsv_status status = bsv_filter_new(b, root, &filter, &error);
  bsv_builder_free(b);
  if (status != BSV_OK) return status;
  status = bsv_filter_run(filter, batch, COLUMNS, ROWS, 0, NULL, &ANSWERS, &error);
  bsv_filter_free(filter);
  return status;
}

#define GIVES(expected, root) (begin_clause(#root), CHECK_OK(run(root)), CHECK(answers_are(expected)))
#define FAILS(status, words, root) (begin_clause(#root), REFUSED(BSV_ERROR_##status, NO_ROW, words, run(root)))

static void units(void) {
  GIVES("TTTT", compare(column(SMALL), BSV_LT, i64(100000)));
  GIVES("FTFN", compare(column(PRICE), BSV_GT, with_unit(2001, BSV_UNIT_DECIMAL | 3)));
  GIVES("TFFF", compare(column(MOMENT), BSV_LT, with_unit(0, BSV_UNIT_TIMESTAMP | 9)));
  GIVES("FFFN", compare(bsv_node_arithmetic(b, column(PRICE), BSV_MULTIPLY, with_unit(150, CENTS), 0), BSV_GT,
                        with_unit(1000, CENTS)));
  FAILS(TYPE, "decimal date", compare(column(PRICE), BSV_EQ, column(DAY)));
  FAILS(TYPE, "column 0 scale",
        compare(bsv_node_unit_column(b, PRICE, BSV_TYPE_I64, BSV_UNIT_DECIMAL | 3), BSV_EQ, i64(0)));
  GIVES("FFFT", bsv_node_is(b, bsv_node_column(b, PRICE, BSV_TYPE_ANY), BSV_IS_NULL, 0));
}

static void casts(void) {
  GIVES("FFTN",
        compare(bsv_node_cast(b, column(PRICE), BSV_TYPE_F64, 0, 0), BSV_EQ, bsv_node_float(b, BSV_TYPE_F64, -1.5)));
  GIVES("TTFT", compare(bsv_node_cast(b, column(MOMENT), BSV_TYPE_I32, BSV_UNIT_DATE, 0), BSV_EQ, column(DAY)));
  GIVES("FTFT", compare(bsv_node_cast(b, column(DAY), BSV_TYPE_I64, MILLISECONDS, 0), BSV_EQ, column(MOMENT)));
  FAILS(UNSUPPORTED, "cast", compare(bsv_node_cast(b, column(TEXT), BSV_TYPE_I64, 0, 0), BSV_EQ, i64(0)));
}

static void functions(void) {
  GIVES("TFFF", compare(CALL(YEAR, 0, column(DAY)), BSV_EQ, i64(1969)));
  GIVES("TFFT", compare(CALL(MONTH, 0, column(DAY)), BSV_GE, i64(2)));
  GIVES("FFFT", compare(CALL(DAY, 0, column(MOMENT)), BSV_EQ, i64(29)));
  GIVES("FFTF", compare(CALL(DAY_OF_WEEK, 0, column(DAY)), BSV_EQ, i64(6)));
  GIVES("TFTF", compare(CALL(HOUR, 0, column(MOMENT)), BSV_GE, i64(12)));
  GIVES("FFTF", compare(CALL(MINUTE, 0, column(MOMENT)), BSV_EQ, i64(34)));
  GIVES("TFFF", compare(CALL(ABS, 0, column(SMALL)), BSV_EQ, i64(3)));
  GIVES("FFTT", compare(CALL(BIT_AND, 0, column(SMALL), i16(2)), BSV_NE, i16(0)));

  GIVES("FTFF", compare(CALL(LENGTH, 0, column(TEXT)), BSV_EQ, i64(4)));
  GIVES("FTFF", compare(CALL(LENGTH, BSV_BINARY, column(TEXT)), BSV_EQ, i64(6)));
  GIVES("FTFF", compare(CALL(SUBSTRING, 0, column(TEXT), i64(2), i64(2)), BSV_EQ, text("t\xC3\xA9")));
  GIVES("TFFF", compare(CALL(TRIM, 0, column(TEXT)), BSV_EQ, text("ab1")));
  GIVES("TFFF", compare(CALL(LTRIM, 0, column(TEXT)), BSV_EQ, text("ab1 ")));
  GIVES("FFFT", compare(CALL(RTRIM, 0, column(TEXT)), BSV_EQ, text("ab")));

  GIVES("FTFT", compare(CALL(COALESCE, 0, column(PRICE), with_unit(600, CENTS)), BSV_EQ, with_unit(600, CENTS)));
  GIVES("FTTF", compare(CALL(IF, 0, compare(column(SMALL), BSV_EQ, i16(0)), i16(2),
                             bsv_node_arithmetic(b, i16(12), BSV_DIVIDE, column(SMALL), 0)),
                        BSV_EQ, i16(2)));
  FAILS(ARGUMENT, "function", bsv_node_call(b, BSV_EQ, (bsv_node[]){column(DAY)}, 1, 0));
}

static void regular_expressions(void) {
  static const struct {
    const char *expression, *re2, *java;
  } cases[] = {
      {"^ab\\s|\\d", "TFFT", "TFFT"}, {"\\bab\\b", "FFFT", "FFFT"},       {"^$", "FFTF", "FFTF"},
      {"t.$", "FFFF", "FTFF"},        {"(?i)^\xC3\xA9T", "FTFF", "FFFF"},
  };
  bsv_pattern *pattern;
  for (size_t i = 0; i < 2 * COUNT(cases); i++) {
    const char *expression = cases[i / 2].expression;
    const uint32_t kind = i % 2 ? BSV_PATTERN_REGEX_JAVA : BSV_PATTERN_REGEX_RE2;
    begin_case("kind %#x: %s", kind, expression);
    CHECK_OK(bsv_pattern_new(kind, expression, strlen(expression), 0, 0, &pattern, &error));
    CHECK_OK(bsv_match(&batch[TEXT], pattern, 0, NULL, &ANSWERS, &error));
    CHECK(answers_are(i % 2 ? cases[i / 2].java : cases[i / 2].re2));
    bsv_pattern_free(pattern);
  }
  REFUSED(BSV_ERROR_PATTERN, NO_ROW, "", bsv_pattern_new(BSV_PATTERN_REGEX_RE2, "(a", 2, 0, 0, &pattern, &error));
  REFUSED(BSV_ERROR_UNSUPPORTED, NO_ROW, "",
          bsv_pattern_new(BSV_PATTERN_REGEX_JAVA, "(a)\\1", 5, 0, 0, &pattern, &error));
}

void test_clauses(void) {
  units();
  casts();
  functions();
  regular_expressions();
}
