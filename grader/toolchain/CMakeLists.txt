cudalab_module(toolchain DEPENDS cudalab_finding cudalab_sandbox deps::dw deps::elf deps::jansson)

# The defaults of paths.c: a toolkit that ./cudalab installed is not on PATH.
set_source_files_properties(paths.c PROPERTIES COMPILE_DEFINITIONS
  "BUILT_IN_SOURCE=\"${PROJECT_SOURCE_DIR}\";BUILT_WITH_NVCC=\"${CUDALAB_NVCC}\";BUILT_WITH_HOST_CXX=\"${CUDALAB_HOST_CXX}\"")
