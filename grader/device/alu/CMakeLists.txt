cudalab_library(alu DEPENDS cudalab_base)
cudalab_unit_test(alu alu .)
# Fusing a multiplication into an addition would make the bits depend on the processor.
target_compile_options(cudalab_alu PRIVATE -ffp-contract=off -fno-math-errno)
set_source_files_properties(double.c PROPERTIES COMPILE_OPTIONS -frounding-math)
