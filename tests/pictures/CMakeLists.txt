file(GLOB sources CONFIGURE_DEPENDS *_test.c)
cudalab_criterion_test(pictures SOURCES ${sources} DEPENDS test_support)
