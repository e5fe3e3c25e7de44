cudalab_criterion_test(toolchain LONG SOURCES paths_test.c pruned_build_test.c
                       DEPENDS test_support cudalab_host)
