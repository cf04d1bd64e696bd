# A toolchain file for big-endian IBM Z Linux, with Debian's cross compilers. ctest runs the programs under qemu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR s390x)
set(triple s390x-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-s390x -L /usr/${triple})
include("${CMAKE_CURRENT_LIST_DIR}/DebianCross.cmake")
