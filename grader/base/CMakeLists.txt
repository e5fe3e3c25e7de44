cudalab_library(base DEPENDS m)
cudalab_unit_test(util base .)
