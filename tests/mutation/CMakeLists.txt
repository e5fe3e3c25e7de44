set(bench ${PROJECT_SOURCE_DIR}/bench/mutation)
include_directories(${bench})
cudalab_criterion_test(
  mutation SOURCES mutants_test.c ${bench}/definitions.c ${bench}/equivalents.c ${bench}/mutants.c
  DEPENDS test_support cudalab_lab)
