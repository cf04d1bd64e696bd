/* Conversions of masks, and compaction. */
#include <string.h>

#include "guard.h"
#include "tests.h"
#include "trial.h"

static void check_words(const void *words, const trial *t, bool inverted) {
  for (size_t i = 0; i < 8 * mask_size(t->rows); i++)
    CHECKF(get_bit(words, i) == (i < t->rows && t->selected[i] != inverted), "bit %zu is wrong", i);
}

static size_t count_selected(const trial *t) {
  size_t count = 0;
  for (size_t i = 0; i < t->rows; i++) count += t->selected[i];
  return count;
}

static void bytes_case(size_t rows, bool negate) {
  begin_case("bytes, %zu rows, negate %d", rows, negate);
  trial t = selection_trial(rows);
  uint32_t flags = negate ? BSV_NEGATE : 0;
  uint8_t *bytes = guarded(rows), *words = guarded(mask_size(rows));
  CHECK_OK(bsv_mask_to_bytes(&t.selection, rows, flags, bytes, &error));
  for (size_t i = 0; i < rows; i++) CHECKF(bytes[i] == (t.selected[i] != negate), "byte %zu is %d", i, bytes[i]);

  for (size_t i = 0; i < rows; i++) bytes[i] = (uint8_t)(t.selected[i] << below(8));
  CHECK_OK(bsv_mask_from_bytes(bytes, rows, flags, words, &error));
  check_words(words, &t, negate);
}

static void indices_case(size_t rows) {
  begin_case("indices, %zu rows", rows);
  trial t = selection_trial(rows);
  size_t expected = count_selected(&t), count = SIZE_MAX;
  CHECK_OK(bsv_mask_count(&t.selection, rows, &count, &error));
  CHECK(count == expected);

  uint8_t *indices = guarded(4 * expected), *words = guarded(mask_size(rows));
  count = SIZE_MAX;
  CHECK_OK(bsv_mask_to_indices(&t.selection, rows, (void *)indices, expected, &count, &error));
  CHECK(count == expected);
  for (uint32_t i = 0, next = 0; i < rows; i++)
    if (t.selected[i]) CHECKF(!memcmp(indices + 4 * next++, &i, 4), "row %u is missing", i);

  CHECK_OK(bsv_mask_from_indices((void *)indices, count, rows, words, &error));
  check_words(words, &t, false);
}

void sweep_masks(size_t rows) {
  for (int i = 0; i < 10; i++) {
    bytes_case(rows, i % 2);
    indices_case(rows);
  }
}

/* Compaction decodes. */
static uint32_t compacted_layout(const bsv_column *c) {
  switch (c->layout) {
    case BSV_LAYOUT_PARQUET_RLE:
    case BSV_LAYOUT_RUN_ENDS: return BSV_LAYOUT_FLAT;
    case BSV_LAYOUT_PARQUET_PLAIN: return c->type == BSV_TYPE_BYTES ? BSV_LAYOUT_SPANS32 : BSV_LAYOUT_FLAT;
    default: return c->layout;
  }
}

/* Buffers with not a byte to spare. */
static bsv_buffers exact_buffers(const bsv_column *c, size_t rows, size_t data_size) {
  bsv_buffers out = {.capacity = rows, .data = guarded(data_size), .data_capacity = data_size};
  const uint32_t layout = compacted_layout(c);
  size_t size;
  switch (layout) {
    case BSV_LAYOUT_CONSTANT: return out;
    case BSV_LAYOUT_OFFSETS32: size = 4 * (rows + 1); break;
    case BSV_LAYOUT_OFFSETS64: size = 8 * (rows + 1); break;
    case BSV_LAYOUT_SPANS32: size = 4 * rows; break;
    case BSV_LAYOUT_FLAT:
      size = c->type == BSV_TYPE_BOOL ? mask_size(rows)
                                      : rows * (c->type == BSV_TYPE_BYTES ? c->width : type_of(c->type)->size);
      break;
    default: size = 16 * rows;
  }
  out.values = guarded(size);
  if (layout == BSV_LAYOUT_SPANS32) out.sizes = guarded(size);
  if (c->validity.words) out.validity = guarded(mask_size(rows));
  return out;
}

static void compact_case(const type *of, size_t rows) {
  begin_case("%s, %zu rows", of->name, rows);
  trial t = selection_trial(rows);
  series s = percent(5) ? random_constant(of, rows) : random_series(of, rows);
  bsv_column values = lay_out(&s, t.selected), result;
  const bsv_mask *selection = t.has_selection ? &t.selection : NULL;
  size_t kept, data_size;
  CHECK_OK(bsv_compact_size(&values, selection, &kept, &data_size, &error));
  CHECK(kept == count_selected(&t));

  bsv_buffers out = exact_buffers(&values, kept, data_size);
  CHECK_OK(bsv_compact(&values, selection, &out, &result, &error));
  CHECK(result.length == kept && result.type == values.type && result.layout == compacted_layout(&values));
  for (size_t i = 0, next = 0; i < rows; i++) {
    if (!t.selected[i]) continue;
    truth same = compare_truth(of, read_value(&result, next++), BSV_NOT_DISTINCT, s.values[i], BSV_FLOAT_TOTAL);
    CHECKF(same == YES, "row %zu changed, in layout %#x", i, values.layout);
  }
}

void sweep_compact(size_t rows) {
  for (const type *of = TYPES; of < TYPES + TYPE_COUNT; of++)
    for (int i = 0; i < (of->family == STRING ? 20 : 3); i++) compact_case(of, rows);
}
