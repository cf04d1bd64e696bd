/* Arrow's C Data Interface, on arrays written out by hand. engines/arrow.cpp uses the real library. */
#include "answers.h"
#include "refusal.h"
#include "tests.h"

/* Only a live array has a release function. */
static void release_schema(struct ArrowSchema *schema) { schema->release = NULL; }
static void release_array(struct ArrowArray *array) { array->release = NULL; }

static struct ArrowSchema schema_of(const char *format) {
  return (struct ArrowSchema){.format = format, .release = release_schema};
}

static struct ArrowArray array_of(int64_t length, const void **buffers, int64_t count) {
  return (struct ArrowArray){
      .length = length, .null_count = -1, .n_buffers = count, .buffers = buffers, .release = release_array};
}

static const int64_t zeros[16];

static void formats(void) {
  const struct {
    const char *format;
    int64_t buffers;
    uint32_t type, layout, unit, width;
  } cases[] = {
      {"n", 0, .type = BSV_TYPE_NULL},
      {"b", 2, .type = BSV_TYPE_BOOL},
      {"c", 2, BSV_TYPE_I8, .unit = BSV_UNIT_DECIMAL},
      {"S", 2, BSV_TYPE_U16, .unit = BSV_UNIT_DECIMAL},
      {"L", 2, BSV_TYPE_U64, .unit = BSV_UNIT_DECIMAL},
      {"f", 2, .type = BSV_TYPE_F32},
      {"u", 3, BSV_TYPE_BYTES, .layout = BSV_LAYOUT_OFFSETS32},
      {"Z", 3, BSV_TYPE_BYTES, .layout = BSV_LAYOUT_OFFSETS64},
      {"vu", 3, BSV_TYPE_BYTES, .layout = BSV_LAYOUT_ARROW_VIEW},
      {"w:5", 2, BSV_TYPE_BYTES, .width = 5},
      {"w:0", 2, BSV_TYPE_BYTES, .width = 0},
      {"d:20,2", 2, BSV_TYPE_I128, .unit = BSV_UNIT_DECIMAL | 2},
      {"d:9,3,32", 2, BSV_TYPE_I32, .unit = BSV_UNIT_DECIMAL | 3},
      {"tdD", 2, BSV_TYPE_I32, .unit = BSV_UNIT_DATE},
      {"ttn", 2, BSV_TYPE_I64, .unit = BSV_UNIT_TIME | 9},
      {"tsu:", 2, BSV_TYPE_I64, .unit = BSV_UNIT_TIMESTAMP | 6},
      {"tsu:UTC", 2, BSV_TYPE_I64, .unit = BSV_UNIT_TIMESTAMP_ZONED | 6},
      {"tDm", 2, BSV_TYPE_I64, .unit = BSV_UNIT_DURATION | 3},
  };
  const void *buffers[] = {NULL, zeros, zeros};
  bsv_column c, entries;
  for (size_t i = 0; i < COUNT(cases); i++) {
    begin_case("format %s", cases[i].format);
    struct ArrowSchema schema = schema_of(cases[i].format);
    struct ArrowArray array = array_of(2, buffers, cases[i].buffers);
    CHECK_OK(bsv_column_from_arrow(&schema, &array, &c, &entries, &error));
    CHECK(c.type == cases[i].type && c.layout == cases[i].layout && c.unit == cases[i].unit &&
          c.width == cases[i].width);
    CHECK(c.length == 2 && (c.values == zeros || !cases[i].buffers || !strcmp(cases[i].format, "w:0")));
  }

  static const char *const unsupported[] = {"e", "d:40,2,256", "tiM", "+l", "+m"};
  struct ArrowArray array = array_of(2, buffers, 2);
  for (size_t i = 0; i < COUNT(unsupported); i++) {
    begin_case("format %s", unsupported[i]);
    struct ArrowSchema schema = schema_of(unsupported[i]);
    REFUSED(BSV_ERROR_UNSUPPORTED, NO_ROW, unsupported[i],
            bsv_column_from_arrow(&schema, &array, &c, &entries, &error));
  }

  begin_case("bad arrays");
  struct ArrowSchema schema = schema_of("u");
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "schema NULL", bsv_column_from_arrow(NULL, &array, &c, &entries, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "array NULL", bsv_column_from_arrow(&schema, NULL, &c, &entries, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "buffers", bsv_column_from_arrow(&schema, &array, &c, &entries, &error));
  array = array_of(-1, buffers, 3);
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "length", bsv_column_from_arrow(&schema, &array, &c, &entries, &error));
}

/* The batch starts at its row 1, and its one column, of codes, at its own row 2. */
static void sliced_batch(void) {
  begin_case("a sliced batch with a sliced dictionary column");
  const int32_t offsets[] = {0, 3, 7};
  const int8_t codes[] = {9, 9, 9, 1, 0, 9, 1};
  const uint8_t valid = 0x58;
  const void *entry_buffers[] = {NULL, offsets, "AIRRAIL"}, *code_buffers[] = {&valid, codes}, *no_nulls[] = {NULL};
  struct ArrowSchema entry_schema = schema_of("u"), code_schema = schema_of("c"), schema = schema_of("+s");
  struct ArrowArray entry_array = array_of(2, entry_buffers, 3), code_array = array_of(5, code_buffers, 2);
  struct ArrowArray batch = array_of(4, no_nulls, 1), *arrays[] = {&code_array};
  struct ArrowSchema *fields[] = {&code_schema};
  code_schema.dictionary = &entry_schema;
  code_array.dictionary = &entry_array;
  code_array.offset = 2;
  schema.children = fields;
  batch.children = arrays;
  schema.n_children = batch.n_children = batch.offset = 1;

  bsv_column c, entries;
  CHECK_OK(bsv_column_from_arrow_child(&schema, &batch, 0, &c, &entries, &error));
  CHECK_OK(bsv_contains(&c, "RA", 2, 0, NULL, &ANSWERS, &error));
  CHECK(answers_are("TFNT"));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "index", bsv_column_from_arrow_child(&schema, &batch, 1, &c, &entries, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "dictionary NULL",
          bsv_column_from_arrow_child(&schema, &batch, 0, &c, NULL, &error));

  bsv_builder *b = bsv_builder_new();
  bsv_node root = bsv_node_compare(b, bsv_node_column(b, 0, BSV_TYPE_BYTES), BSV_EQ, bsv_node_string(b, "AIR", 3), 0);
  bsv_filter *filter;
  CHECK_OK(bsv_filter_new(b, root, &filter, &error));
  CHECK_OK(bsv_filter_run_arrow(filter, &schema, &batch, 0, NULL, &ANSWERS, &error));
  CHECK(answers_are("FTNF"));

  no_nulls[0] = &valid;
  REFUSED(BSV_ERROR_UNSUPPORTED, NO_ROW, "null",
          bsv_filter_run_arrow(filter, &schema, &batch, 0, NULL, &ANSWERS, &error));
  bsv_filter_free(filter);
  bsv_builder_free(b);
}

void test_arrow(void) {
  formats();
  sliced_batch();
}
