# What the tests and the examples share: language levels, warnings, and the optional engines.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE) # The examples time their own loops.
endif()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  find_package(Arrow CONFIG QUIET)
  find_package(ArrowCompute CONFIG QUIET)
  find_package(Parquet CONFIG QUIET)
  find_path(DUCKDB_INCLUDE_DIR duckdb.h)
  find_library(DUCKDB_LIBRARY duckdb)
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON) # Our own headers must pass the warnings too.
if(MSVC)
  add_compile_options(/W3 /utf-8)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Werror)
endif()
if(WIN32)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${staged}>") # Windows has no rpath: programs must lie beside the DLL.
endif()

# The library's folder joins the search path, since an engine from conda-forge needs the newer libstdc++ beside it.
function(add_engine name include_dir library)
  get_filename_component(library_dir "${library}" DIRECTORY)
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE "${include_dir}")
  target_link_directories(${name} INTERFACE "${library_dir}")
  target_link_libraries(${name} INTERFACE ${ARGN} bitsieve::bitsieve)
endfunction()

if(Arrow_FOUND AND ArrowCompute_FOUND AND Parquet_FOUND)
  get_target_property(arrow_library Arrow::arrow_shared LOCATION)
  add_engine(engine_arrow "$<TARGET_PROPERTY:Arrow::arrow_shared,INTERFACE_INCLUDE_DIRECTORIES>" "${arrow_library}"
             Arrow::arrow_shared ArrowCompute::arrow_compute_shared)
endif()
if(DUCKDB_INCLUDE_DIR AND DUCKDB_LIBRARY)
  add_engine(engine_duckdb "${DUCKDB_INCLUDE_DIR}" "${DUCKDB_LIBRARY}" "${DUCKDB_LIBRARY}")
endif()
