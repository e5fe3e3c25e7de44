#include "judge/targets/census.h"

#include <string.h>

enum { WORD = 4 };

bool census_init(Census *census, const Problem *problem) {
    *census = (Census){0};
    for (size_t i = 0; i < CHECK_MAX_TARGETS && problem->call.targets[i].check; i++) {
        const Target *target = &problem->call.targets[i];
        census->counts_blocks |= target->measure == MEASURE_BUSIEST_BLOCK;
        if (target->argument)
            census->argument = call_float_input(&problem->call, target->argument);
    }
    for (size_t i = 0; census->argument && i < argument_elements(census->argument); i++)
        map_slot(&census->values, ((const uint32_t *)census->argument->values)[i]);
    return census->counts_blocks || census->argument;
}

// A warp's lanes read one array, so the first speaks for all.
static bool loads_the_argument(const Census *census, const SimAccess *access) {
    const SimBuffer *buffer = access->buffer;
    uint64_t offset = (uint64_t)access->offsets[__builtin_ctz(access->lanes)];
    if (access->kind != SIM_READ || !buffer->bytes || offset >= buffer->size ||
        buffer->size - offset < WORD)
        return false;
    uint32_t bits;
    memcpy(&bits, buffer->bytes + offset, WORD);
    return map_find(&census->values, bits) != NULL;
}

void census_observe(Census *census, const SimAccess *access) {
    if (!access->buffer || access->buffer->kind == SIM_MEMORY_CONSTANT || !access->lanes)
        return;
    uint64_t bytes = (uint64_t)__builtin_popcount(access->lanes) * access->bytes;
    if (census->argument && loads_the_argument(census, access))
        *map_slot(&census->loads_by_line, (uint64_t)access->place.line) += bytes / WORD;
    if (!census->counts_blocks)
        return;
    uint64_t of_block = *map_slot(&census->bytes_by_block, access->block) += bytes;
    census->bytes += bytes;
    if (of_block > census->busiest_bytes) {
        census->busiest_bytes = of_block;
        census->busiest_block = access->block;
    }
}

uint64_t census_loads_on_line(const Census *census, int line) {
    const uint64_t *loads = map_find(&census->loads_by_line, (uint64_t)line);
    return loads ? *loads : 0;
}

void census_free(Census *census) {
    map_free(&census->values);
    map_free(&census->loads_by_line);
    map_free(&census->bytes_by_block);
}
