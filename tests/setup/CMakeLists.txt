cudalab_criterion_test(setup SOURCES setup_test.c DEPENDS test_support)
