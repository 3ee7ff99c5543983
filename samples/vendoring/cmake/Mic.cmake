# mic_add_library(NAME SOURCE [FLAG...])
#
# Makes the static library NAME from a Miri file. Linking to it gives NAME.h, and NAME is its prefix.
# The flags go to mic. Set MIC to the command if it is not in the PATH.
find_program(MIC mic REQUIRED)

function(mic_add_library name source)
  get_filename_component(source "${source}" ABSOLUTE)
  set(base "${CMAKE_CURRENT_BINARY_DIR}/mic/${name}")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/mic")
  add_custom_command(
    OUTPUT "${base}.c"
    BYPRODUCTS "${base}.h"
    COMMAND "${MIC}" --library "${source}" -o "${base}.c" --depfile "${base}.d" ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E touch "${base}.c"
    DEPENDS "${source}" "${MIC}"
    DEPFILE "${base}.d"
    COMMENT "Compiling Miri library ${name}"
    VERBATIM)
  add_library(${name} STATIC "${base}.c")
  target_include_directories(${name} PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/mic")
  if(UNIX)
    target_link_libraries(${name} PRIVATE m)
  endif()
endfunction()
