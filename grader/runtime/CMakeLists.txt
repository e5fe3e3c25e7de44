if(NOT TARGET cudalab_sim)
  return()
endif()
cudalab_module(runtime DEPENDS cudalab_sim cudalab_sandbox cudalab_toolchain cudalab_advice
                               deps::cuda_headers)
add_dependencies(cudalab_runtime cudalab_client_harness cudalab_client_runtime)
