// Included first in each further build of the hot files, to give their functions names of their
// own.
#pragma once

#define JOIN_NAMES(name, variant) name##_##variant
#define NAME_IN(name, variant) JOIN_NAMES(name, variant)

#define access_addresses NAME_IN(access_addresses, VARIANT)
#define access_each NAME_IN(access_each, VARIANT)
#define access_observe NAME_IN(access_observe, VARIANT)
#define access_reshape NAME_IN(access_reshape, VARIANT)
#define choose_load NAME_IN(choose_load, VARIANT)
#define choose_store NAME_IN(choose_store, VARIANT)
#define collective_resume NAME_IN(collective_resume, VARIANT)
#define collective_try NAME_IN(collective_try, VARIANT)
#define lanewise_list_handlers NAME_IN(lanewise_list_handlers, VARIANT)
#define locals_blame NAME_IN(locals_blame, VARIANT)
#define locals_get NAME_IN(locals_get, VARIANT)
#define locals_locate NAME_IN(locals_locate, VARIANT)
#define locals_put NAME_IN(locals_put, VARIANT)
#define locals_read NAME_IN(locals_read, VARIANT)
#define locals_write NAME_IN(locals_write, VARIANT)
#define memory_load NAME_IN(memory_load, VARIANT)
#define memory_read NAME_IN(memory_read, VARIANT)
#define memory_store NAME_IN(memory_store, VARIANT)
#define memory_write NAME_IN(memory_write, VARIANT)
#define race_check NAME_IN(race_check, VARIANT)
#define run_atomic NAME_IN(run_atomic, VARIANT)
#define run_fence NAME_IN(run_fence, VARIANT)
#define run_mbarrier NAME_IN(run_mbarrier, VARIANT)
#define shape_build NAME_IN(shape_build, VARIANT)
#define shape_count_passes NAME_IN(shape_count_passes, VARIANT)
#define shape_count_sectors NAME_IN(shape_count_sectors, VARIANT)
#define variant_table NAME_IN(variant_table, VARIANT)
