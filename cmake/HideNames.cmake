# Writes OUTPUT, a copy of the static library INPUT that defines no global name outside bsv_.
#
# An archive from rustc also defines all of Rust's runtime, with its own cbrt, fmod and sqrt. A program would get those
# in place of libm's, and would not link beside a second Rust archive.
#
# Also takes HEADER, SYSTEM, the folder SCRATCH, and the tools LD, OBJCOPY, AR and NM.
cmake_minimum_required(VERSION 3.21)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${SCRATCH}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Sets `result` to the names that nm prints for the other arguments.
function(list_names result)
  run("${NM}" -P ${ARGN} OUTPUT_FILE "${SCRATCH}/listing" ERROR_QUIET)
  file(STRINGS "${SCRATCH}/listing" names REGEX "^[^ ]+ [A-Za-z]( |$)")
  list(TRANSFORM names REPLACE " .*" "")
  list(REMOVE_DUPLICATES names)
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Links the members into one object, which holds only what the header's functions reach, and makes its other names local.
function(localize_names)
  file(STRINGS "${HEADER}" declarations REGEX "^[a-z][a-z0-9_ ]* \\*?bsv_[a-z0-9_]+\\(")
  list(FILTER declarations EXCLUDE REGEX "^static ")
  string(REGEX MATCHALL "bsv_[a-z0-9_]+\\(" roots "${declarations}")
  list(TRANSFORM roots REPLACE "(.*)\\(" "--undefined=\\1")
  run("${LD}" -r --gc-sections ${roots} "${INPUT}" -o bitsieve.o)
  # A linker keeps one section group of each name, and could keep another archive's in place of ours.
  run("${OBJCOPY}" --wildcard --keep-global-symbol=bsv_* --remove-section=.group --remove-section=.llvmbc
      --remove-section=.llvmcmd bitsieve.o)
  # The discarded code leaves its undefined names behind, no longer weak, so a program would need them all.
  list_names(undefined --undefined-only bitsieve.o)
  list(JOIN undefined "\n" undefined)
  file(WRITE "${SCRATCH}/undefined" "${undefined}\n")
  run("${OBJCOPY}" --strip-debug --strip-unneeded-symbols=undefined bitsieve.o)
  run("${AR}" rcsD result.a bitsieve.o)
endfunction()

# LLVM's linker can't join Mach-O or COFF objects into one, so there the members stay, and their names get a prefix.
function(prefix_names)
  if(SYSTEM STREQUAL "Windows")
    set(bitcode --remove-section=.llvmbc --remove-section=.llvmcmd)
    set(underscore "")
  else()
    set(bitcode --remove-section=__LLVM,__bitcode --remove-section=__LLVM,__cmdline)
    set(underscore "_")
  endif()
  # Some members are only split debug information, and objcopy refuses those that are empty.
  file(COPY_FILE "${INPUT}" "${SCRATCH}/result.a")
  run("${AR}" t result.a OUTPUT_FILE "${SCRATCH}/members")
  file(STRINGS "${SCRATCH}/members" debug_members REGEX "\\.dwo$")
  if(debug_members)
    run("${AR}" d result.a ${debug_members} OUTPUT_QUIET ERROR_QUIET) # It grumbles at each member's bitcode.
  endif()
  # An nm that is older than rustc's LLVM fails on its bitcode.
  run("${OBJCOPY}" ${bitcode} --strip-debug result.a)
  list_names(names -g --defined-only result.a)
  list(FILTER names EXCLUDE REGEX "^_?bsv_")
  list(TRANSFORM names REPLACE "(.+)" "\\1 ${underscore}bsv_private_\\1\n")
  file(WRITE "${SCRATCH}/renames" ${names})
  run("${OBJCOPY}" --redefine-syms=renames result.a)
endfunction()

# By content, since cargo may replace INPUT with an older build.
file(SHA1 "${INPUT}" input_hash)
file(SHA1 "${CMAKE_CURRENT_LIST_FILE}" script_hash)
set(stamp "${SCRATCH}/${input_hash}-${script_hash}")
if(EXISTS "${stamp}" AND EXISTS "${OUTPUT}")
  return()
endif()

file(REMOVE_RECURSE "${SCRATCH}")
file(MAKE_DIRECTORY "${SCRATCH}")
if(SYSTEM MATCHES "^(Windows|Darwin|iOS)$")
  prefix_names()
else()
  localize_names()
endif()
file(RENAME "${SCRATCH}/result.a" "${OUTPUT}")
file(TOUCH "${stamp}")
