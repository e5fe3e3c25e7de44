cudalab_library(base DEPENDS m deps::icuuc deps::icui18n deps::nettle deps::utf8proc)
# The small programs beside the grader start often, and some in a sandbox that hides these libraries.
target_link_options(cudalab_base INTERFACE LINKER:--as-needed)
cudalab_unit_test(util base .)
