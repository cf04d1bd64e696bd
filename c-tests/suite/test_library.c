/* The version and the back ends. */
#include <string.h>

#include "refusal.h"
#include "tests.h"

/* By the compiler's own reading of the CPU, or NULL where it has none. */
static const char *best_backend(void) {
#if defined(__aarch64__) || defined(_M_ARM64)
  return "neon";
#elif defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return "portable";
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") ? "avx512" : "avx2";
#elif defined(__x86_64__) || defined(_M_X64)
  return NULL;
#else
  return "portable";
#endif
}

void test_library(void) {
  begin_case("version");
  CHECK(bsv_version() == BSV_VERSION_NUMBER);
  CHECK(BSV_VERSION_NUMBER == BSV_VERSION_MAJOR * 10000 + BSV_VERSION_MINOR * 100 + BSV_VERSION_PATCH);
  CHECK(BSV_VERSION_NUMBER == PACKAGE_VERSION_NUMBER);

  begin_case("back ends");
  const char *current = bsv_backend(), *last = NULL;
  for (size_t i = 0; bsv_backend_at(i); i++) {
    last = bsv_backend_at(i);
    CHECK_OK(bsv_use_backend(last, &error));
    CHECK(!strcmp(bsv_backend(), last));
  }
  CHECK(last && !strcmp(last, "portable"));
  CHECK_OK(bsv_use_backend(current, &error));

  CHECK(!best_backend() || !strcmp(bsv_backend_at(0), best_backend()));
  const char *foreign = strcmp(bsv_backend_at(0), "neon") ? "neon" : "avx2";
  REFUSED(BSV_ERROR_UNSUPPORTED, NO_ROW, foreign, bsv_use_backend(foreign, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "abacus", bsv_use_backend("abacus", &error));
  CHECK(!strcmp(bsv_backend(), current));

  begin_case("freeing NULL");
  bsv_pattern_free(NULL);
  bsv_set_free(NULL);
  bsv_builder_free(NULL);
  bsv_filter_free(NULL);
}
