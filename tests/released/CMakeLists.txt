cudalab_criterion_test(released SOURCES labs_test.c stored_test.c DEPENDS test_support cudalab_lab)

# cudalab compiles these itself. The target only tells editors and clang-tidy how.
file(GLOB released_labs course/labs/*/*.c)
add_library(test_released_labs OBJECT EXCLUDE_FROM_ALL ${released_labs})
target_include_directories(test_released_labs PRIVATE ${PROJECT_SOURCE_DIR}/grader/lab/include)
target_compile_options(test_released_labs PRIVATE -Wno-missing-field-initializers)
