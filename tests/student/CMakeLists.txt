file(GLOB sources CONFIGURE_DEPENDS *.c)
cudalab_criterion_test(student SOURCES ${sources} DEPENDS test_support cudalab_tools util)
