cmake_minimum_required(VERSION 3.22)
project(cudalab VERSION 0.1.0 LANGUAGES C)

option(CUDALAB_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra $<$<BOOL:${CUDALAB_WERROR}>:-Werror>)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

enable_testing()
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# Each group uses only those before it.
set(groups base device host lab judge show tools cli)
foreach(group IN LISTS groups)
  add_subdirectory(grader/${group})
endforeach()
if(EXISTS ${PROJECT_SOURCE_DIR}/labs/CMakeLists.txt)
  add_subdirectory(labs)
endif()

# All that grading needs, and what ./cudalab builds.
get_directory_property(grading_folders SUBDIRECTORIES)
cudalab_group(grading ${grading_folders})

# The students' copy of a course has neither tests nor benchmarks.
if(EXISTS ${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt)
  add_subdirectory(tests)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
  cudalab_group(benchmarks bench)
endif()
include(cmake/Install.cmake OPTIONAL)
