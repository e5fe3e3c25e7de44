#include "host/predict/l2.h"
#include "host/predict/pattern.h"
#include "host/predict/sass.h"
#include "host/predict/timeline.h"

#include <criterion/criterion.h>

// Each `group` of lanes has one address.
static WarpPattern strided(int64_t stride, int group, uint32_t alignment, uint32_t bytes) {
    SampledShape shape = {.lanes = UINT32_MAX};
    for (int lane = 0; lane < WARP_SIZE; lane++)
        shape.offsets[lane] = lane / group * stride;
    WarpPattern pattern;
    warp_pattern_find(&shape, alignment, bytes, &pattern);
    return pattern;
}

// As an H200 takes cycles for them.
Test(pattern, counts_passes_through_the_banks) {
    cr_expect_eq(strided(4, 1, 0, 4).passes, 1);
    cr_expect_eq(strided(128, 1, 0, 4).passes, 32);
    cr_expect_eq(strided(132, 1, 0, 4).passes, 1);
    cr_expect_eq(strided(16, 1, 0, 16).passes, 4);
    cr_expect_eq(strided(16, 4, 0, 16).passes, 2);
    cr_expect_eq(strided(0, 1, 0, 4).passes, 1);
    cr_expect_eq(strided(0, 1, 0, 4).turns, 32);
}

Test(pattern, finds_lines_and_sectors_in_either_direction) {
    WarpPattern shifted = strided(4, 1, 4, 4), backwards = strided(-4, 1, 0, 4);
    cr_expect(shifted.line_count == 2 && shifted.lines[0].sectors == 15 &&
              shifted.lines[1].sectors == 1);
    cr_expect(backwards.line_count == 2 && backwards.lines[0].line == -1 &&
              backwards.lines[1].sectors == 1);
    cr_expect_arr_eq(strided(4, 1, 0, 4).lines[0].rivals, ((uint8_t[]){1, 1, 1, 1}), LINE_SECTORS);
    cr_expect_arr_eq(strided(4, 4, 0, 4).lines[0].rivals, ((uint8_t[]){4, 0, 0, 0}), LINE_SECTORS);
}

static const Card card = {
    .l2_keeps_all_bytes = 40e6, .l2_keeps_none_bytes = 60e6, .l2_keeps_scattered_bytes = 30e6};

static double bytes_fetched(L2 *l2, uint64_t address, uint64_t bytes) {
    BufferTraffic buffer = l2_stream(address, bytes, false);
    DramTraffic dram;
    l2_pass(l2, &card, &buffer, 1, &dram);
    return dram.read_bytes;
}

Test(l2, keeps_what_fits_until_other_data_pushes_it_out) {
    L2 l2 = {0};
    cr_expect_eq(bytes_fetched(&l2, 0, 10000000), 10e6);
    cr_expect_eq(bytes_fetched(&l2, 0, 10000000), 0);
    cr_expect_eq(bytes_fetched(&l2, 0, 20000000), 10e6);
    cr_expect_eq(bytes_fetched(&l2, 1ull << 32, 100000000), 100e6);
    cr_expect_eq(bytes_fetched(&l2, 1ull << 32, 100000000), 100e6);
    cr_expect_eq(bytes_fetched(&l2, 0, 10000000), 10e6);
    l2_forget(&l2, 0, 5000000);
    cr_expect_eq(bytes_fetched(&l2, 0, 10000000), 5e6);
}

Test(timeline, work_shares_an_engine_as_far_as_it_leaves_room) {
    Timeline timeline = {0};
    cr_expect_eq(timeline_book(&timeline, ENGINE_COMPUTE, 0, 8, 0.25).end, 8);
    cr_expect_eq(timeline_book(&timeline, ENGINE_COMPUTE, 0, 8, 0.25).end, 8);
    cr_expect_eq(timeline_book(&timeline, ENGINE_COMPUTE, 0, 8, 1).end, 12);
    cr_expect_eq(timeline_book(&timeline, ENGINE_UPLOAD, 0, 8, 1).end, 8);
    cr_expect_eq(timeline_book(&timeline, ENGINE_UPLOAD, 20, 8, 1).end, 28);
    TimeSpan in_gap = timeline_book(&timeline, ENGINE_UPLOAD, 0, 8, 1);
    cr_expect(in_gap.start == 8 && in_gap.end == 16);
    cr_expect_eq(timeline_book(&timeline, ENGINE_UPLOAD, 0, 8, 1).end, 32);
}

Test(timeline, a_clock_waits_for_the_ticks_that_it_has_seen) {
    Timeline timeline = {0};
    timeline_note_end(&timeline, 0, 2, 5);
    timeline_note_end(&timeline, 0, 6, 9);
    timeline_note_end(&timeline, 1, 1, 7);
    cr_expect_eq(timeline_ready(&timeline, (uint64_t[]){1, 0}, 2), 0);
    cr_expect_eq(timeline_ready(&timeline, (uint64_t[]){5, 0}, 2), 5);
    cr_expect_eq(timeline_ready(&timeline, (uint64_t[]){5, 1}, 2), 7);
}

static SassInstruction decoded(int architecture, uint64_t low, uint64_t high) {
    RawInstruction raw = {low, high, 0};
    return sass_decode(&(CubinKernel){.architecture = architecture, .instructions = {&raw, 1, 1}},
                       0);
}

Test(sass, reads_branches_of_both_encodings) {
    SassInstruction old = decoded(75, 0x000001d000000947, 0x000fea0003800000);
    cr_expect(old.flow == FLOW_BRANCH && old.is_guarded && old.target == 30);
    cr_expect_eq(decoded(90, 0x0000000800c88947, 0x000fea0003800000).target, 179);
    cr_expect_eq((int32_t)decoded(90, 0xfffffffc007c8947, 0x002fea000383ffff).target, -32);
}

Test(sass, reads_units_widths_and_waits) {
    SassInstruction load = decoded(90, 0x0000000003107984, 0x000e220000000c00); // LDS.128
    cr_expect(load.unit == UNIT_MEMORY && load.passes == 4 && load.result_scoreboard == 0);
    SassInstruction sum = decoded(90, 0x0000000f0e1c7223, 0x004fe4000000001d); // FFMA
    cr_expect(sum.unit == UNIT_FP32 && sum.stall == 2 && sum.awaited == 1 << 2);
    cr_expect_eq(sum.result_scoreboard, NO_SCOREBOARD);
}
