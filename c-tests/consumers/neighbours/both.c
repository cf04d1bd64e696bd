/* Calls bitsieve and other.rs in one program. */
#include <bitsieve.h>

bool other_catches_its_panic(void);

int main(void) {
  bsv_pattern *pattern;
  if (bsv_pattern_new(BSV_PATTERN_LIKE, "a%b", 3, 0, 0, &pattern, NULL) != BSV_OK) return 1;
  const bool caught = other_catches_its_panic();
  bsv_pattern_free(pattern);
  return !caught;
}
