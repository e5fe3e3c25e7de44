add_library(random_generator STATIC generator.c)
target_link_libraries(random_generator PUBLIC cudalab_base)
add_executable(random_kernels main.c)
target_link_libraries(random_kernels PRIVATE random_generator)

cudalab_criterion_test(random SOURCES random_test.c DEPENDS test_support random_generator)
