if(TARGET deps::criterion)
  add_library(test_support STATIC support.c browser.c)
  target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_support PUBLIC cudalab_base deps::jansson deps::criterion)
  target_compile_definitions(test_support PUBLIC CUDALAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 CUDALAB_BUILD_DIR="${PROJECT_BINARY_DIR}")
  add_dependencies(test_support cudalab)
endif()
