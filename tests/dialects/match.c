/* Compiles an expression and runs it, in one call that needs no structure to be declared in Python. */
#include <bitsieve.h>
#include <string.h>

bsv_status match(uint32_t kind, uint32_t flags, const char *text, size_t size, const int32_t *offsets, const char *data,
                 size_t rows, uint8_t *mask, char *message) {
  const bsv_column column = {.type = BSV_TYPE_BYTES,
                             .layout = BSV_LAYOUT_OFFSETS32,
                             .length = rows,
                             .values = offsets,
                             .data = data,
                             .data_size = (size_t)offsets[rows]};
  const bsv_output out = {.values = mask, .capacity = rows};
  bsv_error error;
  bsv_pattern *pattern = NULL;
  bsv_status status = bsv_pattern_new(kind, text, size, 0, flags, &pattern, &error);
  if (!status) status = bsv_match(&column, pattern, 0, NULL, &out, &error);
  if (status) memcpy(message, error.message, sizeof error.message);
  bsv_pattern_free(pattern);
  return status;
}
