# Defines bitsieve::bitsieve and bitsieve::static. The source tree and the installed package both call this,
# so the targets are the same by every way in.
function(_bitsieve_import)
  cmake_parse_arguments(ARG "GLOBAL" "INCLUDE;SHARED;SONAME;IMPLIB;STATIC" "SYSTEM_LIBRARIES" ${ARGN})
  set(scope "")
  if(ARG_GLOBAL)
    set(scope GLOBAL)
  endif()

  add_library(bitsieve::bitsieve SHARED IMPORTED ${scope})
  set_target_properties(bitsieve::bitsieve PROPERTIES
    IMPORTED_LOCATION "${ARG_SHARED}"
    INTERFACE_INCLUDE_DIRECTORIES "${ARG_INCLUDE}")
  if(WIN32)
    set_target_properties(bitsieve::bitsieve PROPERTIES IMPORTED_IMPLIB "${ARG_IMPLIB}")
  else()
    set_target_properties(bitsieve::bitsieve PROPERTIES IMPORTED_SONAME "${ARG_SONAME}")
  endif()

  add_library(bitsieve::static STATIC IMPORTED ${scope})
  set_target_properties(bitsieve::static PROPERTIES
    IMPORTED_LOCATION "${ARG_STATIC}"
    INTERFACE_INCLUDE_DIRECTORIES "${ARG_INCLUDE}"
    INTERFACE_LINK_LIBRARIES "${ARG_SYSTEM_LIBRARIES}")
endfunction()

# Defines bitsieve::parquet, which doesn't link the core.
function(_bitsieve_import_parquet)
  cmake_parse_arguments(ARG "GLOBAL" "INCLUDE;SHARED;SONAME;IMPLIB" "" ${ARGN})
  set(scope "")
  if(ARG_GLOBAL)
    set(scope GLOBAL)
  endif()

  add_library(bitsieve::parquet SHARED IMPORTED ${scope})
  set_target_properties(bitsieve::parquet PROPERTIES
    IMPORTED_LOCATION "${ARG_SHARED}"
    INTERFACE_INCLUDE_DIRECTORIES "${ARG_INCLUDE}")
  if(WIN32)
    set_target_properties(bitsieve::parquet PROPERTIES IMPORTED_IMPLIB "${ARG_IMPLIB}")
  else()
    set_target_properties(bitsieve::parquet PROPERTIES IMPORTED_SONAME "${ARG_SONAME}")
  endif()
endfunction()
