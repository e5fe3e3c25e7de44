cudalab_criterion_test(record SOURCES record_test.c DEPENDS test_support cudalab_device)
if(TARGET test_record)
  add_custom_command(OUTPUT kernels.ptx DEPENDS kernels.cu VERBATIM
    COMMAND "${CUDALAB_REAL_NVCC}" -ccbin "${CUDALAB_HOST_CXX}" -arch=compute_80 -ptx
            "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu" -o kernels.ptx)
  target_sources(test_record PRIVATE kernels.ptx)
endif()
