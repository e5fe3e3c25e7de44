cudalab_criterion_test(sandbox SOURCES fixture.c process_test.c confinement_test.c grading_test.c
                       DEPENDS cudalab_host test_support deps::seccomp Threads::Threads)
if(TARGET test_sandbox)
  add_executable(sandbox_subject subject.c)
  set_target_properties(sandbox_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  target_link_libraries(sandbox_subject PRIVATE Threads::Threads)
  add_dependencies(test_sandbox sandbox_subject)
  target_compile_definitions(test_sandbox PRIVATE SUBJECT_PROGRAM="$<TARGET_FILE:sandbox_subject>"
                             NVCC="${CUDALAB_REAL_NVCC}" HOST_COMPILER="${CUDALAB_HOST_CXX}")
endif()
