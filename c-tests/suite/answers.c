#include "answers.h"

#include <string.h>

#include "layout.h"

static uint8_t values[8], validity[8];
const bsv_output ANSWERS = {values, validity, 64};

bool answers_are(const char *expected) {
  const size_t rows = strlen(expected);
  for (size_t i = 0; i < ANSWERS.capacity; i++) {
    const char letter = i < rows ? expected[i] : 'N'; /* past the last row both bits are clear */
    if (get_bit(values, i) != (letter == 'T') || get_bit(validity, i) != (letter != 'N')) return false;
  }
  return true;
}
