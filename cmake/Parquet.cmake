# Defines the target bitsieve_parquet_cargo, which builds the Parquet scan's library and the command `bitsieve`, and
# copies them to the folder `staged`. Also sets `parquet_built`, `parquet_file`, `parquet_soname`, `parquet_import_file`
# and `command_file`. It follows Cargo.cmake, whose names it adapts.

string(REPLACE bitsieve bitsieve_parquet parquet_built "${built_shared}")
string(REPLACE bitsieve bitsieve_parquet parquet_file "${shared_file}")
string(REPLACE bitsieve bitsieve_parquet parquet_soname "${soname}")
string(REPLACE bitsieve bitsieve_parquet parquet_import_file "${import_file}")
set(command_file "bitsieve${CMAKE_EXECUTABLE_SUFFIX}")

# A folder of its own, or its build of the core, which has other features, would replace the plain one.
set(parquet_target_dir "${BITSIEVE_CARGO_TARGET_DIR}/parquet")
set(parquet_release "${parquet_target_dir}/${rust_target}/release")
set(unrenamed ${command_file} ${parquet_import_file})
list(TRANSFORM unrenamed PREPEND "${parquet_release}/" OUTPUT_VARIABLE unrenamed_built)
list(TRANSFORM unrenamed PREPEND "${staged}/" OUTPUT_VARIABLE unrenamed_staged)

# Without ALL it is still built for any target that links bitsieve::parquet.
set(by_default "")
if(BITSIEVE_PARQUET)
  set(by_default ALL)
endif()
add_custom_target(bitsieve_parquet_cargo ${by_default}
  COMMAND ${cargo} build --release --locked --package bitsieve-parquet --target-dir "${parquet_target_dir}" ${target_arguments}
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${staged}"
  COMMAND ${copy} "${parquet_release}/${parquet_built}" "${staged}/${parquet_file}"
  COMMAND ${copy} ${unrenamed_built} "${staged}"
  BYPRODUCTS "${staged}/${parquet_file}" ${unrenamed_staged}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
