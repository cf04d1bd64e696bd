cmake_minimum_required(VERSION 3.21)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(bitsieve VERSION ${version} DESCRIPTION "SIMD predicate kernels for query engines" LANGUAGES C)

option(BITSIEVE_BUILD_TESTS "Build bitsieve's tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(BITSIEVE_INSTALL "Generate bitsieve's install rules" ${PROJECT_IS_TOP_LEVEL})
# Its Zstandard is C, which a cross build must be told how to compile.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  set(builds_parquet ON)
endif()
option(BITSIEVE_PARQUET "Build and install the Parquet scan and the command" ${builds_parquet})
set(BITSIEVE_RUST_TARGET "" CACHE STRING "Rust's name for the target platform; empty: derived from the toolchain")
set(BITSIEVE_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Cargo's build folder, which several builds may share")

include(cmake/Cargo.cmake)
include(cmake/bitsieveImport.cmake)
_bitsieve_import(
  GLOBAL
  INCLUDE "${PROJECT_SOURCE_DIR}/include"
  SHARED "${staged}/${shared_file}"
  SONAME "${soname}"
  IMPLIB "${staged}/${import_file}"
  STATIC "${staged}/${static_file}"
  SYSTEM_LIBRARIES ${system_libraries})
add_dependencies(bitsieve::bitsieve bitsieve_cargo)
add_dependencies(bitsieve::static bitsieve_cargo)

include(cmake/Parquet.cmake)
_bitsieve_import_parquet(
  GLOBAL
  INCLUDE "${PROJECT_SOURCE_DIR}/include"
  SHARED "${staged}/${parquet_file}"
  SONAME "${parquet_soname}"
  IMPLIB "${staged}/${parquet_import_file}")
add_dependencies(bitsieve::parquet bitsieve_parquet_cargo)

if(BITSIEVE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(BITSIEVE_BUILD_TESTS)
  enable_testing()
  include(cmake/Development.cmake)
  add_subdirectory(examples)
  add_subdirectory(c-tests)
endif()
