cudalab_test_library(test_records record.c)
cudalab_criterion_test(conformance SOURCES replay_test.c record_test.c DEPENDS test_records)
cudalab_criterion_test(conformance.gpu SOURCES hardware_test.c DEPENDS test_records)

if(TARGET test_conformance_gpu)
  target_compile_definitions(test_conformance_gpu PRIVATE CUDALAB_NVCC="${CUDALAB_REAL_NVCC}"
                                                          CUDALAB_HOST_CXX="${CUDALAB_HOST_CXX}")
  set_tests_properties(conformance.gpu PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "skipped: no GPU")
endif()
