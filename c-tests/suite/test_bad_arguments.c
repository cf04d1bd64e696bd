/* Each bad argument gets its status and a message that names it, and leaves the output untouched. */
#include <stdlib.h>

#include "refusal.h"
#include "tests.h"

enum { ROWS = 3, UNTOUCHED = 0x5A5A };
static const uint32_t UNKNOWN_FLAG = UINT32_C(1) << 31;

static uint64_t written[8];
static const bsv_output out = {written, written + 4, ROWS};

static const int64_t numbers[ROWS] = {1, 2, 3};
static const int32_t offsets[ROWS + 1] = {0, 1, 2, 3};
static const bsv_column integers = {.type = BSV_TYPE_I64, .length = ROWS, .values = numbers};
static const bsv_column floats = {.type = BSV_TYPE_F64, .length = ROWS, .values = numbers};
static const bsv_column booleans = {.type = BSV_TYPE_BOOL, .length = ROWS, .values = numbers};
static const bsv_column strings = {.type = BSV_TYPE_BYTES,
                                   .layout = BSV_LAYOUT_OFFSETS32,
                                   .length = ROWS,
                                   .values = offsets,
                                   .data = "abc",
                                   .data_size = 3};

static void prepare(const char *call) {
  begin_case("%s", call);
  for (size_t i = 0; i < COUNT(written); i++) written[i] = UNTOUCHED;
}

static void check_untouched(void) {
  for (size_t i = 0; i < COUNT(written); i++) CHECK(written[i] == UNTOUCHED);
}

#define BAD(status, words, call) (prepare(#call), REFUSED(BSV_ERROR_##status, NO_ROW, words, call), check_untouched())
#define TO_OUT NULL, &out, &error

/* A good column with one change, on each side of a comparison. */
#define BAD_COLUMN(status, words, good, change)                           \
  do {                                                                    \
    bsv_column c = good;                                                  \
    change;                                                               \
    BAD(status, "lhs " words, bsv_compare(&c, BSV_EQ, &good, 0, TO_OUT)); \
    BAD(status, "rhs " words, bsv_compare(&good, BSV_EQ, &c, 0, TO_OUT)); \
  } while (0)

static void columns(void) {
  const bsv_column nested = {.type = BSV_TYPE_I64, .length = ROWS, .values = numbers, .dictionary = &integers};
  BAD_COLUMN(ARGUMENT, "type", integers, c.type = 0);
  BAD_COLUMN(ARGUMENT, "type", integers, c.type = BSV_EQ);
  BAD_COLUMN(ARGUMENT, "layout", integers, c.layout = BSV_TYPE_I64);
  BAD_COLUMN(ARGUMENT, "layout", integers, c.layout = BSV_LAYOUT_OFFSETS32);
  BAD_COLUMN(ARGUMENT, "values NULL", integers, c.values = NULL);
  BAD_COLUMN(ARGUMENT, "values NULL", integers, (c.values = NULL, c.layout = BSV_LAYOUT_CONSTANT));
  BAD_COLUMN(ARGUMENT, "width", integers, c.width = 8);
  BAD_COLUMN(ARGUMENT, "data", integers, c.data = numbers);
  BAD_COLUMN(ARGUMENT, "data_size", integers, c.data_size = 1);
  BAD_COLUMN(ARGUMENT, "sizes", integers, c.sizes = numbers);
  BAD_COLUMN(ARGUMENT, "unit", integers, c.unit = 2);
  BAD_COLUMN(ARGUMENT, "offset", integers, c.offset = SIZE_MAX);
  BAD_COLUMN(ARGUMENT, "offset", integers, c.offset = SIZE_MAX / 8);
  BAD_COLUMN(ARGUMENT, "validity offset", integers, (c.validity = (bsv_mask){numbers, SIZE_MAX}));
  BAD_COLUMN(ARGUMENT, "dictionary", integers, c.dictionary = &nested);
  BAD_COLUMN(TYPE, "BOOL I64", integers, c.type = BSV_TYPE_BOOL);
  BAD_COLUMN(TYPE, "dictionary", integers, (c.type = BSV_TYPE_F64, c.dictionary = &integers));

  BAD_COLUMN(ARGUMENT, "values NULL", strings, c.values = NULL);
  BAD_COLUMN(ARGUMENT, "data NULL", strings, c.data = NULL);
  BAD_COLUMN(ARGUMENT, "data", strings, c.data_size = SIZE_MAX);
  BAD_COLUMN(ARGUMENT, "sizes", strings, c.sizes = offsets);
  BAD_COLUMN(ARGUMENT, "width", strings, c.width = 1);
  BAD_COLUMN(ARGUMENT, "sizes NULL", strings, c.layout = BSV_LAYOUT_SPANS32);
  BAD_COLUMN(ARGUMENT, "sizes NULL", strings, c.layout = BSV_LAYOUT_ARROW_VIEW);
  BAD_COLUMN(ARGUMENT, "data", strings, c.layout = BSV_LAYOUT_POINTER_VIEW);
  BAD_COLUMN(ARGUMENT, "values", strings, c.layout = BSV_LAYOUT_CONSTANT);

  bsv_column shorter = integers;
  shorter.length--;
  BAD(ARGUMENT, "rhs length", bsv_compare(&integers, BSV_EQ, &shorter, 0, TO_OUT));
  BAD(ARGUMENT, "low length", bsv_between(&integers, &shorter, &integers, 0, TO_OUT));

  bsv_column cents = integers, mills = integers, days = integers;
  cents.unit = BSV_UNIT_DECIMAL | 2;
  mills.unit = BSV_UNIT_DECIMAL | 3;
  days.unit = BSV_UNIT_DATE;
  BAD(TYPE, "decimal date", bsv_compare(&cents, BSV_LT, &days, 0, TO_OUT));
  BAD(TYPE, "decimal date", bsv_between(&cents, &cents, &days, 0, TO_OUT));
  BAD(TYPE, "unit", bsv_arithmetic(&cents, BSV_ADD, &mills, 0, TO_OUT));
  CHECK_OK(bsv_arithmetic(&cents, BSV_MULTIPLY, &mills, 0, TO_OUT));
  BAD(TYPE, "unit BSV_UNIT_DECIMAL", bsv_compare(&cents, BSV_LT, &integers, 0, TO_OUT));
}

/* The four parameters that every column kernel ends in. */
#define BAD_TAILS(kernel, ...)                                                                                   \
  do {                                                                                                           \
    BAD(ARGUMENT, "flags", kernel(__VA_ARGS__, UNKNOWN_FLAG, TO_OUT));                                           \
    BAD(ARGUMENT, "selection", kernel(__VA_ARGS__, 0, &(bsv_mask){numbers, SIZE_MAX}, &out, &error));            \
    BAD(ARGUMENT, "out NULL", kernel(__VA_ARGS__, 0, NULL, NULL, &error));                                       \
    BAD(ARGUMENT, "out values NULL", kernel(__VA_ARGS__, 0, NULL, &(bsv_output){NULL, written, ROWS}, &error));  \
    BAD(ARGUMENT, "out capacity", kernel(__VA_ARGS__, 0, NULL, &(bsv_output){written, NULL, ROWS - 1}, &error)); \
    CHECK(kernel(__VA_ARGS__, UNKNOWN_FLAG, NULL, &out, NULL) == BSV_ERROR_ARGUMENT);                            \
    memset(&error, 0, sizeof error);                                                                             \
    error.row = UNTOUCHED;                                                                                       \
    CHECK(kernel(__VA_ARGS__, 0, TO_OUT) == BSV_OK && error.row == UNTOUCHED && !error.message[0]);              \
  } while (0)

static void kernels(void) {
  BAD_TAILS(bsv_compare, &integers, BSV_EQ, &integers);
  BAD(ARGUMENT, "lhs NULL", bsv_compare(NULL, BSV_EQ, &integers, 0, TO_OUT));
  BAD(ARGUMENT, "rhs NULL", bsv_compare(&integers, BSV_EQ, NULL, 0, TO_OUT));
  BAD(ARGUMENT, "op", bsv_compare(&integers, 0, &integers, 0, TO_OUT));
  BAD(ARGUMENT, "op", bsv_compare(&integers, BSV_AND, &integers, 0, TO_OUT));
  BAD(ARGUMENT, "flags", bsv_compare(&integers, BSV_EQ, &integers, BSV_WRAP, TO_OUT));
  BAD(ARGUMENT, "BSV_FLOAT_", bsv_compare(&floats, BSV_EQ, &floats, 0, TO_OUT));
  BAD(ARGUMENT, "flags", bsv_compare(&floats, BSV_EQ, &floats, BSV_FLOAT_SQL | BSV_FLOAT_IEEE, TO_OUT));

  BAD_TAILS(bsv_between, &integers, &integers, &integers);
  BAD(ARGUMENT, "values NULL", bsv_between(NULL, &integers, &integers, 0, TO_OUT));
  BAD(ARGUMENT, "low NULL", bsv_between(&integers, NULL, &integers, 0, TO_OUT));
  BAD(ARGUMENT, "high NULL", bsv_between(&integers, &integers, NULL, 0, TO_OUT));
  BAD(TYPE, "high", bsv_between(&integers, &integers, &strings, 0, TO_OUT));
  BAD(ARGUMENT, "BSV_FLOAT_", bsv_between(&floats, &floats, &floats, 0, TO_OUT));

  BAD_TAILS(bsv_is, &integers, BSV_IS_NULL);
  BAD(ARGUMENT, "values NULL", bsv_is(NULL, BSV_IS_NULL, 0, TO_OUT));
  BAD(ARGUMENT, "test", bsv_is(&integers, BSV_EQ, 0, TO_OUT));
  BAD(TYPE, "values", bsv_is(&integers, BSV_IS_TRUE, 0, TO_OUT));
  BAD(TYPE, "values", bsv_is(&strings, BSV_IS_NAN, 0, TO_OUT));

  BAD_TAILS(bsv_logic, &booleans, BSV_AND, &booleans);
  BAD(ARGUMENT, "op", bsv_logic(&booleans, BSV_EQ, &booleans, 0, TO_OUT));
  BAD(TYPE, "rhs BOOL", bsv_logic(&booleans, BSV_OR, &integers, 0, TO_OUT));
  BAD_TAILS(bsv_not, &booleans);
  BAD(TYPE, "values BOOL", bsv_not(&integers, 0, TO_OUT));

  bsv_column nullable = integers;
  nullable.validity.words = numbers;
  BAD_TAILS(bsv_arithmetic, &integers, BSV_ADD, &integers);
  BAD(ARGUMENT, "op", bsv_arithmetic(&integers, BSV_EQ, &integers, 0, TO_OUT));
  BAD(ARGUMENT, "flags", bsv_arithmetic(&integers, BSV_ADD, &integers, BSV_NEGATE, TO_OUT));
  BAD(TYPE, "BYTES", bsv_arithmetic(&strings, BSV_ADD, &strings, 0, TO_OUT));
  BAD(ARGUMENT, "validity",
      bsv_arithmetic(&nullable, BSV_ADD, &integers, 0, NULL, &(bsv_output){written, NULL, ROWS}, &error));

  BAD_TAILS(bsv_contains, &strings, "a", 1);
  BAD(ARGUMENT, "strings NULL", bsv_contains(NULL, "a", 1, 0, TO_OUT));
  BAD(ARGUMENT, "needle NULL", bsv_contains(&strings, NULL, 1, 0, TO_OUT));
  BAD(TYPE, "strings BYTES", bsv_contains(&integers, "a", 1, 0, TO_OUT));
  BAD(ARGUMENT, "name NULL", bsv_use_backend(NULL, &error));
}

static void patterns(void) {
  bsv_pattern *p;
  BAD(ARGUMENT, "kind", bsv_pattern_new(BSV_EQ, "a", 1, 0, 0, &p, &error));
  BAD(ARGUMENT, "text NULL", bsv_pattern_new(BSV_PATTERN_LIKE, NULL, 1, 0, 0, &p, &error));
  BAD(ARGUMENT, "escape", bsv_pattern_new(BSV_PATTERN_LIKE, "a", 1, 0xD800, 0, &p, &error));
  BAD(ARGUMENT, "flags", bsv_pattern_new(BSV_PATTERN_LIKE, "a", 1, 0, UNKNOWN_FLAG, &p, &error));
  BAD(ARGUMENT, "flags", bsv_pattern_new(BSV_PATTERN_LIKE, "a", 1, 0, BSV_CASE_ASCII | BSV_CASE_FOLD, &p, &error));
  BAD(ARGUMENT, "out NULL", bsv_pattern_new(BSV_PATTERN_LIKE, "a", 1, 0, 0, NULL, &error));
  BAD(PATTERN, "escape 7", bsv_pattern_new(BSV_PATTERN_LIKE, "abcdefg\\", 8, '\\', 0, &p, &error));
  BAD(PATTERN, "escape 5", bsv_pattern_new(BSV_PATTERN_LIKE, "abcde\\x", 7, '\\', BSV_STRICT_ESCAPE, &p, &error));
  BAD(TYPE, "texts BYTES", bsv_pattern_any_new(BSV_PATTERN_LIKE, &integers, 0, 0, &p, &error));

  char *huge = calloc(BSV_MAX_PATTERN_SIZE + 1, 1);
  CHECK(huge);
  BAD(LIMIT, "text BSV_MAX_PATTERN_SIZE",
      bsv_pattern_new(BSV_PATTERN_LIKE, huge, BSV_MAX_PATTERN_SIZE + 1, 0, 0, &p, &error));
  free(huge);

  CHECK_OK(bsv_pattern_new(BSV_PATTERN_LIKE, "a%", 2, 0, 0, &p, &error));
  BAD_TAILS(bsv_match, &strings, p);
  BAD(ARGUMENT, "pattern NULL", bsv_match(&strings, NULL, 0, TO_OUT));
  BAD(TYPE, "strings BYTES", bsv_match(&integers, p, 0, TO_OUT));
  bsv_pattern_free(p);
}

static void sets(void) {
  bsv_set *set;
  BAD(ARGUMENT, "members NULL", bsv_set_new(NULL, 0, &set, &error));
  BAD(ARGUMENT, "flags", bsv_set_new(&integers, UNKNOWN_FLAG, &set, &error));
  BAD(ARGUMENT, "BSV_FLOAT_", bsv_set_new(&floats, 0, &set, &error));
  BAD(ARGUMENT, "out NULL", bsv_set_new(&integers, 0, NULL, &error));

  bsv_column days = integers, seconds = integers;
  days.unit = BSV_UNIT_DATE;
  seconds.unit = BSV_UNIT_TIMESTAMP;
  CHECK_OK(bsv_set_new(&days, 0, &set, &error));
  BAD_TAILS(bsv_in, &days, set);
  BAD(ARGUMENT, "set NULL", bsv_in(&days, NULL, 0, TO_OUT));
  BAD(TYPE, "values set", bsv_in(&strings, set, 0, TO_OUT));
  BAD(TYPE, "unit", bsv_in(&seconds, set, 0, TO_OUT));
  bsv_set_free(set);
}

static void masks(void) {
  const bsv_mask all = {NULL, 0}, far = {numbers, SIZE_MAX};
  size_t count;
  BAD(ARGUMENT, "count NULL", bsv_mask_count(&all, ROWS, NULL, &error));
  BAD(ARGUMENT, "mask offset", bsv_mask_count(&far, ROWS, &count, &error));
  BAD(ARGUMENT, "bytes NULL", bsv_mask_from_bytes(NULL, ROWS, 0, written, &error));
  BAD(ARGUMENT, "words NULL", bsv_mask_from_bytes(numbers, ROWS, 0, NULL, &error));
  BAD(ARGUMENT, "flags", bsv_mask_from_bytes(numbers, ROWS, BSV_WRAP, written, &error));
  BAD(ARGUMENT, "bytes NULL", bsv_mask_to_bytes(&all, ROWS, 0, NULL, &error));
  BAD(ARGUMENT, "flags", bsv_mask_to_bytes(&all, ROWS, BSV_WRAP, written, &error));
  BAD(ARGUMENT, "indices NULL", bsv_mask_from_indices(NULL, 1, ROWS, written, &error));
  BAD(ARGUMENT, "indices NULL", bsv_mask_to_indices(&all, ROWS, NULL, ROWS, &count, &error));
  BAD(ARGUMENT, "capacity", bsv_mask_to_indices(&all, ROWS, (void *)written, ROWS - 1, &count, &error));
}

static void compaction(void) {
  bsv_column result, nullable = integers;
  nullable.validity.words = numbers;
  const bsv_buffers enough = {.values = written, .capacity = ROWS}, few = {.values = written, .capacity = ROWS - 1};
  const bsv_buffers short_data = {.values = written, .capacity = ROWS, .data = written + 4, .data_capacity = 2};
  BAD(ARGUMENT, "values NULL", bsv_compact(NULL, NULL, &enough, &result, &error));
  BAD(ARGUMENT, "out NULL", bsv_compact(&integers, NULL, NULL, &result, &error));
  BAD(ARGUMENT, "result NULL", bsv_compact(&integers, NULL, &enough, NULL, &error));
  BAD(ARGUMENT, "capacity", bsv_compact(&integers, NULL, &few, &result, &error));
  BAD(ARGUMENT, "validity", bsv_compact(&nullable, NULL, &enough, &result, &error));
  BAD(ARGUMENT, "data_capacity", bsv_compact(&strings, NULL, &short_data, &result, &error));
}

/* `root` is built on the new builder `b`, which has the I64 column `x`. */
#define BAD_TREE(status, words, root)                               \
  do {                                                              \
    bsv_builder *b = bsv_builder_new();                             \
    bsv_node x = bsv_node_column(b, 7, BSV_TYPE_I64), built = root; \
    CHECK(x);                                                       \
    BAD(status, words, bsv_filter_new(b, built, &filter, &error));  \
    bsv_builder_free(b);                                            \
  } while (0)

static bsv_node alternate(bsv_builder *b, bsv_node x, int levels) {
  bsv_node terms[2] = {bsv_node_is(b, x, BSV_IS_NULL, 0),
                       bsv_node_compare(b, x, BSV_LT, bsv_node_int(b, BSV_TYPE_I64, 2), 0)};
  for (int i = 0; i < levels; i++) terms[0] = (i % 2 ? bsv_node_and : bsv_node_or)(b, terms, 2);
  return terms[0];
}

static void filters(void) {
  bsv_filter *filter;
  BAD_TREE(TYPE, "node column 7", bsv_node_compare(b, x, BSV_EQ, bsv_node_string(b, "a", 1), 0));
  BAD_TREE(TYPE, "node column 7", bsv_node_not(b, x));
  BAD_TREE(TYPE, "node", bsv_node_is(b, bsv_node_is(b, x, BSV_IS_NULL, 0), BSV_IS_NAN, 0));
  BAD_TREE(ARGUMENT, "op", bsv_node_compare(b, x, BSV_AND, x, 0));
  BAD_TREE(ARGUMENT, "flags", bsv_node_compare(b, x, BSV_EQ, x, UNKNOWN_FLAG));
  BAD_TREE(ARGUMENT, "999", bsv_node_compare(b, x, BSV_EQ, 999, 0));
  BAD_TREE(TYPE, "300", bsv_node_int(b, BSV_TYPE_I8, 300));
  BAD_TREE(ARGUMENT, "terms NULL", bsv_node_and(b, NULL, 2));
  BAD_TREE(ARGUMENT, "pattern NULL", bsv_node_match(b, bsv_node_string(b, "a", 1), NULL, 0));
  BAD_TREE(ARGUMENT, "root", 0);
  BAD_TREE(LIMIT, "BSV_MAX_FILTER_DEPTH", alternate(b, x, BSV_MAX_FILTER_DEPTH + 2));

  bsv_builder *b = bsv_builder_new();
  bsv_node root = bsv_node_is(b, bsv_node_column(b, 0, BSV_TYPE_I64), BSV_IS_NULL, 0);
  BAD(ARGUMENT, "out NULL", bsv_filter_new(b, root, NULL, &error));
  CHECK_OK(bsv_filter_new(b, root, &filter, &error));
  bsv_builder_free(b);
  BAD_TAILS(bsv_filter_run, filter, &integers, 1, ROWS);
  BAD(ARGUMENT, "filter NULL", bsv_filter_run(NULL, &integers, 1, ROWS, 0, TO_OUT));
  BAD(ARGUMENT, "columns NULL", bsv_filter_run(filter, NULL, 1, ROWS, 0, TO_OUT));
  BAD(ARGUMENT, "column 0", bsv_filter_run(filter, &integers, 0, ROWS, 0, TO_OUT));
  BAD(ARGUMENT, "column length", bsv_filter_run(filter, &integers, 1, ROWS - 1, 0, TO_OUT));
  BAD(TYPE, "column 0 F64 I64", bsv_filter_run(filter, &floats, 1, ROWS, 0, TO_OUT));
  bsv_filter_free(filter);
}

void test_bad_arguments(void) {
  columns();
  kernels();
  patterns();
  sets();
  masks();
  compaction();
  filters();
}
