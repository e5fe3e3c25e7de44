#include "sim/handlers.h"
#include "sim/variant.h"

const Variant variant_table = {lanewise_list_handlers, choose_load, choose_store, run_atomic,
                               collective_try,         warp_start};
