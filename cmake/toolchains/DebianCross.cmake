# What Debian's cross toolchains share. The file that includes this one sets `triple`.
set(CMAKE_C_COMPILER ${triple}-gcc)
# The C suite needs no C++ compiler, so that one is optional.
find_program(cross_cxx ${triple}-g++ NO_CACHE)
if(cross_cxx)
  set(CMAKE_CXX_COMPILER ${triple}-g++)
else()
  set(CMAKE_CXX_COMPILER NOTFOUND)
endif()

set(CMAKE_FIND_ROOT_PATH /usr/${triple})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
