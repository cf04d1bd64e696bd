/* Run with BSV_BACKEND=abacus: a bad name fails calls, and never falls back in silence. */
#include <bitsieve.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  const int32_t numbers[] = {1, 2};
  const bsv_column column = {.type = BSV_TYPE_I32, .length = 2, .values = numbers};
  uint8_t mask[8] = {0};
  const bsv_output out = {mask, NULL, 2};
  bsv_error error;
  if (bsv_compare(&column, BSV_EQ, &column, 0, NULL, &out, &error) == BSV_OK) return 1;
  puts(error.message);
  if (!strstr(error.message, "BSV_BACKEND") || mask[0]) return 2;
  return bsv_use_backend("portable", &error) || bsv_compare(&column, BSV_EQ, &column, 0, NULL, &out, &error) ||
         mask[0] != 3;
}
