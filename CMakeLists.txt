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

enable_testing()
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# Each folder depends only on those before it.
foreach(folder util finding ptx alu sim sandbox toolchain client advice runtime gpu grade report cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/grader/${folder}/CMakeLists.txt)
    add_subdirectory(grader/${folder})
  endif()
endforeach()
foreach(folder labs tests bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
