cudalab_criterion_test(gpu.absent SOURCES fixture.c without_gpu_test.c cpu_loop_test.c
                       DEPENDS cudalab_cli test_support)
if(TARGET test_gpu_absent)
  # Labs' checks are loaded into it, as into cudalab.
  target_sources(test_gpu_absent PRIVATE $<TARGET_OBJECTS:cudalab_judge>)
  set_target_properties(test_gpu_absent PROPERTIES ENABLE_EXPORTS ON)
endif()

if(CUDALAB_CUPTI_HEADERS)
  cudalab_criterion_test(gpu.cupti SOURCES cupti_test.c DEPENDS cudalab_host test_support)
endif()
if(TARGET test_gpu_cupti)
  # It has the driver's name, so that once it is loaded it is the driver too.
  add_library(test_mock_cupti SHARED mock_cupti.c)
  target_include_directories(test_mock_cupti SYSTEM PRIVATE "${CUDALAB_CUPTI_HEADERS}")
  target_link_libraries(test_mock_cupti PRIVATE deps::cuda_headers ${CMAKE_DL_LIBS})
  set_target_properties(test_mock_cupti PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)
  target_compile_definitions(test_gpu_cupti PRIVATE MOCK_CUPTI="$<TARGET_FILE:test_mock_cupti>")
  add_dependencies(test_gpu_cupti test_mock_cupti)
endif()

cudalab_criterion_test(gpu.backend
                       SOURCES main.c bench_test.c commands_test.c grading_test.c session_test.c
                               kinds_test.c parts_test.c types_test.c
                       DEPENDS cudalab_host test_kinds_fixture test_types_lab)
if(TARGET test_gpu_backend)
  set_tests_properties(gpu.backend PROPERTIES LABELS gpu SKIP_RETURN_CODE 77)
endif()
