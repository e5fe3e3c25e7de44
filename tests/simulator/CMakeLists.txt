cudalab_criterion_test(simulator LONG SOURCES marks_test.c DEPENDS test_support)
