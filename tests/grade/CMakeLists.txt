cudalab_criterion_test(grade_variants SOURCES variants_test.c DEPENDS test_support)
cudalab_criterion_test(grade_commands SOURCES commands_test.c DEPENDS test_support)

# cudalab compiles this on demand. Here it gets the compiler's warnings, and flags for clang-tidy.
add_library(test_softmax_check OBJECT labs/91-softmax/check.c)
target_include_directories(test_softmax_check PRIVATE ${PROJECT_SOURCE_DIR}/grader/lab/include)
