#include "host/predict/load.h"

#include <math.h>

// A block that the simulated device holds may be too large for the card. It then counts as alone.
static Occupancy find_occupancy(const Card *card, const MachineCode *code, const SimLaunch *launch,
                                uint32_t warps) {
    uint32_t static_bytes = sim_kernel_info(launch->kernel)->static_shared_bytes;
    Occupancy occupancy = occupancy_of(
        &card->limits, &(OccupancyQuery){.registers = code->registers,
                                         .threads_per_block = (uint32_t)dim3_volume(launch->block),
                                         .static_shared_bytes = static_bytes,
                                         .dynamic_shared_bytes = launch->dynamic_shared_bytes,
                                         .max_dynamic_shared_bytes = launch->dynamic_shared_bytes});
    if (!occupancy.blocks)
        occupancy =
            (Occupancy){1, (int)warps, occupancy.max_warps, OCCUPANCY_LIMITED_BY_SHARED_MEMORY};
    return occupancy;
}

// Shared memory is carved out of the same store, in steps.
static double find_l1_bytes(const Card *card, const SimLaunch *launch, Occupancy occupancy) {
    enum { SMALLEST_STEP = 8 << 10 };
    double shared = (double)occupancy.blocks *
                    (sim_kernel_info(launch->kernel)->static_shared_bytes +
                     launch->dynamic_shared_bytes + card->limits.reserved_shared_bytes_per_block);
    return fmax(card->l1_bytes - ceil(shared / SMALLEST_STEP) * SMALLEST_STEP, SMALLEST_STEP);
}

static bool has_locals(const MachineCode *code) {
    LIST_FOR_EACH (instruction, &code->instructions)
        if (instruction->sass.unit == UNIT_LOCAL)
            return true;
    return false;
}

// The first wave is dealt out in turn, and each later block goes where least has been done.
static void deal_blocks(LaunchLoad *load, const Card *card, const Sample *sample) {
    size_t multiprocessors = (size_t)card->limits.multiprocessors, target = 0;
    load->busiest_share = ceil(load->blocks / (double)multiprocessors) / load->blocks;
    load->longest_block = 1;
    if (!sample->block_work)
        return;
    double *dealt = xcalloc(multiprocessors, sizeof *dealt), total = 0, longest = 0, most = 0;
    for (size_t rank = 0; rank < sample->grid_blocks; rank++) {
        double work = (double)sample->block_work[rank];
        size_t next = (target + 1) % multiprocessors;
        if (rank < multiprocessors * (size_t)load->occupancy.blocks)
            target = rank % multiprocessors;
        else // looking at them all for each block would take longer than the launch
            for (target = next; dealt[target] > total / (double)multiprocessors + 0.5;)
                target = (target + 1) % multiprocessors;
        most = fmax(most, dealt[target] += work);
        longest = fmax(longest, work);
        total += work;
    }
    if (total > 0) {
        load->busiest_share = most / total;
        load->longest_block = longest * load->blocks / total;
    }
    free(dealt);
}

LaunchLoad load_new(const Card *card, const MachineCode *code, const SimLaunch *launch,
                    Sample *sample) {
    LaunchLoad load = {.code = code,
                       .ops = sample->ops,
                       .scale = sample->scale,
                       .blocks = (double)sample->grid_blocks,
                       .warps_per_block = sample->warps_per_block,
                       .occupancy = find_occupancy(card, code, launch, sample->warps_per_block)};
    load.l1_bytes = find_l1_bytes(card, launch, load.occupancy);
    load.traffic = traffic_of(sample, card, load.occupancy.blocks, load.l1_bytes, has_locals(code));
    deal_blocks(&load, card, sample);

    double *executions = xcalloc(sample->op_count, sizeof *executions);
    for (size_t i = 0; i < sample->op_count; i++)
        executions[i] = (double)sample->ops[i].executions * load.scale;
    load.runs = code_count(code, executions, load.blocks * load.warps_per_block);
    for (size_t i = 0; i < sample->op_count; i++)
        executions[i] = (double)sample->ops[i].path_executions * load.scale / load.blocks;
    load.path_runs = code_count(code, executions, 1);
    free(executions);
    sample->ops = NULL;
    return load;
}

void load_free(LaunchLoad *load) {
    traffic_free(&load->traffic);
    free(load->ops), free(load->runs), free(load->path_runs);
    *load = (LaunchLoad){0};
}
