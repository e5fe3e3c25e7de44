#include "device/limits.h"

#include "base/text.h"

#define LIMITS(name_, major_, minor_, threads)                                                     \
    .id = (name_), .name = "cudalab simulator (" name_ ")", .major = (major_), .minor = (minor_),  \
    .max_threads_per_block = (threads), .max_block = {(threads), (threads), 64},                   \
    .max_grid = {2147483647, 65535, 65535}, .shared_bytes_per_block = 48 << 10,                    \
    .constant_bytes = 64 << 10, .registers_per_block = 65536,                                      \
    .registers_per_multiprocessor = 65536, .memory_bytes = 8ull << 30

#define SHARED_KIB(opt_in, reserved, per_multiprocessor)                                           \
    .shared_bytes_per_block_opt_in = (opt_in) << 10,                                               \
    .reserved_shared_bytes_per_block = (reserved) << 10,                                           \
    .shared_bytes_per_multiprocessor = (per_multiprocessor) << 10

#define MULTIPROCESSORS(count, threads, blocks)                                                    \
    .multiprocessors = (count), .threads_per_multiprocessor = (threads),                           \
    .blocks_per_multiprocessor = (blocks)

const SimLimits sim_limits[] = {
    {LIMITS("sm80", 8, 0, 1024), MULTIPROCESSORS(108, 2048, 32), SHARED_KIB(163, 1, 164)},
    {LIMITS("sm75", 7, 5, 1024), MULTIPROCESSORS(40, 1024, 16), SHARED_KIB(64, 0, 64)},
    {LIMITS("sm86", 8, 6, 1024), MULTIPROCESSORS(82, 1536, 16), SHARED_KIB(99, 1, 100)},
    {LIMITS("sm89", 8, 9, 1024), MULTIPROCESSORS(128, 1536, 24), SHARED_KIB(99, 1, 100)},
    // Invented, so that no one block size suits every device.
    {LIMITS("narrow", 8, 0, 128), MULTIPROCESSORS(16, 1024, 16), SHARED_KIB(163, 1, 164)},
    {LIMITS("wide", 8, 0, 1024), MULTIPROCESSORS(16, 1536, 4), SHARED_KIB(163, 1, 164)},
};

const size_t sim_limits_count = COUNT_OF(sim_limits);

const SimLimits *sim_limits_find(const char *id) {
    for (size_t i = 0; i < sim_limits_count; i++)
        if (equal(sim_limits[i].id, id))
            return &sim_limits[i];
    return NULL;
}
