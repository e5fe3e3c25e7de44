cudalab_criterion_test(limits LONG SOURCES fixture.c budget_test.c suspension_test.c
                       DEPENDS test_support cudalab_host)
