/* The version and the back ends. */
#include <string.h>

#include "refusal.h"
#include "tests.h"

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

#if defined(__aarch64__) || defined(_M_ARM64)
  const char *foreign = "avx2";
  CHECK(!strcmp(bsv_backend_at(0), "neon"));
#else
  const char *foreign = "neon";
#endif
  REFUSED(BSV_ERROR_UNSUPPORTED, NO_ROW, foreign, bsv_use_backend(foreign, &error));
  REFUSED(BSV_ERROR_ARGUMENT, NO_ROW, "abacus", bsv_use_backend("abacus", &error));
  CHECK(!strcmp(bsv_backend(), current));

  begin_case("freeing NULL");
  bsv_pattern_free(NULL);
  bsv_set_free(NULL);
  bsv_builder_free(NULL);
  bsv_filter_free(NULL);
}
