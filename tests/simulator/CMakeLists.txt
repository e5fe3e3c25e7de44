cudalab_criterion_test(simulator SOURCES marks_test.c DEPENDS test_support)
