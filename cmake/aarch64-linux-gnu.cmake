# A toolchain file for 64-bit Arm Linux, with Debian's cross compilers. ctest runs the programs under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(triple aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu neoverse-n1 -L /usr/${triple})
include("${CMAKE_CURRENT_LIST_DIR}/toolchains/DebianCross.cmake")
