# A toolchain file for macOS and musl, for which Debian has no complete cross compiler.
# Needs python-zig and cargo-zigbuild, from PyPI, and LLVM's binary tools. Set ZIG_TARGET to x86_64-macos,
# aarch64-macos or x86_64-linux-musl.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR "${ZIG_TARGET}")
if(ZIG_TARGET MATCHES "macos")
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_DIR}/MacRpath.cmake")
  find_program(CMAKE_INSTALL_NAME_TOOL NAMES llvm-install-name-tool llvm-install-name-tool-14)
else()
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_C_STANDARD_LIBRARIES -lunwind) # GCC would add its unwinder unasked.
  find_program(CMAKE_LINKER ld REQUIRED)
endif()

set(CMAKE_C_COMPILER python-zig cc)
set(CMAKE_C_COMPILER_TARGET ${ZIG_TARGET})
set(CMAKE_CXX_COMPILER NOTFOUND)
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_NM llvm-nm REQUIRED)
find_program(BITSIEVE_CARGO cargo-zigbuild REQUIRED)
