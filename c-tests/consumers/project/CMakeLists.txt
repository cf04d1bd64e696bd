# Somebody else's project. c-tests/consumers/run copies it out of the checkout and builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(SUBDIRECTORY)
  add_subdirectory("${SUBDIRECTORY}" bitsieve)
elseif(REPOSITORY)
  include(FetchContent)
  # Old file times let cargo reuse the checkout's build of the same sources, which saves minutes.
  FetchContent_Declare(bitsieve GIT_REPOSITORY "${REPOSITORY}" GIT_TAG main
                       PATCH_COMMAND find . -exec touch -t 200001010000 {} +)
  FetchContent_MakeAvailable(bitsieve)
else()
  find_package(bitsieve 0.1 REQUIRED)
  find_package(bitsieve REQUIRED) # as two parts of one project may
endif()

if(TARGET suite OR TARGET demo OR CMAKE_BUILD_TYPE)
  message(FATAL_ERROR "bitsieve's development settings leaked into its consumer")
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE bitsieve::bitsieve)
if(bitsieve_parquet_FOUND)
  add_executable(scan scan.c)
  target_link_libraries(scan PRIVATE bitsieve::parquet)
endif()
add_executable(static main.c)
target_link_libraries(static PRIVATE bitsieve::static)
