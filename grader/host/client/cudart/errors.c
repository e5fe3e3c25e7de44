#include "host/client/cudart/api.h"
#include "host/client/error_table.h"

API const char *cudaGetErrorName(cudaError_t error) {
    return error_text(notice(error)).name;
}

API const char *cudaGetErrorString(cudaError_t error) {
    return error_text(notice(error)).description;
}
