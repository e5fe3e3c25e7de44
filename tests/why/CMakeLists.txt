cudalab_criterion_test(why SOURCES why_test.c search_test.c DEPENDS test_support)
