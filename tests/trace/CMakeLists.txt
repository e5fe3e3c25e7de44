file(GLOB sources CONFIGURE_DEPENDS *_test.c)
cudalab_criterion_test(trace SOURCES ${sources} DEPENDS test_kinds_fixture random_generator)
