cudalab_module(sim DEPENDS cudalab_finding cudalab_ptx cudalab_alu Threads::Threads)

# Registers are untyped bytes, a multiply and an add must round separately, and the loops over a
# warp's lanes are written for the vectoriser.
set(options -fno-strict-aliasing -ffp-contract=off -fno-math-errno -fno-trapping-math -ftree-vectorize)
target_compile_options(cudalab_sim PRIVATE ${options})
set_source_files_properties(lanewise.c load_store.c locals.c race.c shape.c PROPERTIES COMPILE_OPTIONS -O3)

# See variant.h.
function(add_variant name)
  add_library(cudalab_sim_${name} OBJECT access.c atomics.c collectives.c lanewise.c load_store.c
                                         locals.c race.c shape.c variant_table.c warp_setup.c)
  target_include_directories(cudalab_sim_${name} PRIVATE ${PROJECT_SOURCE_DIR}/grader)
  target_compile_definitions(cudalab_sim_${name} PRIVATE VARIANT=${name})
  target_compile_options(cudalab_sim_${name} PRIVATE ${options} -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
                                                     ${ARGN} "SHELL:-include sim/variant_names.h")
  target_sources(cudalab_sim PRIVATE $<TARGET_OBJECTS:cudalab_sim_${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_variant(avx2)
  add_variant(avx512 -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512)
endif()
