#include "parquet.h"

#include <stdlib.h>

#include "guard.h"

typedef struct page {
  uint8_t *bytes; /* zeroed */
  size_t bits;
  value *stored;
  size_t count;
} page;

bool has_rle_encoding(const type *t) { return t->id == BSV_TYPE_BOOL || t->id == BSV_TYPE_U32; }

bool has_plain_encoding(const type *t) { return t->size != 1 && t->size != 2 && t->id != BSV_TYPE_U128; }

static page begin_page(const series *s, size_t offset) {
  page p = {.stored = calloc(offset + s->rows + 1, sizeof(value)), .count = offset};
  size_t size = 0;
  CHECK(p.stored);
  for (size_t i = 0; i < s->rows; i++) {
    if (!s->values[i].null) p.stored[p.count++] = s->values[i];
    size += s->values[i].size;
  }
  p.bytes = calloc(size + 16 * p.count + 64, 1);
  CHECK(p.bytes);
  return p;
}

static void end_page(page *p, bsv_column *column, uint32_t layout) {
  column->layout = layout;
  column->data_size = (p->bits + 7) / 8;
  column->data = guarded_copy(p->bytes, column->data_size);
  free(p->bytes);
  free(p->stored);
}

/* Least significant bit first, which also makes whole bytes little-endian. */
static void append(page *p, uint64_t number, size_t bits) {
  if (p->bits % 8 == 0)
    for (; bits >= 8; bits -= 8, number >>= 8, p->bits += 8) p->bytes[p->bits / 8] = (uint8_t)number;
  for (; bits; bits--, number >>= 1, p->bits++) p->bytes[p->bits / 8] |= (uint8_t)((number & 1) << p->bits % 8);
}

static void append_varint(page *p, size_t number) {
  for (; number >= 0x80; number >>= 7) append(p, number | 0x80, 8);
  append(p, number, 8);
}

static void append_big_endian(page *p, uint64_t number) {
  for (int shift = 56; shift >= 0; shift -= 8) append(p, number >> shift, 8);
}

static uint32_t bit_width(const page *p) {
  uint32_t width = 0;
  for (size_t i = 0; i < p->count; i++)
    while (p->stored[i].low >> width) width++;
  return percent(50) ? width : width + (uint32_t)below(33 - width);
}

void encode_rle(bsv_column *column, const series *s) {
  page p = begin_page(s, column->offset);
  column->width = s->type->family == BOOLEAN ? 1 : bit_width(&p);
  for (size_t at = 0; at < p.count;) {
    size_t repeats = 1;
    while (at + repeats < p.count && p.stored[at + repeats].low == p.stored[at].low) repeats++;
    if (percent(repeats >= 8 ? 90 : 30)) {
      append_varint(&p, repeats << 1);
      append(&p, p.stored[at].low, (column->width + 7) / 8 * 8);
      at += repeats;
    } else {
      const size_t groups_left = (p.count - at + 7) / 8, groups = 1 + below(groups_left < 70 ? groups_left : 70);
      append_varint(&p, groups << 1 | 1);
      for (size_t i = 0; i < 8 * groups; i++, at++) append(&p, at < p.count ? p.stored[at].low : 0, column->width);
    }
  }
  end_page(&p, column, BSV_LAYOUT_PARQUET_RLE);
}

void encode_plain(bsv_column *column, const series *s) {
  page p = begin_page(s, column->offset);
  column->width = s->type->size == 16 ? 16 : 0;
  for (const value *v = p.stored; v < p.stored + p.count; v++) {
    if (s->type->family == STRING) {
      append(&p, v->size, 32);
      for (size_t i = 0; i < v->size; i++) append(&p, v->bytes[i], 8);
    } else if (s->type->size == 16) {
      append_big_endian(&p, v->high);
      append_big_endian(&p, v->low);
    } else {
      append(&p, v->low, s->type->family == BOOLEAN ? 1 : 8 * s->type->size);
    }
  }
  end_page(&p, column, BSV_LAYOUT_PARQUET_PLAIN);
}
