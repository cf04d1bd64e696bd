/* Offsets, spans, views, codes and indices that point outside their buffers are refused, with the row, and not
 * followed. */
#include "guard.h"
#include "refusal.h"
#include "tests.h"
#include "trial.h"

enum { ROWS = 150, WIDTH = 20, DATA_SIZE = ROWS * WIDTH };

static uint64_t words[(ROWS + 63) / 64];
static const bsv_output out = {words, NULL, ROWS};

/* The bytes of all rows. Every row begins like the needles below, so no kernel can decide it without following it. */
static bsv_column strings(uint32_t layout, const void *values, size_t size) {
  return (bsv_column){.type = BSV_TYPE_BYTES,
                      .layout = layout,
                      .length = ROWS,
                      .values = guarded_copy(values, size),
                      .data = memset(guarded(DATA_SIZE), 'a', DATA_SIZE),
                      .data_size = DATA_SIZE};
}

/* `passes_dead_rows`: the same column is fine once the row is null or unselected. */
static void check_string_kernels(bsv_column c, size_t row, const char *named, bool passes_dead_rows) {
  const bsv_column text = {
      .type = BSV_TYPE_BYTES, .layout = BSV_LAYOUT_CONSTANT, .data = "aaaaaaaaaaaaaaaaaaab", .data_size = WIDTH};
  bsv_pattern *pattern;
  bsv_set *set;
  CHECK_OK(bsv_pattern_new(BSV_PATTERN_LIKE, "%a_b%", 5, 0, 0, &pattern, &error));
  REFUSED(BSV_ERROR_DATA, row, named, bsv_contains(&c, "ab", 2, 0, NULL, &out, &error));
  REFUSED(BSV_ERROR_DATA, row, named, bsv_contains(&c, "a", 1, 0, NULL, &out, &error));
  REFUSED(BSV_ERROR_DATA, row, named, bsv_match(&c, pattern, 0, NULL, &out, &error));
  REFUSED(BSV_ERROR_DATA, row, named, bsv_compare(&c, BSV_LT, &text, 0, NULL, &out, &error));
  REFUSED(BSV_ERROR_DATA, row, named, bsv_set_new(&c, 0, &set, &error));

  if (passes_dead_rows) {
    uint8_t *others = memset(guarded(mask_size(ROWS)), 0xFF, mask_size(ROWS));
    put_bit(others, row, false);
    CHECK_OK(bsv_match(&c, pattern, 0, &(bsv_mask){others, 0}, &out, &error));
    c.validity.words = others;
    CHECK_OK(bsv_contains(&c, "a", 1, 0, NULL, &out, &error));
    for (size_t i = 0; i < ROWS; i++) CHECK(get_bit(words, i) == (i != row));
  }
  bsv_pattern_free(pattern);
}

/* Sets the offset at `index`, and all later ones if they would fall. */
static void offsets_case(size_t index, int32_t offset, size_t row) {
  int32_t narrow[ROWS + 1];
  int64_t wide[ROWS + 1];
  begin_case("offset %zu is %d", index, offset);
  for (size_t i = 0; i <= ROWS; i++) {
    int32_t good = (int32_t)i * WIDTH;
    wide[i] = narrow[i] = i == index || (i > index && offset > good) ? offset : good;
  }
  check_string_kernels(strings(BSV_LAYOUT_OFFSETS32, narrow, sizeof narrow), row, "offset", false);
  check_string_kernels(strings(BSV_LAYOUT_OFFSETS64, wide, sizeof wide), row, "offset", false);
}

static void span_case(size_t row, int32_t start, int32_t size) {
  int32_t starts[ROWS], sizes[ROWS];
  begin_case("span %zu is %d bytes from %d", row, size, start);
  for (size_t i = 0; i < ROWS; i++) {
    starts[i] = i == row ? start : (int32_t)i * WIDTH;
    sizes[i] = i == row ? size : WIDTH;
  }
  bsv_column c = strings(BSV_LAYOUT_SPANS32, starts, sizeof starts);
  c.sizes = guarded_copy(sizes, sizeof sizes);
  check_string_kernels(c, row, "span", true);
}

static void view_case(size_t row, int32_t size, int32_t buffer, int32_t start) {
  int32_t views[ROWS][4];
  begin_case("view %zu is %d bytes from %d of buffer %d", row, size, start, buffer);
  for (size_t i = 0; i < ROWS; i++) {
    const int32_t good[4] = {WIDTH, 0x61616161, 0, (int32_t)i * WIDTH}, bad[4] = {size, 0x61616161, buffer, start};
    memcpy(views[i], i == row ? bad : good, sizeof good);
  }
  bsv_column c = strings(BSV_LAYOUT_ARROW_VIEW, views, sizeof views);
  c.data = guarded_copy(&c.data, sizeof c.data);
  c.data_size = 1;
  c.sizes = guarded_copy(&(int64_t){DATA_SIZE}, 8);
  check_string_kernels(c, row, "view", true);
}

static void code_case(size_t row, int16_t code) {
  int16_t codes[ROWS] = {0};
  begin_case("code %zu is %d", row, code);
  codes[row] = code;
  const bsv_column entries = {.type = BSV_TYPE_BYTES, .width = 2, .length = 3, .values = guarded_copy("aabbcc", 6)};
  bsv_column c = {
      .type = BSV_TYPE_I16, .length = ROWS, .values = guarded_copy(codes, sizeof codes), .dictionary = &entries};
  check_string_kernels(c, row, "code", true);
}

static void index_case(uint32_t first, uint32_t second) {
  const uint32_t indices[] = {first, second};
  begin_case("indices %u and %u", first, second);
  REFUSED(BSV_ERROR_DATA, 1, "indices", bsv_mask_from_indices(indices, 2, ROWS, guarded(mask_size(ROWS)), &error));
}

void test_bad_data(void) {
  static const size_t rows[] = {0, 1, 63, 64, 100, ROWS - 1};
  offsets_case(0, -1, 0);
  for (const size_t *row = rows; row < rows + COUNT(rows); row++) {
    offsets_case(*row + 1, (int32_t)*row * WIDTH - 1, *row);
    offsets_case(*row + 1, DATA_SIZE + 1, *row);
    offsets_case(*row + 1, INT32_MAX, *row);
    span_case(*row, -1, WIDTH);
    span_case(*row, 0, -1);
    span_case(*row, DATA_SIZE - WIDTH + 1, WIDTH);
    span_case(*row, INT32_MAX, INT32_MAX);
    view_case(*row, WIDTH, 1, 0);
    view_case(*row, WIDTH, -1, 0);
    view_case(*row, WIDTH, 0, -1);
    view_case(*row, WIDTH, 0, DATA_SIZE - WIDTH + 1);
    view_case(*row, -1, 0, 0);
    code_case(*row, 3);
    code_case(*row, -1);
  }
  index_case(0, ROWS);
  index_case(5, 4);
}
