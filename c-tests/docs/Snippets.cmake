# Compiles and runs each ```c and ```cpp block of a page. Each is a whole program that must exit with 0.
# Where the line "It prints:" and a ```text block follow, its output must equal that block.

if(NOT MSVC)
  add_compile_options(-O0) # Compiling is all that they spend their time on.
endif()

function(add_snippet name language code rest headers)
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  set(library bitsieve::bitsieve)
  if(code MATCHES "#include <(arrow|duckdb)")
    set(library engine_${CMAKE_MATCH_1})
  endif()
  if(NOT TARGET ${library} OR (language STREQUAL cpp AND NOT CMAKE_CXX_COMPILER))
    skip_test(${folder}.${name} "needs a C++ compiler or scripts/install-engines")
    return()
  endif()

  if(code MATCHES "#include <bitsieve_parquet")
    if(NOT BITSIEVE_PARQUET)
      skip_test(${folder}.${name} "needs BITSIEVE_PARQUET")
      return()
    endif()
    list(APPEND library bitsieve::parquet)
  endif()

  # Written only when it differs, so that a new configuration recompiles nothing.
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.${language}")
  file(WRITE "${source}.new" "${code}\n")
  file(COPY_FILE "${source}.new" "${source}" ONLY_IF_DIFFERENT)
  add_executable(${folder}_${name} "${source}")
  target_include_directories(${folder}_${name} BEFORE PRIVATE "${headers}")
  target_link_libraries(${folder}_${name} PRIVATE ${library})

  set(expected "")
  if(rest MATCHES "^\n```\n+It prints:\n+```text\n([^`]*)```")
    set(expected "${CMAKE_CURRENT_BINARY_DIR}/${name}.txt")
    file(WRITE "${expected}" "${CMAKE_MATCH_1}")
  endif()
  add_test(NAME ${folder}.${name} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${folder}_${name}>" "-DEXPECTED=${expected}"
                                     -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Run.cmake"
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/c-tests/examples") # It has region.parquet.
endfunction()

function(add_snippets stem page headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" rest)
  set(number 0)
  while(rest MATCHES "\n```(c|cpp)\n(.*)")
    set(language ${CMAKE_MATCH_1})
    set(rest "${CMAKE_MATCH_2}")
    math(EXPR number "${number} + 1")
    string(FIND "${rest}" "\n```" end)
    string(SUBSTRING "${rest}" 0 ${end} code)
    string(SUBSTRING "${rest}" ${end} -1 rest)
    add_snippet(${stem}_${number} ${language} "${code}" "${rest}" "${headers}")
  endwhile()
endfunction()
