# Programs written for a release must build with that version's headers and with today's, and give their answers on
# today's library. Each folder holds a version's headers as they were released.
function(add_compatibility_test name source headers)
  add_executable(compatibility_${name} ${source})
  target_include_directories(compatibility_${name} BEFORE PRIVATE "${headers}")
  target_compile_definitions(compatibility_${name} PRIVATE ${ARGN})
  target_link_libraries(compatibility_${name} PRIVATE bitsieve::bitsieve ${CMAKE_DL_LIBS})
  add_test(NAME compatibility.${name} COMMAND compatibility_${name})
endfunction()

add_compatibility_test(c_released_header program.c 0.1.0 RELEASED_HEADER)
add_compatibility_test(c_current_header program.c "${PROJECT_SOURCE_DIR}/include")
if(CMAKE_CXX_COMPILER)
  add_compatibility_test(cpp_released_header ../wrapper/kernels.cpp 0.1.0 THROWS=1)
else()
  skip_test(compatibility.cpp_released_header "no C++ compiler")
endif()

include(../docs/Snippets.cmake)
add_snippets(0_2_0_released_header "${CMAKE_CURRENT_SOURCE_DIR}/0.2.0/programs.md" "${CMAKE_CURRENT_SOURCE_DIR}/0.2.0")
add_snippets(0_2_0_current_header "${CMAKE_CURRENT_SOURCE_DIR}/0.2.0/programs.md" "${PROJECT_SOURCE_DIR}/include")
