# The install rules and the CPack archive. Every path in the package is relative, so it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package "${PROJECT_BINARY_DIR}/package")
set(config_dir "${CMAKE_INSTALL_LIBDIR}/cmake/bitsieve")

if(WIN32)
  set(shared_dir "${CMAKE_INSTALL_BINDIR}")
else()
  set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
  # The name that -lbitsieve looks for.
  file(MAKE_DIRECTORY "${package}")
  file(CREATE_LINK "${shared_file}" "${package}/${built_shared}" SYMBOLIC)
  install(FILES "${package}/${built_shared}" DESTINATION "${shared_dir}")
endif()
install(PROGRAMS "${staged}/${shared_file}" DESTINATION "${shared_dir}")
install(FILES ${staged_archives} DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES include/bitsieve.h include/bitsieve.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/bitsieve")

configure_package_config_file(cmake/bitsieveConfig.cmake.in "${package}/bitsieveConfig.cmake"
  INSTALL_DESTINATION "${config_dir}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir
  NO_SET_AND_CHECK_MACRO)
# The ABI only grows, so any later release will do.
write_basic_package_version_file("${package}/bitsieveConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(FILES "${package}/bitsieveConfig.cmake" "${package}/bitsieveConfigVersion.cmake" cmake/bitsieveImport.cmake
        DESTINATION "${config_dir}")

file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " private_libraries)
configure_file(cmake/bitsieve.pc.in "${package}/bitsieve.pc" @ONLY)
install(FILES "${package}/bitsieve.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(BITSIEVE_PARQUET)
  if(WIN32)
    install(FILES "${staged}/${parquet_import_file}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  else()
    file(CREATE_LINK "${parquet_file}" "${package}/${parquet_built}" SYMBOLIC)
    install(FILES "${package}/${parquet_built}" DESTINATION "${shared_dir}")
  endif()
  install(PROGRAMS "${staged}/${parquet_file}" DESTINATION "${shared_dir}")
  install(PROGRAMS "${staged}/${command_file}" DESTINATION "${CMAKE_INSTALL_BINDIR}")
  install(FILES include/bitsieve_parquet.h include/bitsieve_parquet.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  configure_file(cmake/bitsieve-parquet.pc.in "${package}/bitsieve-parquet.pc" @ONLY)
  install(FILES "${package}/bitsieve-parquet.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(WIN32)
    set(CPACK_GENERATOR ZIP)
  else()
    set(CPACK_GENERATOR TGZ)
  endif()
  set(CPACK_SYSTEM_NAME "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
endif()
