/* A program for version 0.1.0, with the answers that it got there. It calls every function of that version. */
#define _GNU_SOURCE /* RTLD_NOLOAD */
#include <bitsieve.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <dlfcn.h>
#endif

#if defined(RELEASED_HEADER) && BSV_VERSION_NUMBER != 100
#error "the include path should lead to the header of 0.1.0"
#endif

#define EXPECT(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n%s\n", __LINE__, #condition, error.message), exit(1)))
/* The first byte of the mask of a predicate's call, which lacks its last three arguments. */
#define ROWS(function, ...) (function(__VA_ARGS__, NULL, &out, &error) == BSV_OK ? mask[0] : -1)

static bsv_error error;
static uint8_t mask[8], validity[8];
static const bsv_output out = {mask, validity, 64};

static const int32_t offsets[] = {0, 3, 7, 12, 16};
static const int64_t cents[] = {500, 2000, 3000, 4000}, limit = 2500;
static const uint8_t not_the_last = 0x7, odd = 0xA;
static const bsv_column modes = {.type = BSV_TYPE_BYTES,
                                 .layout = BSV_LAYOUT_OFFSETS32,
                                 .length = 4,
                                 .values = offsets,
                                 .data = "AIRRAILTRUCKMAIL",
                                 .data_size = 16};
static const bsv_column prices = {
    .type = BSV_TYPE_I64, .unit = BSV_UNIT_DECIMAL | 2, .length = 4, .values = cents, .validity = {&not_the_last, 0}};
/* The upgrade step of 0.3.0: beside a decimal with a scale, this and the 2 and the 1000 below need their units. */
static const bsv_column most = {
    .type = BSV_TYPE_I64, .layout = BSV_LAYOUT_CONSTANT, .unit = BSV_UNIT_DECIMAL | 2, .values = &limit};
static bsv_node decimal(bsv_builder *b, int64_t digits, uint32_t scale) {
  bsv_column constant = {.type = BSV_TYPE_I64, .layout = BSV_LAYOUT_CONSTANT, .unit = BSV_UNIT_DECIMAL | scale};
  constant.values = &digits;
  return bsv_node_literal(b, &constant);
}
static const bsv_column flags = {.type = BSV_TYPE_BOOL, .length = 4, .values = &odd};

static void library(void) {
  EXPECT(bsv_version() >= BSV_VERSION_NUMBER);
  EXPECT(bsv_use_backend(bsv_backend_at(0), &error) == BSV_OK && !strcmp(bsv_backend(), bsv_backend_at(0)));
#ifdef __linux__
  EXPECT(dlopen("libbitsieve.so.0", RTLD_LAZY | RTLD_NOLOAD));
#endif
}

static void kernels(void) {
  EXPECT(ROWS(bsv_compare, &prices, BSV_LT, &most, 0) == 0x3 && validity[0] == 0x7);
  EXPECT(ROWS(bsv_between, &prices, &most, &prices, 0) == 0x4);
  EXPECT(ROWS(bsv_is, &prices, BSV_IS_NULL, BSV_NEGATE) == 0x7);
  EXPECT(ROWS(bsv_logic, &flags, BSV_OR, &flags, 0) == 0xA);
  EXPECT(ROWS(bsv_not, &flags, 0) == 0x5);
  EXPECT(ROWS(bsv_contains, &modes, "AIL", 3, 0) == 0xA);
  EXPECT(bsv_contains_byte("AIR", 3, 'R') && !bsv_contains_byte("AIR", 2, 'R'));

  int64_t sums[4];
  EXPECT(!bsv_arithmetic(&prices, BSV_ADD, &most, 0, NULL, &(bsv_output){sums, validity, 4}, &error) &&
         sums[1] == 4500);
  EXPECT(bsv_compare(&prices, BSV_EQ, &modes, 0, NULL, &out, &error) == BSV_ERROR_TYPE && error.row == SIZE_MAX);
}

static void selections(void) {
  const bsv_mask selection = {&odd, 0};
  size_t count, data_size;
  uint8_t bytes[4];
  uint32_t indices[4];
  EXPECT(!bsv_mask_count(&selection, 4, &count, &error) && count == 2);
  EXPECT(!bsv_mask_to_bytes(&selection, 4, 0, bytes, &error) && !memcmp(bytes, "\0\1\0\1", 4));
  EXPECT(!bsv_mask_from_bytes(bytes, 4, BSV_NEGATE, mask, &error) && mask[0] == 0x5);
  EXPECT(!bsv_mask_to_indices(&selection, 4, indices, 4, &count, &error) && indices[1] == 3);
  EXPECT(!bsv_mask_from_indices(indices, count, 4, mask, &error) && mask[0] == odd);

  int32_t ends[3];
  char text[8];
  const bsv_buffers room = {.values = ends, .capacity = 2, .data = text, .data_capacity = sizeof text};
  bsv_column kept;
  EXPECT(!bsv_compact_size(&modes, &selection, &count, &data_size, &error) && data_size == 8);
  EXPECT(!bsv_compact(&modes, &selection, &room, &kept, &error) && kept.length == 2 && !memcmp(text, "RAILMAIL", 8));
}

/* mode LIKE '_AIL' AND NOT price IS NULL OR mode = 'AIR' AND price * 2 BETWEEN 1000 AND 2500 AND 0.5 < 1.5 OR price NOT
 * IN (the prices) */
static bsv_node clause(bsv_builder *b, const bsv_pattern *pattern, const bsv_set *set) {
  const bsv_node mode = bsv_node_column(b, 0, BSV_TYPE_BYTES), price = bsv_node_column(b, 1, BSV_TYPE_I64);
  const bsv_node twice = bsv_node_arithmetic(b, price, BSV_MULTIPLY, decimal(b, 2, 0), 0);
  const bsv_node first[] = {bsv_node_match(b, mode, pattern, 0),
                            bsv_node_not(b, bsv_node_is(b, price, BSV_IS_NULL, 0))};
  const bsv_node second[] = {bsv_node_compare(b, mode, BSV_EQ, bsv_node_string(b, "AIR", 3), 0),
                             bsv_node_between(b, twice, decimal(b, 1000, 2), bsv_node_literal(b, &most), 0),
                             bsv_node_compare(b, bsv_node_float(b, BSV_TYPE_F64, 0.5), BSV_LT,
                                              bsv_node_float(b, BSV_TYPE_F64, 1.5), BSV_FLOAT_SQL)};
  const bsv_node arms[] = {bsv_node_and(b, first, 2), bsv_node_and(b, second, 3),
                           bsv_node_in(b, price, set, BSV_NEGATE)};
  return bsv_node_or(b, arms, 3);
}

static void compiled_objects(void) {
  bsv_pattern *like, *prefixes;
  bsv_set *set;
  EXPECT(!bsv_pattern_new(BSV_PATTERN_LIKE, "_ail", 4, '\\', BSV_CASE_ASCII, &like, &error));
  EXPECT(!bsv_pattern_any_new(BSV_PATTERN_PREFIX, &modes, 0, 0, &prefixes, &error));
  EXPECT(!bsv_set_new(&prices, 0, &set, &error));
  EXPECT(ROWS(bsv_match, &modes, like, 0) == 0xA && ROWS(bsv_match, &modes, prefixes, 0) == 0xF);
  EXPECT(ROWS(bsv_in, &prices, set, 0) == 0x7);

  bsv_builder *builder = bsv_builder_new();
  bsv_filter *filter;
  EXPECT(!bsv_filter_new(builder, clause(builder, like, set), &filter, &error));
  bsv_builder_free(builder);
  bsv_pattern_free(like);
  bsv_pattern_free(prefixes);
  bsv_set_free(set);
  const bsv_column batch[] = {modes, prices};
  EXPECT(ROWS(bsv_filter_run, filter, batch, 2, 4, 0) == 0x3 && validity[0] == 0x7);
  EXPECT(bsv_filter_explain(filter, NULL, 0) > 0);
  EXPECT(bsv_filter_run_arrow(filter, NULL, NULL, 0, NULL, &out, &error) == BSV_ERROR_ARGUMENT);
  bsv_filter_free(filter);
}

static void keep_schema(struct ArrowSchema *schema) { (void)schema; }
static void keep_array(struct ArrowArray *array) { (void)array; }

static void arrow(void) {
  const void *buffers[] = {NULL, offsets, modes.data};
  struct ArrowSchema field = {.format = "u", .release = keep_schema}, *fields = &field;
  struct ArrowArray array = {.length = 4, .n_buffers = 3, .buffers = buffers, .release = keep_array}, *arrays = &array;
  const struct ArrowSchema schema = {.format = "+s", .n_children = 1, .children = &fields, .release = keep_schema};
  const struct ArrowArray batch = {
      .length = 4, .n_buffers = 1, .buffers = buffers, .n_children = 1, .children = &arrays, .release = keep_array};
  bsv_column alone, child;
  EXPECT(!bsv_column_from_arrow(&field, &array, &alone, NULL, &error));
  EXPECT(!bsv_column_from_arrow_child(&schema, &batch, 0, &child, NULL, &error));
  EXPECT(ROWS(bsv_compare, &alone, BSV_EQ, &modes, 0) == 0xF && ROWS(bsv_compare, &child, BSV_EQ, &modes, 0) == 0xF);
}

int main(void) {
  library();
  kernels();
  selections();
  compiled_objects();
  arrow();
  return 0;
}
