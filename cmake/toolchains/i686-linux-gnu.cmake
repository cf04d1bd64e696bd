# A toolchain file for 32-bit x86 Linux, with Debian's cross compilers. ctest runs the programs under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(triple i686-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-i386 -L /usr/${triple})
include("${CMAKE_CURRENT_LIST_DIR}/DebianCross.cmake")
