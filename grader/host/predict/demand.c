#include "host/predict/demand.h"

#include <math.h>
#include <string.h>

enum { TEXELS_PER_CYCLE = 4, DRAM_BURST = 2 * SECTOR };

// ---- Instructions ----

double demand_of_instruction(const Card *card, const SassInstruction *sass, Resource *resource) {
    bool has_slow_fp64 = card->fp64_per_cycle < card->special_per_cycle;
    const struct {
        Resource resource;
        double lanes_per_cycle;
    } units[UNIT_COUNT] = {
        [UNIT_INTEGER] = {RESOURCE_INTEGER, card->integer_per_cycle},
        [UNIT_INTEGER_MULTIPLY] = {RESOURCE_INTEGER_MULTIPLY, card->integer_multiply_per_cycle},
        [UNIT_FP32] = {RESOURCE_FP32, card->fp32_per_cycle},
        [UNIT_FP64] = {RESOURCE_FP64, card->fp64_per_cycle},
        [UNIT_SPECIAL] = {RESOURCE_SPECIAL, card->special_per_cycle},
        [UNIT_WIDE_CONVERSION] = {has_slow_fp64 ? RESOURCE_FP64 : RESOURCE_SPECIAL,
                                  has_slow_fp64 ? card->fp64_per_cycle : card->special_per_cycle},
        [UNIT_SHUFFLE] = {RESOURCE_SHARED, card->shuffle_per_cycle},
        [UNIT_LOCAL] = {RESOURCE_L1, WARP_SIZE / card->shared_pass_cycles},
        [UNIT_TEXTURE] = {RESOURCE_L1, TEXELS_PER_CYCLE},
        [UNIT_BARRIER] = {RESOURCE_BARRIER, WARP_SIZE / card->barrier_warp_cycles},
    };
    *resource = units[sass->unit].resource;
    return ratio(WARP_SIZE * sass->passes, units[sass->unit].lanes_per_cycle);
}

static void price_instructions(const Card *card, const LaunchLoad *load, Demand *demands,
                               Prediction *prediction) {
    const MachineCode *code = load->code;
    for (size_t i = 0; i < code->instructions.count; i++) {
        const CodeInstruction *instruction = &code->instructions.items[i];
        const SassInstruction *sass = &instruction->sass;
        double runs = load->runs[instruction->stretch];
        Demand *demand = &demands[demand_index(code, instruction)];
        Resource resource;
        double cycles = demand_of_instruction(card, sass, &resource);
        demand->cycles[resource] += runs * cycles;
        demand->cycles[RESOURCE_ISSUE] += runs / SCHEDULERS;
        if (sass_is_access(sass)) {
            demand->accesses += runs;
            demand->words += runs * sass->passes;
        }
        demand->products += sass->unit == UNIT_TENSOR ? runs : 0;
        demand->votes |= sass->is_vote;
        demand->counts_lanes |= sass->counts_lanes;
        demand->retries |= sass->flow == FLOW_BRANCH && sass->target < i;
        prediction->instructions += runs;
    }
}

// Halves are the measure; other types go faster or slower by their width.
static double tensor_rate(const Card *card, const char *opcode) {
    if (strstr(opcode, ".f64"))
        return card->fp64_per_cycle;
    return card->tensor_per_cycle * (strstr(opcode, ".tf32")  ? 0.5
                                     : strstr(opcode, ".s32") ? 2
                                                              : 1);
}

// Operations are counted as the source has them: a division is one.
static void count_operations(const SampledOp *op, double scale, double *operations) {
    static const char *const names[] = {"fma.", "mad.", "add.", "sub.",  "mul.",
                                        "div.", "rem.", "rcp.", "sqrt.", "rsqrt.",
                                        "ex2.", "lg2.", "sin.", "cos.",  "tanh."};
    enum { DOUBLE_NAMES = 2 };
    for (size_t i = 0; i < COUNT_OF(names) && op->ptx_line && op->threads; i++) {
        if (op->opcode[0] != names[i][0] || !starts_with(op->opcode, names[i]))
            continue;
        MathKind kind = strstr(op->opcode, ".f64")                              ? MATH_FP64
                        : strstr(op->opcode, ".f") || strstr(op->opcode, ".bf") ? MATH_FP32
                                                                                : MATH_INTEGER;
        operations[kind] += scale * (double)op->threads * (i < DOUBLE_NAMES ? 2 : 1) *
                            (ends_with(op->opcode, "x2") ? 2 : 1);
    }
}

// ---- A multiprocessor's memory ----

// ptxas may have merged a load into a wider one, and has then left no instruction for it. A wide
// access takes at least a pass for each word, or for two if lanes are paired.
static void price_on_chip(const Card *card, const OpTraffic *traffic, const char *opcode,
                          Demand *demand) {
    if (!demand->accesses)
        return;
    double words = demand->words / demand->accesses, *cycles = demand->cycles;
    double passes = fmax(traffic->shared_passes,
                         words * (traffic->shared_requests - traffic->shared_pairs / 2));
    cycles[RESOURCE_CONSTANT] += traffic->constant_cycles;
    if (!traffic->constant_cycles)
        cycles[RESOURCE_L1] =
            fmax(cycles[RESOURCE_L1],
                 fmax(traffic->l1_cycles, words * traffic->requests * card->shared_pass_cycles));
    if (!starts_with(opcode, "atom") && !starts_with(opcode, "red."))
        cycles[RESOURCE_SHARED] += passes * card->shared_pass_cycles;
    else // a retry is a load and a compare-and-swap
        cycles[RESOURCE_SHARED_ATOMICS] +=
            (demand->votes || demand->counts_lanes ? passes : traffic->shared_turns) *
            card->shared_atomic_cycles * (demand->retries ? 3 : 1);
}

// ---- L2 and beyond ----

// A request is for a line, of which `bytes` in all are wanted. The card's file has what a whole
// line costs and what its smallest part does, and other requests lie between.
static double line_cost(double lines, double bytes, double part_bytes, double part_cost,
                        double whole_cost) {
    lines = fmax(lines, bytes / CACHE_LINE);
    double further = fmax(0, bytes - lines * part_bytes) / (CACHE_LINE - part_bytes);
    return lines * part_cost + further * (whole_cost - part_cost);
}

static double l2_ns(const OpTraffic *traffic, SimAccessKind kind, double scattered_gb_per_s,
                    double whole_gb_per_s) {
    return line_cost(traffic->lines[kind], traffic->sectors[kind] * SECTOR, SECTOR,
                     SECTOR / scattered_gb_per_s, CACHE_LINE / whole_gb_per_s);
}

// L2 reads a sector to write part of it, as it does for an atomic.
static double l2_write_ns(const Card *card, const OpTraffic *op) {
    double partial = partial_share(op->bytes, op->sectors[SIM_WRITE] * SECTOR);
    double whole_gb_per_s =
        partial * card->l2_atomic_gb_per_s + (1 - partial) * card->l2_write_gb_per_s;
    return l2_ns(op, SIM_WRITE, card->l2_scattered_write_gb_per_s, whole_gb_per_s) +
           l2_ns(op, SIM_ATOMIC, card->l2_scattered_atomic_gb_per_s, card->l2_atomic_gb_per_s);
}

static double l2_read_ns(const Card *card, const OpTraffic *op) {
    return l2_ns(op, SIM_READ, card->l2_scattered_read_gb_per_s, card->l2_read_gb_per_s);
}

// Reads and writes share L2's slices but not its wires, so the lesser of them counts half.
static void price_l2(const Card *card, const LaunchLoad *load, Demand *demands) {
    const OpTraffic *ops = load->traffic.ops;
    double excess_of_reads = 0;
    for (size_t i = 0; i < load->code->op_count; i++)
        excess_of_reads +=
            ops[i].requests ? l2_read_ns(card, &ops[i]) - l2_write_ns(card, &ops[i]) : 0;
    double reading = excess_of_reads > 0 ? 1 : 0.5, writing = excess_of_reads > 0 ? 0.5 : 1;
    for (size_t i = 0; i < load->code->op_count; i++)
        if (ops[i].requests)
            demands[i].cycles[RESOURCE_L2] =
                card->clock_ghz *
                (reading * l2_read_ns(card, &ops[i]) + writing * l2_write_ns(card, &ops[i]));
}

static void price_ports(const Card *card, const OpTraffic *traffic, Demand *demand) {
    const double *lines = traffic->lines, *sectors = traffic->sectors;
    demand->cycles[RESOURCE_READ_PORT] +=
        line_cost(lines[SIM_READ], sectors[SIM_READ] * SECTOR, SECTOR,
                  card->port_read_sector_cycles, card->port_read_line_cycles);
    demand->cycles[RESOURCE_WRITE_PORT] += line_cost(
        lines[SIM_WRITE] + lines[SIM_ATOMIC], (sectors[SIM_WRITE] + sectors[SIM_ATOMIC]) * SECTOR,
        SECTOR, card->port_write_sector_cycles, card->port_write_line_cycles);
}

// Lines at a regular stride find DRAM's pages open more often than scattered ones do.
static double part_ns(double scattered_share, double scattered_gb_per_s, double strided_gb_per_s) {
    return SECTOR *
           (scattered_share / scattered_gb_per_s + (1 - scattered_share) / strided_gb_per_s);
}

// Reads and writes together are slower than either, because the bus has to turn round.
double demand_on_dram(const Card *card, DramTraffic dram) {
    double read = 1 / card->dram_read_gb_per_s, write = 1 / card->dram_write_gb_per_s;
    double turning = fmax(0, 2 / card->dram_copy_gb_per_s - read - write);
    double part_read =
        part_ns(ratio(dram.scattered_read_lines, dram.read_lines),
                card->dram_scattered_read_gb_per_s, card->dram_strided_read_gb_per_s);
    double part_written =
        part_ns(ratio(dram.scattered_written_lines, dram.written_lines),
                card->dram_scattered_write_gb_per_s, card->dram_strided_write_gb_per_s);
    return card->clock_ghz *
           (line_cost(dram.read_lines, dram.read_bytes, DRAM_BURST, part_read, CACHE_LINE * read) +
            line_cost(dram.written_lines, dram.written_bytes, SECTOR, part_written,
                      CACHE_LINE * write) +
            turning * fmin(dram.read_bytes, dram.written_bytes));
}

static double l2_sectors(const OpTraffic *traffic) {
    return traffic->sectors[SIM_READ] + traffic->sectors[SIM_WRITE] + traffic->sectors[SIM_ATOMIC];
}

// Each operation answers for its share of its buffer's traffic. Returns the bytes at DRAM.
static double price_supplies(const Card *card, const LaunchLoad *load, const BufferSupply *supplies,
                             Demand *demands) {
    const Traffic *traffic = &load->traffic;
    DramTraffic all = {0};
    double *sectors = xcalloc(traffic->buffers.count + 1, sizeof *sectors), apart = 0;
    for (size_t i = 0; i < traffic->buffers.count; i++) {
        dram_traffic_add(&all, &supplies[i].dram);
        apart += demand_on_dram(card, supplies[i].dram);
    }
    double together = ratio(demand_on_dram(card, all), apart);
    for (size_t i = 0; i < load->code->op_count; i++)
        sectors[traffic->ops[i].buffer] += l2_sectors(&traffic->ops[i]);
    for (size_t i = 0; i < load->code->op_count; i++) {
        const OpTraffic *op = &traffic->ops[i];
        double share = ratio(l2_sectors(op), sectors[op->buffer]);
        if (share > 0) {
            demands[i].cycles[RESOURCE_DRAM] =
                share * together * demand_on_dram(card, supplies[op->buffer].dram);
            demands[i].cycles[RESOURCE_HOST] =
                share * supplies[op->buffer].host_seconds * card->clock_ghz * 1e9;
        }
    }
    free(sectors);
    return all.read_bytes + all.written_bytes;
}

// Spilled registers, and those that a call saves, are not in the PTX. Their stores go through to L2
// like any other, and the stacks of the running threads may be too much for either cache.
static void price_spills(const Card *card, const LaunchLoad *load, Demand *demands,
                         Prediction *prediction) {
    const MachineCode *code = load->code;
    double block_bytes = code->frame_bytes * load->warps_per_block * WARP_SIZE;
    double multiprocessors = card->limits.multiprocessors;
    double blocks = fmin(load->blocks, multiprocessors * load->occupancy.blocks);
    double l1_misses =
        1 - load->l1_bytes / fmax(load->l1_bytes, block_bytes * ceil(blocks / multiprocessors));
    double l2_misses = 1 - l2_share_kept(card, block_bytes * blocks);
    LIST_FOR_EACH (instruction, &code->instructions) {
        const SassInstruction *sass = &instruction->sass;
        if (sass->unit != UNIT_LOCAL ||
            (instruction->op != NO_OP && load->traffic.ops[instruction->op].is_local))
            continue;
        SimAccessKind kind = sass->is_local_store ? SIM_WRITE : SIM_READ;
        double lines = load->runs[instruction->stretch] * sass->passes;
        prediction->bytes[LEVEL_L1] += lines * CACHE_LINE;
        lines *= kind == SIM_READ ? l1_misses : 1;
        OpTraffic traffic = {.bytes = lines * CACHE_LINE};
        traffic.lines[kind] = lines, traffic.sectors[kind] = lines * LINE_SECTORS;
        Demand *demand = &demands[demand_index(code, instruction)];
        price_ports(card, &traffic, demand);
        demand->cycles[RESOURCE_L2] +=
            card->clock_ghz * (l2_read_ns(card, &traffic) / 2 + l2_write_ns(card, &traffic));
        demand->cycles[RESOURCE_DRAM] +=
            card->clock_ghz * l2_misses * traffic.bytes / card->dram_copy_gb_per_s;
        prediction->bytes[LEVEL_L2] += traffic.bytes;
        prediction->bytes[LEVEL_DRAM] += l2_misses * traffic.bytes;
    }
}

Demand *demands_of(const Card *card, const LaunchLoad *load, const BufferSupply *supplies,
                   Prediction *prediction) {
    Demand *demands = xcalloc(load->code->op_count + 1, sizeof *demands);
    price_instructions(card, load, demands, prediction);
    for (size_t i = 0; i < load->code->op_count; i++) {
        const SampledOp *op = &load->ops[i];
        const OpTraffic *traffic = &load->traffic.ops[i];
        double multiply_adds = load->scale * (double)op->executions * op->multiply_adds;
        if (multiply_adds > 0)
            demands[op->first_op].cycles[RESOURCE_TENSOR] +=
                multiply_adds / tensor_rate(card, op->opcode);
        prediction->operations[MATH_TENSOR] += 2 * multiply_adds;
        count_operations(op, load->scale, prediction->operations);

        price_on_chip(card, traffic, op->opcode, &demands[i]);
        price_ports(card, traffic, &demands[i]);
        // Where ptxas sees that a warp's lanes have one address, it adds their integers up first.
        demands[i].cycles[RESOURCE_ATOMICS] =
            card->clock_ghz *
            (demands[i].votes ? traffic->atomics.combined_ns : traffic->atomics.ns);
        prediction->bytes[LEVEL_SHARED] += traffic->shared_bytes;
        prediction->bytes[LEVEL_L1] += traffic->bytes;
        prediction->bytes[LEVEL_L2] += l2_sectors(traffic) * SECTOR;
    }
    price_l2(card, load, demands);
    prediction->bytes[LEVEL_DRAM] = price_supplies(card, load, supplies, demands);
    price_spills(card, load, demands, prediction);
    return demands;
}
