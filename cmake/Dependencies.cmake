find_package(Threads REQUIRED)

set(CUDALAB_TOOLS "" CACHE PATH "Where ./cudalab installed libraries without root, if it did")
list(PREPEND CMAKE_PREFIX_PATH ${CUDALAB_TOOLS})

# Defines the target deps::NAME if the header and libNAME are there, without needing pkg-config.
function(cudalab_find_library name header)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${name})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE "${${name}_INCLUDE_DIR}")
    target_link_libraries(deps::${name} INTERFACE "${${name}_LIBRARY}")
  endif()
endfunction()

function(cudalab_fail_with_advice problem)
  message(FATAL_ERROR "${problem}\n"
                      "This installs what is missing, with or without root, and sets up build/:\n"
                      "  ./cudalab\n")
endfunction()

set(library_list ${CMAKE_CURRENT_LIST_DIR}/libraries.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${library_list})
file(STRINGS ${library_list} rows REGEX "^[a-z]")
set(missing_packages "")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^([^ ]+) +([^ ]+) +([^ ]+)" row "${row}")
  cudalab_find_library(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  if(NOT TARGET deps::${CMAKE_MATCH_1})
    list(APPEND missing_packages ${CMAKE_MATCH_3})
  endif()
endforeach()
if(missing_packages)
  list(REMOVE_DUPLICATES missing_packages)
  list(JOIN missing_packages " " missing_packages)
  cudalab_fail_with_advice(
    "Libraries are missing. On Debian or Ubuntu:\n  sudo apt-get install ${missing_packages}")
endif()

# conda-forge's libarchive brings an iconv.h, which hides the C library's and needs its own library.
if(CUDALAB_TOOLS AND EXISTS "${CUDALAB_TOOLS}/lib/libiconv.so")
  target_link_libraries(deps::archive INTERFACE "${CUDALAB_TOOLS}/lib/libiconv.so")
endif()

cudalab_find_library(criterion criterion/criterion.h)
if(TARGET deps::criterion)
  # Unpacked without root, Criterion has its own libraries beside it, where only an old-style
  # run path finds them.
  target_link_options(deps::criterion INTERFACE LINKER:--disable-new-dtags,--allow-shlib-undefined)
else()
  message(STATUS "Criterion not found: the project's own tests are left out (see ./cudalab test)")
endif()

# CUDA is not enabled as a CMake language: the grader calls nvcc itself, so that a student's
# compile error is a finding and never a broken build.
set(find_compiler ${PROJECT_SOURCE_DIR}/scripts/find-compiler)
if(NOT CUDALAB_NVCC)
  execute_process(COMMAND bash ${find_compiler} nvcc RESULT_VARIABLE failed OUTPUT_VARIABLE nvcc
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    cudalab_fail_with_advice("Found no nvcc of CUDA 12.4 or later. Name one with -DCUDALAB_NVCC=PATH.")
  endif()
  set(CUDALAB_NVCC "${nvcc}" CACHE FILEPATH "The CUDA compiler" FORCE)
endif()

if(DEFINED CACHE{CUDALAB_LAST_NVCC} AND NOT CUDALAB_LAST_NVCC STREQUAL CUDALAB_NVCC)
  unset(CUDALAB_HOST_CXX CACHE)
endif()
set(CUDALAB_LAST_NVCC "${CUDALAB_NVCC}" CACHE INTERNAL "")

if(NOT CUDALAB_HOST_CXX)
  execute_process(COMMAND bash ${find_compiler} host "${CUDALAB_NVCC}" RESULT_VARIABLE failed
                  OUTPUT_VARIABLE host_compiler OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(failed)
    cudalab_fail_with_advice("Found no C++ compiler that ${CUDALAB_NVCC} works with.")
  endif()
  set(CUDALAB_HOST_CXX "${host_compiler}" CACHE FILEPATH "The C++ compiler that nvcc drives" FORCE)
endif()

execute_process(COMMAND bash ${find_compiler} unwrap "${CUDALAB_NVCC}" "${CUDALAB_HOST_CXX}"
                RESULT_VARIABLE failed OUTPUT_VARIABLE CUDALAB_REAL_NVCC
                OUTPUT_STRIP_TRAILING_WHITESPACE)
if(failed)
  cudalab_fail_with_advice("CUDALAB_NVCC is ${CUDALAB_NVCC}, which is not a program.")
endif()

# NVIDIA's installers have include/ beside bin/; conda-forge has it only under targets/.
cmake_path(GET CUDALAB_REAL_NVCC PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH toolkit)
find_path(CUDALAB_CUDA_INCLUDE_DIR cuda_runtime_api.h REQUIRED NO_CACHE
          HINTS "${toolkit}/include" "${toolkit}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include"
                "${toolkit}/targets/sbsa-linux/include")
add_library(deps::cuda_headers INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::cuda_headers INTERFACE "${CUDALAB_CUDA_INCLUDE_DIR}")
