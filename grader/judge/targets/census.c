#include "judge/targets/census.h"

enum { MOST_THREADS_IN_A_BLOCK = 1024 };

void census_add(Census *census, CensusEntry entry) {
    while (census->launches.count <= entry.launch) {
        LIST_PUSH(&census->launches, (LaunchCensus){0});
        map_free(&census->bytes_by_block);
        map_free(&census->lanes_by_warp);
    }
    LaunchCensus *launch = LIST_LAST(&census->launches);
    uint64_t of_block = *map_slot(&census->bytes_by_block, entry.block) += entry.global_bytes;
    launch->blocks = census->bytes_by_block.count;
    launch->bytes += entry.global_bytes;
    if (of_block > launch->busiest_bytes) {
        launch->busiest_bytes = of_block;
        launch->busiest_block = entry.block;
    }
    if (!census->counts_threads)
        return;
    uint64_t *lanes = map_slot(&census->lanes_by_warp,
                               entry.block * MOST_THREADS_IN_A_BLOCK + entry.first_thread);
    launch->threads += (uint64_t)__builtin_popcountll(entry.lanes & ~*lanes);
    *lanes |= entry.lanes;
}

void census_observe(Census *census, size_t launch, const SimAccess *access) {
    if (access->buffer && access->buffer->kind != SIM_MEMORY_CONSTANT)
        census_add(census,
                   (CensusEntry){launch, access->block, access->first_thread, access->lanes,
                                 (uint64_t)__builtin_popcount(access->lanes) * access->bytes});
}

LaunchCensus census_of(const Census *census, size_t launch) {
    return launch < census->launches.count ? census->launches.items[launch] : (LaunchCensus){0};
}

void census_free(Census *census) {
    LIST_FREE(&census->launches);
    map_free(&census->bytes_by_block);
    map_free(&census->lanes_by_warp);
}
