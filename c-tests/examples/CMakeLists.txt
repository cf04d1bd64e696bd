# The examples, run as their users run them.
find_program(BASH bash)
if(NOT UNIX OR NOT BASH)
  skip_test(examples "needs bash")
  return()
endif()

foreach(example demo arrow_filter duckdb_filter)
  if(TARGET ${example})
    add_test(NAME examples.${example} COMMAND "${BASH}" "${CMAKE_CURRENT_SOURCE_DIR}/run" ${example} $<TARGET_FILE:${example}>)
  else()
    skip_test(examples.${example} "needs scripts/install-engines")
  endif()
endforeach()
