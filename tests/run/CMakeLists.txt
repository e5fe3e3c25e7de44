cudalab_criterion_test(build SOURCES build_test.c DEPENDS test_support cudalab_host)
cudalab_criterion_test(run LONG SOURCES run_test.c nvcc_test.c mistakes_test.c api_test.c libraries_test.c
                       DEPENDS test_records cudalab_host)
