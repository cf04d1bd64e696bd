# The body of a test that can't run here. ctest lists it as skipped, but in CI, which installs everything, it fails.
if("$ENV{CI}" STREQUAL "true")
  message(FATAL_ERROR "CI must run every test")
endif()
message("SKIPPED")
