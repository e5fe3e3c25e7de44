cudalab_library(cli DEPENDS cudalab_tools)
cudalab_unit_test(cli cli .)

# commands/some_name.c defines command_some_name.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
set(command_list "")
foreach(file ${commands})
  get_filename_component(name ${file} NAME_WE)
  string(APPEND command_list "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT commands.def CONTENT "${command_list}")
target_sources(cudalab_cli PRIVATE ${commands})
target_include_directories(cudalab_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(cudalab_cli PUBLIC CUDALAB_VERSION="${PROJECT_VERSION}")

# Labs' checks are loaded at run time and call the functions of grade/check.h.
add_executable(cudalab main.c $<TARGET_OBJECTS:cudalab_judge>)
target_link_libraries(cudalab PRIVATE cudalab_cli)
# Otherwise CMake pads the run path with empty entries, which mean the working folder.
set_target_properties(cudalab PROPERTIES ENABLE_EXPORTS ON BUILD_WITH_INSTALL_RPATH ON
                                         INSTALL_RPATH_USE_LINK_PATH ON)
