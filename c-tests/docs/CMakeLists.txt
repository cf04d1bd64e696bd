# The programs of the README and the manual.
include(Snippets.cmake)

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
