cudalab_criterion_test(gpu.absent SOURCES fixture.c without_gpu_test.c cpu_loop_test.c
                       DEPENDS cudalab_cli test_support)
if(TARGET test_gpu_absent)
  # Labs' checks are loaded into it, as into cudalab.
  target_sources(test_gpu_absent PRIVATE $<TARGET_OBJECTS:cudalab_judge>)
  set_target_properties(test_gpu_absent PROPERTIES ENABLE_EXPORTS ON)
endif()

cudalab_criterion_test(gpu.backend
                       SOURCES main.c bench_test.c commands_test.c grading_test.c session_test.c
                               types_test.c ../typed/types_lab.c
                       DEPENDS cudalab_host test_support)
if(TARGET test_gpu_backend)
  set_tests_properties(gpu.backend PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()
