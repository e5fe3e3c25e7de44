# It grades in its own process, so like cudalab it exports what the labs' checks call.
add_executable(bench_mutation main.c definitions.c equivalents.c mutants.c
                              $<TARGET_OBJECTS:cudalab_judge>)
target_link_libraries(bench_mutation PRIVATE cudalab_cli)
add_dependencies(bench_mutation grading)
set_target_properties(bench_mutation PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY
                                                                  ${PROJECT_BINARY_DIR}/bench)
