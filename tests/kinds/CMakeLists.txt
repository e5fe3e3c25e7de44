cudalab_test_library(test_kinds_fixture fixture.c)
cudalab_criterion_test(kinds SOURCES kernel_test.c program_test.c DEPENDS test_kinds_fixture)

# cudalab compiles this on demand. Here it gets the compiler's warnings, and flags for clang-tidy.
add_library(test_lent_check OBJECT 93-lent/check.c)
target_include_directories(test_lent_check PRIVATE ${PROJECT_SOURCE_DIR}/grader/lab/include)
