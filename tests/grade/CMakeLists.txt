cudalab_criterion_test(grade_variants LONG SOURCES variants_test.c DEPENDS test_support)
cudalab_criterion_test(grade_commands SOURCES commands_test.c DEPENDS test_support)

# cudalab compiles this on demand. Here it gets the compiler's warnings, and flags for clang-tidy.
add_library(test_lab_checks OBJECT labs/91-softmax/check.c labs/92-flood/check.c)
target_include_directories(test_lab_checks PRIVATE ${PROJECT_SOURCE_DIR}/grader/lab/include)
