add_test(NAME layout COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_SOURCE_DIR}/grader ${groups})
set_tests_properties(layout PROPERTIES LABELS project)
