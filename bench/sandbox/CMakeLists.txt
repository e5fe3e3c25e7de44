add_executable(bench_sandbox start.c)
target_link_libraries(bench_sandbox PRIVATE cudalab_host)
