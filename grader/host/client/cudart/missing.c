// Every function in the toolkit's runtime headers exists, so that any program links, with any
// linker. These stand-ins give way to the real definitions, which are linked before them.
#include "host/client/harness.h"

#define STAND_IN(symbol, name)                                                                     \
    CUDALAB_EXPORT __attribute__((weak)) void symbol(void) {                                       \
        cudalab_unsupported(#name);                                                                \
    }
#define FUNCTION(name) STAND_IN(name, name) STAND_IN(name##_ptsz, name)

#include "runtime_functions.def"

// A program that is linked with NVIDIA's own libraries, by their paths, meets these first. Nothing
// in such a library can be used before one of them.
#define LIBRARY_START(name) STAND_IN(name, name)
LIBRARY_START(cuInit)
LIBRARY_START(cublasInit)
LIBRARY_START(cublasCreate_v2)
LIBRARY_START(cublasLtCreate)
LIBRARY_START(cudnnCreate)
LIBRARY_START(cufftCreate)
LIBRARY_START(cufftPlan1d)
LIBRARY_START(cufftPlan2d)
LIBRARY_START(cufftPlan3d)
LIBRARY_START(cufftPlanMany)
LIBRARY_START(curandCreateGenerator)
LIBRARY_START(cusolverDnCreate)
LIBRARY_START(cusolverSpCreate)
LIBRARY_START(cusparseCreate)
LIBRARY_START(ncclCommInitAll)
LIBRARY_START(ncclCommInitRank)
