<<<<<<< HEAD
# Compiles and runs each ```c and ```cpp block of the documentation. Each is a whole program that must exit with 0.
# Where the line "It prints:" and a ```text block follow, its output must equal that block.

if(NOT MSVC)
  add_compile_options(-O0) # Compiling is all that they spend their time on.
endif()

function(add_snippet name language code rest)
  set(library bitsieve::bitsieve)
  if(code MATCHES "#include <(arrow|duckdb)")
    set(library engine_${CMAKE_MATCH_1})
  endif()
  if(NOT TARGET ${library} OR (language STREQUAL cpp AND NOT CMAKE_CXX_COMPILER))
    skip_test(docs.${name} "needs a C++ compiler or scripts/install-engines")
    return()
  endif()

  if(code MATCHES "#include <bitsieve_parquet")
    if(NOT BITSIEVE_PARQUET)
      skip_test(docs.${name} "needs BITSIEVE_PARQUET")
      return()
    endif()
    list(APPEND library bitsieve::parquet)
  endif()

  # Written only when it differs, so that a new configuration recompiles nothing.
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.${language}")
  file(WRITE "${source}.new" "${code}\n")
  file(COPY_FILE "${source}.new" "${source}" ONLY_IF_DIFFERENT)
  add_executable(docs_${name} "${source}")
  target_link_libraries(docs_${name} PRIVATE ${library})

  set(expected "")
  if(rest MATCHES "^\n```\n+It prints:\n+```text\n([^`]*)```")
    set(expected "${CMAKE_CURRENT_BINARY_DIR}/${name}.txt")
    file(WRITE "${expected}" "${CMAKE_MATCH_1}")
  endif()
  add_test(NAME docs.${name} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:docs_${name}>" "-DEXPECTED=${expected}"
                                     -P "${CMAKE_CURRENT_SOURCE_DIR}/Run.cmake"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/c-tests/examples") # It has region.parquet.
endfunction()
=======
# The programs of the README and the manual.
include(Snippets.cmake)
>>>>>>> d4aac89 (Keep the programs of 0.2.0's manual as compatibility tests)

file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/docs/*.md")
foreach(page README.md ${pages})
  string(REGEX REPLACE "^docs/|\\.md$" "" stem "${page}")
  string(MAKE_C_IDENTIFIER "${stem}" stem)
  add_snippets(${stem} "${PROJECT_SOURCE_DIR}/${page}" "${PROJECT_SOURCE_DIR}/include")
endforeach()

get_directory_property(tests TESTS)
if(NOT tests)
  message(FATAL_ERROR "found no code blocks in the documentation")
endif()
