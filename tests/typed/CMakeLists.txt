cudalab_test_library(test_types_lab types_lab.c)
cudalab_criterion_test(typed SOURCES types_test.c DEPENDS test_types_lab)

# cudalab compiles this on demand. Here it gets the compiler's warnings, and flags for clang-tidy.
add_library(test_types_check OBJECT 90-types/check.c)
target_include_directories(test_types_check PRIVATE ${PROJECT_SOURCE_DIR}/grader/lab/include)
