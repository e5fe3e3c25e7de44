add_custom_target(unit_tests)

# cudalab_library(NAME [FOLDERS folder...] [DEPENDS target...])
#
# Builds the *.c of the current folder and of these subfolders as the library cudalab_NAME.
function(cudalab_library name)
  cmake_parse_arguments(ARG "" "" "FOLDERS;DEPENDS" ${ARGN})
  list(TRANSFORM ARG_FOLDERS APPEND /*.c)
  file(GLOB sources CONFIGURE_DEPENDS *.c ${ARG_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "/main\\.c$")
  add_library(cudalab_${name} STATIC ${sources})
  target_include_directories(cudalab_${name} PUBLIC ${PROJECT_SOURCE_DIR}/grader)
  target_link_libraries(cudalab_${name} PUBLIC ${ARG_DEPENDS})
endfunction()

# cudalab_unit_test(NAME LIBRARY FOLDER...)
#
# Builds the folders' tests/*.c as the Criterion program behind the CTest test unit.NAME.
function(cudalab_unit_test name library)
  list(TRANSFORM ARGN APPEND /tests/*.c OUTPUT_VARIABLE patterns)
  file(GLOB tests CONFIGURE_DEPENDS ${patterns})
  if(tests)
    cudalab_criterion_test(unit.${name} SOURCES ${tests} DEPENDS cudalab_${library})
  endif()
  if(TARGET test_unit_${name})
    add_dependencies(unit_tests test_unit_${name})
  endif()
endfunction()

# cudalab_criterion_test(NAME [LONG] SOURCES file... [DEPENDS target...])
#
# Does nothing without Criterion, which grading does not need. LONG tests start first, so that none
# is left running alone at the end.
function(cudalab_criterion_test name)
  cmake_parse_arguments(ARG "LONG" "" "SOURCES;DEPENDS" ${ARGN})
  if(NOT TARGET deps::criterion)
    return()
  endif()
  string(REPLACE "." "_" target "test_${name}")
  add_executable(${target} ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE ${ARG_DEPENDS} deps::criterion)
  target_compile_definitions(${target} PRIVATE CUDALAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                               CUDALAB_BUILD_DIR="${PROJECT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES LABELS project)
  if(ARG_LONG)
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

# cudalab_add_subfolders()
#
# Adds every subfolder of the current one that has a CMakeLists.txt.
function(cudalab_add_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# cudalab_group(NAME FOLDER...)
#
# Defines the target NAME, which builds the programs and libraries defined in or under the folders,
# but not their tests.
function(cudalab_group name)
  if(NOT TARGET ${name})
    add_custom_target(${name})
  endif()
  foreach(folder IN LISTS ARGN)
    get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
    list(FILTER targets EXCLUDE REGEX "^test_")
    if(targets)
      add_dependencies(${name} ${targets})
    endif()
    get_directory_property(subfolders DIRECTORY "${folder}" SUBDIRECTORIES)
    list(FILTER subfolders EXCLUDE REGEX "/tests$")
    cudalab_group(${name} ${subfolders})
  endforeach()
endfunction()

# cudalab_embed_table(TARGET TABLE PATTERN)
#
# Writes TABLE for the target to include: a row {"NAME", "CONTENTS"} for each file that matches.
function(cudalab_embed_table target table pattern)
  file(GLOB paths CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(rows "")
  foreach(path IN LISTS paths)
    get_filename_component(name "${path}" NAME_WE)
    file(READ "${path}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND rows "{\"${name}\", \"${bytes}\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${table} CONTENT "@rows@" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
