#include <bitsieve.h>

int main(void) {
  const int32_t offsets[] = {0, 3, 7, 12};
  const bsv_column modes = {.type = BSV_TYPE_BYTES,
                            .layout = BSV_LAYOUT_OFFSETS32,
                            .length = 3,
                            .values = offsets,
                            .data = "AIRRAILTRUCK",
                            .data_size = 12};
  uint8_t mask[8];
  const bsv_output out = {mask, NULL, 3};
  return bsv_version() != BSV_VERSION_NUMBER || bsv_contains(&modes, "AI", 2, 0, NULL, &out, NULL) != BSV_OK ||
         mask[0] != 3;
}
