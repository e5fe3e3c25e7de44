#include "sim/limits.h"

#include "util/text.h"

#define COMMON_LIMITS                                                                              \
    .max_threads_per_block = 1024, .max_block = {1024, 1024, 64},                                  \
    .max_grid = {2147483647, 65535, 65535}, .shared_bytes_per_block = 48 << 10,                    \
    .constant_bytes = 64 << 10, .registers_per_block = 65536,                                      \
    .registers_per_multiprocessor = 65536, .memory_bytes = 8ull << 30

const SimLimits sim_limits[] = {
    {COMMON_LIMITS, .id = "sm80", .name = "cudalab simulator (sm80)", .major = 8, .minor = 0,
     .multiprocessors = 108, .shared_bytes_per_block_opt_in = 163 << 10,
     .reserved_shared_bytes_per_block = 1024, .threads_per_multiprocessor = 2048,
     .blocks_per_multiprocessor = 32, .shared_bytes_per_multiprocessor = 164 << 10},
    {COMMON_LIMITS, .id = "sm75", .name = "cudalab simulator (sm75)", .major = 7, .minor = 5,
     .multiprocessors = 40, .shared_bytes_per_block_opt_in = 64 << 10,
     .reserved_shared_bytes_per_block = 0, .threads_per_multiprocessor = 1024,
     .blocks_per_multiprocessor = 16, .shared_bytes_per_multiprocessor = 64 << 10},
    {COMMON_LIMITS, .id = "sm86", .name = "cudalab simulator (sm86)", .major = 8, .minor = 6,
     .multiprocessors = 82, .shared_bytes_per_block_opt_in = 99 << 10,
     .reserved_shared_bytes_per_block = 1024, .threads_per_multiprocessor = 1536,
     .blocks_per_multiprocessor = 16, .shared_bytes_per_multiprocessor = 100 << 10},
    {COMMON_LIMITS, .id = "sm89", .name = "cudalab simulator (sm89)", .major = 8, .minor = 9,
     .multiprocessors = 128, .shared_bytes_per_block_opt_in = 99 << 10,
     .reserved_shared_bytes_per_block = 1024, .threads_per_multiprocessor = 1536,
     .blocks_per_multiprocessor = 24, .shared_bytes_per_multiprocessor = 100 << 10},
};

const size_t sim_limits_count = COUNT_OF(sim_limits);

const SimLimits *sim_limits_find(const char *id) {
    for (size_t i = 0; i < sim_limits_count; i++)
        if (equal(sim_limits[i].id, id))
            return &sim_limits[i];
    return NULL;
}
