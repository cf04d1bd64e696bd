# Defines the target bitsieve_cargo, which builds the libraries and copies them to the folder `staged`.
# Also sets `shared_file`, `soname`, `import_file`, `static_file` and `system_libraries`.

find_program(BITSIEVE_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
mark_as_advanced(BITSIEVE_CARGO)
if(NOT BITSIEVE_CARGO)
  message(FATAL_ERROR "Building bitsieve from source needs Rust, but cargo is not on the PATH. "
                      "Install Rust, or use find_package(bitsieve) with a built package.")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/RustTarget.cmake")
_bitsieve_rust_target(rust_target)

set(target_arguments "")
set(environment --unset=MAKEFLAGS) # Make's job server is closed to custom commands, and cargo would warn of that.
if(rust_target)
  set(target_arguments --target "${rust_target}")
  # cargo-zigbuild takes a glibc version after the name, and brings its own linker.
  string(REGEX REPLACE "(-gnu)\\.[0-9.]+$" "\\1" rust_target "${rust_target}")
  string(MAKE_C_IDENTIFIER "CARGO_TARGET_${rust_target}_LINKER" linker_variable)
  string(TOUPPER "${linker_variable}" linker_variable)
  if(CMAKE_CROSSCOMPILING AND NOT MSVC AND NOT BITSIEVE_CARGO MATCHES "zigbuild" AND NOT DEFINED ENV{${linker_variable}})
    list(APPEND environment "${linker_variable}=${CMAKE_C_COMPILER}")
  endif()
endif()
if(APPLE AND CMAKE_OSX_DEPLOYMENT_TARGET)
  list(APPEND environment "MACOSX_DEPLOYMENT_TARGET=${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()
# By default Rust links musl statically, and then it makes no shared library.
list(APPEND target_arguments --config "${CMAKE_CURRENT_LIST_DIR}/musl.toml")
set(cargo "${CMAKE_COMMAND}" -E env ${environment} "${BITSIEVE_CARGO}")

# What the static library needs from the system varies with the platform and the Rust release, so ask, with an empty
# crate. A target that Rust lacks then also fails here, not in the middle of the build.
set(probe "${PROJECT_BINARY_DIR}/probe")
file(CONFIGURE OUTPUT "${probe}/src/lib.rs" CONTENT "")
file(CONFIGURE OUTPUT "${probe}/Cargo.toml" CONTENT
     "[package]\nname = 'probe'\nversion = '0.0.0'\nedition = '2021'\n[lib]\ncrate-type = ['staticlib']\n[workspace]\n")
execute_process(
  COMMAND ${cargo} rustc --manifest-path "${probe}/Cargo.toml" --target-dir "${probe}/target" --color never
          ${target_arguments} -- --print native-static-libs
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  RESULT_VARIABLE failed
  ERROR_VARIABLE report)
if(failed OR NOT report MATCHES "native-static-libs: ([^\r\n]*)")
  message(FATAL_ERROR "cargo can't build an empty library for this platform:\n${report}")
endif()
separate_arguments(system_libraries UNIX_COMMAND "${CMAKE_MATCH_1}")
# The compiler driver picks the C runtime, and -lgcc_s would rule out a fully static program.
list(FILTER system_libraries EXCLUDE REGEX "^(-lc|-lgcc_s|-lSystem|msvcrt.lib|/defaultlib:.*)$")

# `built_shared` is cargo's name for the shared library. Programs load it as `shared_file`, as build.rs arranges.
set(import_file "")
set(soname "")
set(static_file libbitsieve.a)
if(WIN32)
  set(built_shared bitsieve.dll)
  set(shared_file bitsieve.dll)
  if(rust_target MATCHES "msvc$")
    set(import_file bitsieve.dll.lib)
    set(static_file bitsieve.lib)
  else()
    set(import_file libbitsieve.dll.a)
  endif()
elseif(APPLE)
  set(built_shared libbitsieve.dylib)
  set(shared_file libbitsieve.0.dylib)
  set(soname "@rpath/${shared_file}")
else()
  set(built_shared libbitsieve.so)
  set(shared_file libbitsieve.so.0)
  set(soname "${shared_file}")
endif()

set(built "${BITSIEVE_CARGO_TARGET_DIR}/${rust_target}/release")
set(staged "${PROJECT_BINARY_DIR}/lib")
set(archives ${static_file} ${import_file})
list(TRANSFORM archives PREPEND "${staged}/" OUTPUT_VARIABLE staged_archives)
set(copy "${CMAKE_COMMAND}" -E copy_if_different)

set(stage_import_library "")
if(import_file)
  set(stage_import_library COMMAND ${copy} "${built}/${import_file}" "${staged}")
endif()

if(MSVC) # Its tools can't rewrite an archive's names.
  set(stage_static_library COMMAND ${copy} "${built}/${static_file}" "${staged}")
else()
  set(objcopy "${CMAKE_OBJCOPY}")
  set(tool_environment "")
  if(APPLE)
    # Xcode has no objcopy, but Rust brings LLVM's.
    get_filename_component(cargo_folder "${BITSIEVE_CARGO}" DIRECTORY)
    find_program(rustc rustc HINTS "${cargo_folder}" REQUIRED NO_CACHE NO_CMAKE_FIND_ROOT_PATH)
    execute_process(COMMAND "${rustc}" --print target-libdir OUTPUT_VARIABLE rust_libraries
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    find_program(BITSIEVE_OBJCOPY NAMES rust-objcopy llvm-objcopy HINTS "${rust_libraries}/../bin" REQUIRED
                 NO_CMAKE_FIND_ROOT_PATH)
    mark_as_advanced(BITSIEVE_OBJCOPY)
    set(objcopy "${BITSIEVE_OBJCOPY}")
    # It loads LLVM from beside rustc's own libraries.
    get_filename_component(llvm_folder "${rust_libraries}/../../.." ABSOLUTE)
    set(tool_environment "LD_LIBRARY_PATH=${llvm_folder}" "DYLD_FALLBACK_LIBRARY_PATH=${llvm_folder}")
  endif()
  set(stage_static_library COMMAND "${CMAKE_COMMAND}" -E env ${tool_environment} "${CMAKE_COMMAND}"
      "-DINPUT=${built}/${static_file}" "-DOUTPUT=${staged}/${static_file}" "-DSCRATCH=${PROJECT_BINARY_DIR}/static"
      "-DHEADER=${PROJECT_SOURCE_DIR}/include/bitsieve.h" "-DSYSTEM=${CMAKE_SYSTEM_NAME}"
      "-DLD=${CMAKE_LINKER}" "-DOBJCOPY=${objcopy}" "-DAR=${CMAKE_AR}" "-DNM=${CMAKE_NM}"
      -P "${CMAKE_CURRENT_LIST_DIR}/HideNames.cmake")
endif()

# It runs on every build, since only cargo knows what is stale. The copies change, and programs relink, only if it built.
add_custom_target(bitsieve_cargo ALL
  COMMAND ${cargo} build --release --locked --lib --target-dir "${BITSIEVE_CARGO_TARGET_DIR}" ${target_arguments}
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${staged}"
  COMMAND ${copy} "${built}/${built_shared}" "${staged}/${shared_file}"
  ${stage_import_library}
  ${stage_static_library}
  BYPRODUCTS "${staged}/${shared_file}" ${staged_archives}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
