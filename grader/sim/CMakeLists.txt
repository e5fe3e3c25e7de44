cudalab_module(sim DEPENDS cudalab_finding cudalab_ptx cudalab_alu Threads::Threads)

# Registers are untyped bytes, a multiply and an add must round separately, and the loops over a
# warp's lanes are written for the vectoriser.
target_compile_options(cudalab_sim PRIVATE -fno-strict-aliasing -ffp-contract=off -fno-math-errno
                                           -fno-trapping-math -ftree-vectorize)
set_source_files_properties(lanewise.c load_store.c locals.c shape.c PROPERTIES COMPILE_OPTIONS -O3)
