cudalab_criterion_test(lessons SOURCES lessons_test.c DEPENDS test_support cudalab_base)
if(TARGET test_lessons)
  target_compile_definitions(test_lessons PRIVATE NVCC="${CUDALAB_REAL_NVCC}"
                                                  HOST_CXX="${CUDALAB_HOST_CXX}")
endif()
cudalab_criterion_test(explain SOURCES explain_test.c DEPENDS test_support cudalab_show)
cudalab_criterion_test(screens SOURCES screens_test.c DEPENDS test_support)
cudalab_criterion_test(lab_headers SOURCES headers_test.c DEPENDS test_support cudalab_lab)

# cudalab compiles this check itself. The target only tells editors and clang-tidy how.
add_library(test_examples_check OBJECT EXCLUDE_FROM_ALL examples/check.c)
target_include_directories(test_examples_check PRIVATE ${PROJECT_SOURCE_DIR}/grader/lab/include)
