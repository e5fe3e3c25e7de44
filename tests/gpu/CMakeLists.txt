if(NOT TARGET cudalab_gpu)
  return()
endif()
cudalab_criterion_test(gpu.backend SOURCES main.c grading_test.c session_test.c
                       DEPENDS cudalab_gpu test_support)
if(TARGET test_gpu_backend)
  set_tests_properties(gpu.backend PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()
