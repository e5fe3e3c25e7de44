file(GLOB supervisor_sources CONFIGURE_DEPENDS supervisor/*.c)
add_executable(cudalab_supervisor ${supervisor_sources} layers.c request.c tree.c)
target_link_libraries(cudalab_supervisor PRIVATE cudalab_base deps::seccomp)
set_target_properties(cudalab_supervisor PROPERTIES
  OUTPUT_NAME supervisor
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cudalab)

# The set-up script may have put it in a folder that is not on the user's PATH.
find_program(CUDALAB_BWRAP bwrap)
target_compile_definitions(cudalab_supervisor PRIVATE
  CUDALAB_BWRAP="${CUDALAB_BWRAP}" CUDALAB_HOST_CXX="${CUDALAB_HOST_CXX}")

add_dependencies(cudalab_host cudalab_supervisor)
set_property(SOURCE process.c TARGET_DIRECTORY cudalab_host PROPERTY COMPILE_DEFINITIONS
  CUDALAB_BUILT_SUPERVISOR="$<TARGET_FILE:cudalab_supervisor>")
