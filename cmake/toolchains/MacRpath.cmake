# CMake sets this itself only where it can ask macOS for its version, and clears what a toolchain file sets.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
