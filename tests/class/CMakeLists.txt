cudalab_test_library(test_class_fixture fixture.c cudalab_tools)
cudalab_criterion_test(class.files SOURCES course_file_test.c gradebook_test.c overrides_test.c
                       DEPENDS test_class_fixture)
cudalab_criterion_test(class.runs SOURCES downloads_test.c regrade_test.c survival_test.c
                       DEPENDS test_class_fixture)
cudalab_criterion_test(class.sites SOURCES clusters_test.c feedback_test.c sites_test.c
                       DEPENDS test_class_fixture)
cudalab_criterion_test(class.slurm SOURCES slurm_test.c DEPENDS test_class_fixture)
if(TARGET deps::criterion)
  set_tests_properties(class.slurm PROPERTIES SKIP_REGULAR_EXPRESSION "\\[SKIP\\]")
endif()
cudalab_criterion_test(class.copies SOURCES copies_test.c DEPENDS test_class_fixture)
cudalab_criterion_test(class.parts SOURCES assembly_test.c parts_test.c DEPENDS test_class_fixture)
