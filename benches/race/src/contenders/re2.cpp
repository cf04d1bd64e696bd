// RE2 behind a C interface. It is called as Arrow C++ calls it.
#include <re2/re2.h>

extern "C" const RE2 *race_re2_new(const char *text, size_t size) {
  const RE2 *expression = new RE2(re2::StringPiece(text, size));
  return expression->ok() ? expression : nullptr;
}

extern "C" bool race_re2_matches(const RE2 *expression, const char *row, size_t size) {
  return RE2::PartialMatch(re2::StringPiece(row, size), *expression);
}
