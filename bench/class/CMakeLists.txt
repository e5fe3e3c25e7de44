add_executable(bench_class main.c make_class.c)
target_link_libraries(bench_class PRIVATE cudalab_judge deps::archive)
add_dependencies(bench_class grading)
set_target_properties(bench_class PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
