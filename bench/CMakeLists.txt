# One folder a benchmark. Built only on request: cmake --build build --target benchmarks
cudalab_add_subfolders()
