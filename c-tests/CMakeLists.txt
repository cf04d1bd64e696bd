# Registers a test that can't run here. Its name carries the reason, since ctest shows no more of a skipped test.
function(skip_test name reason)
  add_test(NAME "${name} (${reason})" COMMAND "${CMAKE_COMMAND}" -P "${PROJECT_SOURCE_DIR}/cmake/Skip.cmake")
  set_tests_properties("${name} (${reason})" PROPERTIES SKIP_REGULAR_EXPRESSION SKIPPED)
endfunction()

# Tests labelled `core` need only the library, so they also run in cross builds and under the memory checkers.
function(add_core_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS core)
endfunction()

file(GLOB suite_sources CONFIGURE_DEPENDS suite/*.c)
add_executable(suite ${suite_sources})
math(EXPR version_number "${PROJECT_VERSION_MAJOR} * 10000 + ${PROJECT_VERSION_MINOR} * 100 + ${PROJECT_VERSION_PATCH}")
target_compile_definitions(suite PRIVATE PACKAGE_VERSION_NUMBER=${version_number})
find_package(Threads REQUIRED)
target_link_libraries(suite PRIVATE bitsieve::bitsieve Threads::Threads $<$<PLATFORM_ID:Linux>:m>)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS suite/main.c)
file(STRINGS suite/main.c suite_lines REGEX "^ +{\"[a-z_]+\", \\.")
if(NOT suite_lines)
  message(FATAL_ERROR "found no table of tests in suite/main.c")
endif()
foreach(line IN LISTS suite_lines)
  string(REGEX MATCH "[a-z_]+" name "${line}")
  add_core_test(suite.${name} suite --small-stack ${name})
endforeach()

add_executable(bad_backend bad_backend.c)
target_link_libraries(bad_backend PRIVATE bitsieve::static)
add_core_test(bad_backend bad_backend)
set_tests_properties(bad_backend PROPERTIES ENVIRONMENT BSV_BACKEND=abacus)

if(CMAKE_CXX_COMPILER)
  foreach(part kernels scans)
    foreach(throws 0 1)
      add_executable(wrapper_${part}_${throws} wrapper/${part}.cpp)
      target_compile_definitions(wrapper_${part}_${throws} PRIVATE THROWS=${throws})
      target_link_libraries(wrapper_${part}_${throws} PRIVATE bitsieve::bitsieve)
    endforeach()
    # Unoptimised too, which is quicker to compile.
    target_compile_options(wrapper_${part}_0 PRIVATE "$<IF:$<BOOL:${MSVC}>,/EHs-c-,-fno-exceptions;-O0>")
    add_core_test(wrapper.${part} wrapper_${part}_1)
    add_core_test(wrapper.${part}.no_exceptions wrapper_${part}_0)
  endforeach()
else()
  skip_test(wrapper "no C++ compiler")
endif()

if(CMAKE_CROSSCOMPILING)
  return() # The rest runs this machine's tools and engines.
endif()

add_subdirectory(docs)
add_subdirectory(examples)
add_subdirectory(engines)
add_subdirectory(consumers)
add_subdirectory(compatibility)
