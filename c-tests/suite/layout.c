/* Buffers may be misaligned, so every access is a memcpy. Numbers are in the machine's byte order. */
#include "layout.h"

#include <string.h>

#include "guard.h"
#include "parquet.h"

enum { VIEW_SIZE = 16, INLINE_SIZE = 12, VIEW_BUFFERS = 3 };

bool get_bit(const void *words, size_t index) { return ((const uint8_t *)words)[index / 8] >> index % 8 & 1; }

void put_bit(void *words, size_t index, bool bit) {
  uint8_t *byte = (uint8_t *)words + index / 8;
  *byte = (uint8_t)((*byte & ~(1u << index % 8)) | (unsigned)bit << index % 8);
}

static bool is_big_endian(void) {
  const uint16_t one = 1;
  return !*(const uint8_t *)&one;
}

/* Where the low `size` bytes of a uint64_t begin. */
static size_t low_bytes_at(size_t size) { return is_big_endian() ? 8 - size : 0; }

static void put(void *array, size_t index, size_t size, uint64_t number) {
  memcpy((uint8_t *)array + index * size, (uint8_t *)&number + low_bytes_at(size), size);
}

static uint64_t get(const void *array, size_t index, size_t size) {
  uint64_t number = 0;
  memcpy((uint8_t *)&number + low_bytes_at(size), (const uint8_t *)array + index * size, size);
  return number;
}

static void put_wide(void *array, size_t index, value v) {
  put(array, 2 * index + is_big_endian(), 8, v.low);
  put(array, 2 * index + !is_big_endian(), 8, v.high);
}

static value get_wide(const void *array, size_t index) {
  return (value){.low = get(array, 2 * index + is_big_endian(), 8),
                 .high = get(array, 2 * index + !is_big_endian(), 8)};
}

static void put_bytes(uint8_t *buffer, size_t at, value v) {
  if (v.size) memcpy(buffer + at, v.bytes, v.size);
}

static size_t random_offset(void) { return percent(30) ? 0 : below(70); }

bsv_mask lay_out_mask(const bool *bits, size_t rows) {
  size_t offset = random_offset();
  void *words = guarded((offset + rows + 7) / 8);
  for (size_t i = 0; i < rows; i++) put_bit(words, offset + i, bits[i]);
  return (bsv_mask){words, offset};
}

static bsv_mask validity(const series *s) {
  bool *valid = guarded(s->rows), all = true;
  for (size_t i = 0; i < s->rows; i++) all &= valid[i] = !s->values[i].null;
  return all && percent(70) ? (bsv_mask){NULL, 0} : lay_out_mask(valid, s->rows);
}

static bool is_live(const series *s, const bool *selected, size_t row) {
  return !s->values[row].null && (!selected || selected[row]);
}

static void numbers(bsv_column *c, const series *s, const bool *selected) {
  size_t size = s->type->size, end = c->offset + s->rows;
  uint8_t *values = guarded(size ? end * size : (end + 7) / 8);
  for (size_t i = 0; i < s->rows; i++) {
    if (!is_live(s, selected, i)) continue;
    if (size == 16) put_wide(values, c->offset + i, s->values[i]);
    else if (size) put(values, c->offset + i, size, s->values[i].low);
    else put_bit(values, c->offset + i, s->values[i].low);
  }
  c->values = values;
}

static size_t total_size(const series *s) {
  size_t total = 0;
  for (size_t i = 0; i < s->rows; i++) total += s->values[i].size;
  return total;
}

static void fixed_width(bsv_column *c, const series *s) {
  c->width = (uint32_t)s->values[0].size;
  uint8_t *values = guarded((c->offset + s->rows) * c->width);
  for (size_t i = 0; i < s->rows; i++) put_bytes(values, (c->offset + i) * c->width, s->values[i]);
  c->values = values;
}

static void offsets(bsv_column *c, const series *s) {
  size_t size = c->layout == BSV_LAYOUT_OFFSETS32 ? 4 : 8, at = random_offset();
  c->data_size = at + total_size(s) + (percent(70) ? 0 : below(9));
  uint8_t *data = guarded(c->data_size), *ends = guarded((c->offset + s->rows + 1) * size);
  put(ends, c->offset, size, at);
  for (size_t i = 0; i < s->rows; i++) {
    put_bytes(data, at, s->values[i]);
    at += s->values[i].size;
    put(ends, c->offset + i + 1, size, at);
  }
  c->values = ends;
  c->data = data;
}

static void spans(bsv_column *c, const series *s, const bool *selected) {
  size_t gap = percent(50) ? 0 : 1 + below(4), at = 0;
  bool backwards = percent(30);
  c->data_size = total_size(s) + gap * s->rows;
  uint8_t *data = guarded(c->data_size);
  void *starts = guarded((c->offset + s->rows) * 4), *sizes = guarded((c->offset + s->rows) * 4);
  for (size_t step = 0; step < s->rows; step++) {
    size_t i = backwards ? s->rows - 1 - step : step;
    at += gap;
    put_bytes(data, at, s->values[i]);
    if (is_live(s, selected, i)) {
      put(starts, c->offset + i, 4, at);
      put(sizes, c->offset + i, 4, s->values[i].size);
    }
    at += s->values[i].size;
  }
  c->values = starts;
  c->sizes = sizes;
  c->data = data;
}

static void views(bsv_column *c, const series *s, const bool *selected) {
  size_t count = 1 + below(VIEW_BUFFERS), run = percent(50) ? 1 : 100;
  uint64_t sizes[VIEW_BUFFERS] = {0}, filled[VIEW_BUFFERS] = {0};
  uint8_t *buffers[VIEW_BUFFERS], *values = guarded((c->offset + s->rows) * VIEW_SIZE);
  for (size_t i = 0; i < s->rows; i++)
    if (is_live(s, selected, i) && s->values[i].size > INLINE_SIZE) sizes[i / run % count] += s->values[i].size;
  for (size_t b = 0; b < count; b++) buffers[b] = guarded(sizes[b]);

  for (size_t i = 0; i < s->rows; i++) {
    value v = s->values[i];
    size_t b = i / run % count;
    uint8_t *view = values + (c->offset + i) * VIEW_SIZE;
    if (!is_live(s, selected, i)) continue;
    memset(view, 0, VIEW_SIZE);
    put(view, 0, 4, v.size);
    if (v.size <= INLINE_SIZE) {
      put_bytes(view, 4, v);
      continue;
    }
    memcpy(view + 4, v.bytes, 4);
    if (c->layout == BSV_LAYOUT_ARROW_VIEW) {
      put(view, 2, 4, b);
      put(view, 3, 4, filled[b]);
    } else {
      put(view + 8, 0, sizeof(void *), (uintptr_t)(buffers[b] + filled[b]));
    }
    put_bytes(buffers[b], filled[b], v);
    filled[b] += v.size;
  }
  c->values = values;
  if (c->layout == BSV_LAYOUT_POINTER_VIEW) return;
  c->data = guarded_copy(buffers, count * sizeof *buffers);
  c->data_size = count;
  c->sizes = guarded_copy(sizes, count * sizeof *sizes);
}

static void strings(bsv_column *c, const series *s, const bool *selected) {
  static const uint32_t layouts[] = {BSV_LAYOUT_OFFSETS32, BSV_LAYOUT_OFFSETS64, BSV_LAYOUT_SPANS32,
                                     BSV_LAYOUT_ARROW_VIEW, BSV_LAYOUT_POINTER_VIEW};
  bool one_width = s->rows > 0;
  for (size_t i = 0; i < s->rows; i++) one_width &= s->values[i].size == s->values[0].size;
  c->layout = one_width && percent(80) ? BSV_LAYOUT_FLAT : PICK(layouts);
  if (c->layout == BSV_LAYOUT_FLAT) fixed_width(c, s);
  else if (c->layout == BSV_LAYOUT_SPANS32) spans(c, s, selected);
  else if (c->layout == BSV_LAYOUT_OFFSETS32 || c->layout == BSV_LAYOUT_OFFSETS64) offsets(c, s);
  else views(c, s, selected);
}

static bsv_column constant(const series *s) {
  series one = {s->type, 1, s->values, true};
  value v = s->values[0];
  bsv_column c = {.type = s->type->id, .layout = BSV_LAYOUT_CONSTANT, .length = s->rows, .validity = validity(&one)};
  if (v.null) return c;
  if (s->type->family == STRING) {
    c.data = guarded_copy(v.bytes, v.size);
    c.data_size = v.size;
  } else {
    c.offset = random_offset();
    numbers(&c, &one, NULL);
  }
  return c;
}

bsv_column lay_out_plain(const series *s, const bool *selected) {
  if (s->constant) return constant(s);
  bsv_column c = {.type = s->type->id, .length = s->rows, .offset = random_offset(), .validity = validity(s)};
  if (s->type->family == STRING) strings(&c, s, selected);
  else numbers(&c, s, selected);
  return c;
}

static bool identical(value a, value b) {
  return a.null == b.null && a.low == b.low && a.high == b.high && a.bytes == b.bytes && a.size == b.size;
}

static bsv_column page(const series *s, void (*encode)(bsv_column *, const series *)) {
  bsv_column c = {.type = s->type->id, .length = s->rows, .offset = random_offset(), .validity = validity(s)};
  encode(&c, s);
  return c;
}

static const bsv_column *lay_out_entries(const series *entries, const bool *used) {
  static bsv_column descriptors[64]; /* more than any case has */
  static size_t next;
  bsv_column *descriptor = &descriptors[next++ % COUNT(descriptors)];
  *descriptor = lay_out_plain(entries, used);
  return descriptor;
}

/* The first run also covers the rows before the column's offset. */
static bsv_column run_ends(const series *s) {
  const uint32_t types[] = {BSV_TYPE_I16, BSV_TYPE_I32, BSV_TYPE_I64};
  const type *of = type_of(PICK(types));
  bsv_column c = {.type = of->id, .layout = BSV_LAYOUT_RUN_ENDS, .length = s->rows, .offset = random_offset()};
  series runs = random_series(s->type, s->rows);
  void *ends = guarded(s->rows * of->size);
  runs.rows = 0;
  for (size_t i = 0; i < s->rows; i++) {
    if (!i || !identical(s->values[i - 1], s->values[i])) runs.values[runs.rows++] = s->values[i];
    put(ends, runs.rows - 1, of->size, c.offset + i + 1);
  }
  c.values = guarded_copy(ends, runs.rows * of->size);
  c.data_size = runs.rows;
  c.dictionary = lay_out_entries(&runs, NULL);
  return c;
}

/* A null lies in the code or in the entry. A few entries are used by no row, and hold garbage. */
static bsv_column dictionary(const series *s, const bool *selected) {
  series codes = random_series(type_of(BSV_TYPE_U64), s->rows), entries = random_series(s->type, s->rows + 2);
  bool *used = memset(guarded(entries.rows), 0, entries.rows);
  entries.rows = below(3);
  for (size_t i = 0; i < s->rows; i++) {
    size_t code = entries.rows > 64 ? entries.rows - 64 : 0; /* a short search: entries may repeat */
    while (code < entries.rows && !identical(entries.values[code], s->values[i])) code++;
    if (code == entries.rows) entries.values[entries.rows++] = s->values[i];
    codes.values[i] = (value){.null = s->values[i].null && percent(50), .low = code};
    used[code] |= is_live(s, selected, i);
  }
  do codes.type = &TYPES[below(TYPE_COUNT)];
  while ((codes.type->family != SIGNED && codes.type->family != UNSIGNED) || codes.type->size == 16 ||
         (codes.type->size == 1 && entries.rows > 128));

  const bool encoded = percent(40);
  if (encoded) codes.type = type_of(BSV_TYPE_U32);
  bsv_column c = encoded ? page(&codes, encode_rle) : lay_out_plain(&codes, selected);
  c.dictionary = lay_out_entries(&entries, used);
  return c;
}

bsv_column lay_out(const series *s, const bool *selected) {
  if (s->constant || percent(65)) return lay_out_plain(s, selected);
  if (has_rle_encoding(s->type) && percent(30)) return page(s, encode_rle);
  if (has_plain_encoding(s->type) && percent(30)) return page(s, encode_plain);
  return s->rows && percent(20) ? run_ends(s) : dictionary(s, selected);
}

static value read_string(const bsv_column *c, size_t i) {
  const uint8_t *values = c->values;
  uintptr_t data = (uintptr_t)c->data; /* not a pointer, as it may be NULL */
  if (c->layout == BSV_LAYOUT_CONSTANT) return (value){.bytes = c->data, .size = c->data_size};
  if (c->layout == BSV_LAYOUT_FLAT) return (value){.bytes = values + i * c->width, .size = c->width};
  if (c->layout == BSV_LAYOUT_SPANS32)
    return (value){.bytes = (const uint8_t *)(data + (size_t)get(values, i, 4)), .size = get(c->sizes, i, 4)};
  if (c->layout == BSV_LAYOUT_OFFSETS32 || c->layout == BSV_LAYOUT_OFFSETS64) {
    size_t size = c->layout == BSV_LAYOUT_OFFSETS32 ? 4 : 8, start = get(values, i, size);
    return (value){.bytes = (const uint8_t *)(data + start), .size = get(values, i + 1, size) - start};
  }
  const uint8_t *view = values + i * VIEW_SIZE;
  size_t size = get(view, 0, 4);
  if (size <= INLINE_SIZE) return (value){.bytes = view + 4, .size = size};
  uintptr_t address = c->layout == BSV_LAYOUT_POINTER_VIEW
                          ? get(view + 8, 0, sizeof(void *))
                          : get(c->data, get(view, 2, 4), sizeof(void *)) + get(view, 3, 4);
  return (value){.bytes = (const uint8_t *)address, .size = size};
}

value read_value(const bsv_column *c, size_t row) {
  if (c->layout == BSV_LAYOUT_CONSTANT) row = 0;
  if (c->validity.words && !get_bit(c->validity.words, c->validity.offset + row)) return (value){.null = true};
  const type *t = type_of(c->type);
  size_t i = c->offset + row;
  if (t->family == STRING) return read_string(c, i);
  if (t->family == BOOLEAN) return (value){.low = get_bit(c->values, i)};
  if (t->size == 16) return get_wide(c->values, i);
  uint64_t bits = get(c->values, i, t->size);
  if (c->dictionary) return read_value(c->dictionary, bits);
  return t->family == FLOATING ? (value){.low = bits} : integer(t, bits);
}
