add_executable(demo demo.c)
target_link_libraries(demo PRIVATE bitsieve::bitsieve)

if(TARGET engine_arrow)
  add_executable(arrow_filter arrow/main.cpp)
  target_compile_features(arrow_filter PRIVATE cxx_std_20)
  target_link_libraries(arrow_filter PRIVATE engine_arrow Parquet::parquet_shared)
endif()

if(TARGET engine_duckdb)
  add_library(duckdb_functions STATIC duckdb/functions.cpp)
  target_include_directories(duckdb_functions PUBLIC duckdb)
  target_link_libraries(duckdb_functions PUBLIC engine_duckdb)
  add_executable(duckdb_filter duckdb/main.cpp)
  target_link_libraries(duckdb_filter PRIVATE duckdb_functions)

  add_executable(tpch_join join/main.cpp)
  target_link_libraries(tpch_join PRIVATE engine_duckdb)
endif()
