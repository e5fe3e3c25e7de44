find_package(Threads REQUIRED)

# Defines the target deps::NAME from a header and a library, without needing pkg-config.
function(cudalab_find_library name header library)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${library})
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(deps::${name} INTERFACE ${${name}_LIBRARY})
  elseif(NOT "OPTIONAL" IN_LIST ARGN)
    message(FATAL_ERROR "lib${library} or its header ${header} is missing. ./cudalab installs it.")
  endif()
endfunction()

cudalab_find_library(jansson jansson.h jansson)
cudalab_find_library(ffi ffi.h ffi)
cudalab_find_library(dw elfutils/libdw.h dw)
cudalab_find_library(elf libelf.h elf)
cudalab_find_library(seccomp seccomp.h seccomp)
cudalab_find_library(criterion criterion/criterion.h criterion OPTIONAL)

# CUDA is not enabled as a CMake language: the grader calls nvcc itself, so that a student's
# compile error is a finding and never a broken build.
find_program(CUDALAB_NVCC nvcc PATHS /usr/local/cuda/bin REQUIRED)
get_filename_component(nvcc_folder ${CUDALAB_NVCC} DIRECTORY)
find_path(CUDALAB_CUDA_INCLUDE_DIR cuda_runtime_api.h HINTS ${nvcc_folder}/../include REQUIRED)
add_library(deps::cuda_headers INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::cuda_headers INTERFACE ${CUDALAB_CUDA_INCLUDE_DIR})
