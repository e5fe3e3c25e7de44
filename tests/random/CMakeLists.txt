add_executable(random_kernels main.c generator.c)
target_link_libraries(random_kernels PRIVATE cudalab_base)

cudalab_criterion_test(random SOURCES random_test.c generator.c DEPENDS test_support)
