# Runs PROGRAM, which must succeed and, if EXPECTED names a file, print exactly that.
execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(EXPECTED)
  file(READ "${EXPECTED}" expected)
  if(NOT output STREQUAL expected)
    message(FATAL_ERROR "The page says that it prints:\n${expected}\nIt printed:\n${output}")
  endif()
endif()
