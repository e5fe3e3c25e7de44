// Every function in the toolkit's runtime headers exists, so that any program links, with any
// linker. These stand-ins give way to the real definitions, which are linked before them.
#include "client/harness.h"

#define STAND_IN(symbol, name)                                                                     \
    CUDALAB_EXPORT __attribute__((weak)) void symbol(void) {                                       \
        cudalab_unsupported(#name);                                                                \
    }
#define FUNCTION(name) STAND_IN(name, name) STAND_IN(name##_ptsz, name)

#include "runtime_functions.def"
