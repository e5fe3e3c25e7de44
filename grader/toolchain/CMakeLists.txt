cudalab_module(toolchain DEPENDS cudalab_finding cudalab_sandbox deps::dw deps::elf deps::jansson)

add_executable(cudalab_prune prune/main.c)
target_link_libraries(cudalab_prune PRIVATE cudalab_toolchain)
target_link_options(cudalab_prune PRIVATE LINKER:--as-needed)
set_target_properties(cudalab_prune PROPERTIES
  OUTPUT_NAME prune
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/cudalab)

# The defaults of paths.c: a toolkit that ./cudalab installed is not on PATH.
set_source_files_properties(paths.c PROPERTIES COMPILE_DEFINITIONS
  "BUILT_IN_SOURCE=\"${PROJECT_SOURCE_DIR}\";BUILT_WITH_NVCC=\"${CUDALAB_REAL_NVCC}\";BUILT_WITH_HOST_CXX=\"${CUDALAB_HOST_CXX}\"")

configure_file(cudalab-nvcc ${PROJECT_BINARY_DIR}/bin/cudalab-nvcc COPYONLY)

# Linker scripts under the names of NVIDIA's runtime, for builds that link without nvcc. The
# simulator's runtime has no soname, so such a program records its whole path.
foreach(name libcudart.so libcudart_static.a libcudadevrt.a)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/cudalab/link/${name}
       CONTENT "EXTERN(cudalab_anchor) INPUT(libcudalab_anchor.a ../libcudalab_runtime.so)\n")
endforeach()
