// Follows values through each kind of instruction, and across the host's copies.
#include "device/record/record.h"
#include "support/support.h"

enum { COUNT = 256, BYTES = COUNT * sizeof(int) };

static const HostSide somewhere = {.argument = -1};

typedef struct {
    SimDevice *device;
    SimModule *module;
    SimBuffer *in, *out;
    Record *record;
} Bench;

static Bench bench_open(RecordOptions options, SimMemoryKind kind) {
    Bench bench = {.device = sim_device_new(&(SimConfig){0}), .record = record_new(options)};
    const char *ptx = read_text(CUDALAB_BUILD_DIR "/tests/record/kernels.ptx");
    Text error = {0};
    bench.module = sim_module_load(bench.device, ptx, strlen(ptx), &error);
    cr_assert(bench.module, "%s", text_string(&error));
    bench.in = sim_alloc(bench.device, kind, BYTES, xcalloc(BYTES, 1));
    bench.out = sim_alloc(bench.device, kind, BYTES, xcalloc(BYTES, 1));
    for (int i = 0; i < COUNT; i++)
        ((int *)bench.in->bytes)[i] = i + 1;
    if (kind == SIM_MEMORY_DEVICE)
        record_upload(bench.record, bench.in, 0, BYTES, somewhere);
    return bench;
}

static void launch(const Bench *bench, const char *kernel, SimBuffer *in, SimBuffer *out) {
    uint64_t parameters[] = {in->address, out->address, 0};
    SimOutcome outcome;
    sim_launch(bench->device,
               &(SimLaunch){.kernel = sim_module_kernel(bench->module, kernel),
                            .grid = {2, 1, 1},
                            .block = {64, 1, 1},
                            .parameters = parameters,
                            .record = bench->record},
               &outcome);
    cr_assert_eq(outcome.status, SIM_COMPLETED, "%s", kernel);
    sim_outcome_free(&outcome);
}

static void download(const Bench *bench, SimBuffer *from) {
    uint8_t delivered[BYTES];
    memcpy(delivered, from->bytes, BYTES);
    record_download(bench->record, from, 0, BYTES, delivered, somewhere);
}

static const char *marked_elements(const uint8_t *marks) {
    Text list = {0};
    for (size_t i = 0; i < COUNT; i++)
        if (marks[i * sizeof(int)] & MARK_REACHED)
            text_printf(&list, "%s%zu", list.length ? " " : "", i);
    return text_string(&list);
}

// From `count` elements of the last crossing. Returns the marks.
static uint8_t *trace_back(const Bench *bench, size_t element, size_t count, Tracing tracing) {
    const Crossings *crossings = record_crossings(bench->record);
    uint8_t *marks = xcalloc(crossings->bytes.length, 1);
    memset(marks + LIST_LAST(&crossings->list)->position + element * sizeof(int), MARK_REACHED,
           count * sizeof(int));
    record_trace_back(bench->record, marks, tracing);
    return marks;
}

// The elements of the first crossing that went into one of the last.
static const char *sources_of(const Bench *bench, size_t element, Following following) {
    const uint8_t *marks = trace_back(bench, element, 1, (Tracing){.following = following});
    const Crossing *first = record_crossings(bench->record)->list.items;
    return marked_elements(marks + first[first->kind == CROSSING_PARAMETERS].position);
}

static const char *uses_of(const Bench *bench, size_t element) {
    const Crossings *crossings = record_crossings(bench->record);
    uint8_t *marks = xcalloc(crossings->bytes.length, 1);
    memset(marks + element * sizeof(int), MARK_REACHED, sizeof(int));
    record_trace_forward(bench->record, marks, (Tracing){.following = FOLLOW_DATA});
    return marked_elements(marks + LIST_LAST(&crossings->list)->position);
}

static Bench run_one(const char *kernel) {
    Bench bench = bench_open((RecordOptions){.follows_values = true}, SIM_MEMORY_DEVICE);
    launch(&bench, kernel, bench.in, bench.out);
    download(&bench, bench.out);
    return bench;
}

Test(record, traces_back_through_each_kind_of_instruction) {
    static const struct {
        const char *kernel;
        size_t element;
        Following following;
        const char *sources;
    } cases[] = {
        {"adds_two", 70, FOLLOW_DATA, "70 198"},
        {"adds_two", 70, FOLLOW_COPIES, ""},
        {"adds_two", 200, FOLLOW_CONTROL, ""},
        {"overwrites", 5, FOLLOW_COPIES, "6"},
        {"moves_vectors", 4, FOLLOW_DATA, "11"},
        {"moves_vectors", 5, FOLLOW_DATA, "8 9"},
        {"mirrors_a_tile", 3, FOLLOW_COPIES, "60"},
        {"mirrors_a_tile", 64, FOLLOW_COPIES, "127"},
        {"shuffles", 40, FOLLOW_DATA, "40 41 42 43"},
        {"reduces_eight_lanes", 9, FOLLOW_DATA, "8 9 10 11 12 13 14 15"},
        {"counts_at_a_barrier", 100, FOLLOW_CONTROL, "4 5 6 7"},
        {"counts_by_index", 7, FOLLOW_DATA, "6 56 106"},
        {"indexes_a_local_array", 11, FOLLOW_DATA, "41"},
        {"recurses", 2, FOLLOW_DATA, "2 12 22"},
        {"copies_asynchronously", 3, FOLLOW_DATA, "13 142"},
        {"multiplies_by_zero", 1, FOLLOW_CONTROL, "1"},
        {"chooses", 1, FOLLOW_DATA, "1"},
        {"chooses", 1, FOLLOW_CONTROL, "1 129"},
        {"branches", 1, FOLLOW_DATA, "1"},
        {"branches", 1, FOLLOW_CONTROL, "1 129"},
        {"widens", 9, FOLLOW_DATA, "9 10"},
        {"transposes_rows", 9, FOLLOW_COPIES, "17 21"},
        {"multiplies_tiles", 5, FOLLOW_DATA, "4 5 6 7 69 136 137 138 139"},
        {"multiplies_tiles", 5, FOLLOW_COPIES, ""},
        {"multiplies_a_tile_by_zero", 5, FOLLOW_DATA, "69"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bench bench = run_one(cases[i].kernel);
        const char *sources = sources_of(&bench, cases[i].element, cases[i].following);
        cr_expect_str_eq(sources, cases[i].sources, "%s: out[%zu] comes from '%s', not '%s'",
                         cases[i].kernel, cases[i].element, sources, cases[i].sources);
    }
}

Test(record, traces_forward) {
    static const char *const cases[][2] = {{"adds_two", "6"},
                                           {"overwrites", "5"},
                                           {"mirrors_a_tile", "57"},
                                           {"shuffles", "3 4 5 6"},
                                           {"counts_by_index", "7"},
                                           {"reduces_eight_lanes", "0 1 2 3 4 5 6 7"},
                                           {"multiplies_tiles", "4 5 6 7"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Bench bench = run_one(cases[i][0]);
        cr_expect_str_eq(uses_of(&bench, 6), cases[i][1], "%s: %s", cases[i][0],
                         uses_of(&bench, 6));
    }
}

Test(record, follows_launches_copies_and_fills) {
    Bench bench = bench_open((RecordOptions){.follows_values = true}, SIM_MEMORY_DEVICE);
    launch(&bench, "adds_two", bench.in, bench.out);
    record_copy(bench.record, bench.in, 0, bench.out, sizeof(int), 64 * sizeof(int), 0);
    record_fill(bench.record, bench.in, 62 * sizeof(int), sizeof(int), 0);
    launch(&bench, "mirrors_a_tile", bench.in, bench.out);
    download(&bench, bench.out);
    cr_expect_str_eq(sources_of(&bench, 0, FOLLOW_DATA), "64 192");
    cr_expect_str_eq(sources_of(&bench, 1, FOLLOW_DATA), "");
}

Test(record, sees_what_the_host_writes_to_managed_memory) {
    Bench bench = bench_open((RecordOptions){.follows_values = true}, SIM_MEMORY_MANAGED);
    SimBuffer *last = sim_alloc(bench.device, SIM_MEMORY_MANAGED, BYTES, xcalloc(BYTES, 1));
    launch(&bench, "adds_two", bench.in, bench.out);
    ((int *)bench.out->bytes)[62] = -1;
    launch(&bench, "mirrors_a_tile", bench.out, last);
    cr_expect_str_eq(sources_of(&bench, 0, FOLLOW_DATA), "63 191");
    cr_expect_str_eq(sources_of(&bench, 1, FOLLOW_DATA), "");
}

Test(record, disturbs_what_the_host_sees_but_not_what_kernels_do) {
    Bench bench = bench_open((RecordOptions){.disturbance = DISTURB_SCRAMBLE}, SIM_MEMORY_MANAGED);
    const int *out = (const int *)bench.out->bytes;
    ((int *)bench.out->bytes)[200] = 7;
    launch(&bench, "adds_two", bench.in, bench.out);
    cr_expect_neq(out[63], 64 + 192);
    cr_expect_eq(out[200], 7, "no kernel stored it");

    launch(&bench, "mirrors_a_tile", bench.out, bench.in);
    const Crossings *crossings = record_crossings(bench.record);
    int first;
    memcpy(&first, crossings->bytes.data + LIST_LAST(&crossings->list)[-1].position, sizeof first);
    cr_expect_eq(first, 64 + 192);
    cr_expect_neq(out[63], 64 + 192);
}

static void add_loads(void *context, const RecordedStep *step) {
    *(uint64_t *)context += step->counters.global_loads.bytes;
}

static void add_products(void *context, const RecordedStep *step) {
    *(uint64_t *)context += step->counters.tensor_multiply_adds;
}

Test(record, credits_only_products_whose_factors_reach_the_result) {
    static const char *const kernels[] = {"multiplies_a_tile_by_zero", "multiplies_tiles"};
    for (uint64_t is_useful = 0; is_useful < 2; is_useful++) {
        Bench bench = run_one(kernels[is_useful]);
        trace_back(&bench, 0, 1, (Tracing){FOLLOW_DATA, 1});
        uint64_t all = 0, useful = 0;
        record_replay(bench.record, (StepFilter){0}, add_products, &all);
        record_replay(bench.record, (StepFilter){.of_warps = 1, .of_accesses = 1}, add_products,
                      &useful);
        cr_expect_eq(all, 4 * 8 * 8 * 16);
        cr_expect_eq(useful, is_useful * 8 * 8 * 16);
    }
}

Test(record, replays_the_counters_with_the_flags_of_a_trace) {
    Bench bench = run_one("multiplies_by_zero");
    trace_back(&bench, 0, 32, (Tracing){FOLLOW_DATA, 1});
    uint64_t all = 0, of_warps = 0, of_accesses = 0;
    uint64_t instructions = record_replay(bench.record, (StepFilter){0}, add_loads, &all);
    cr_expect_eq(4 * record_replay(bench.record, (StepFilter){.of_warps = 1, .of_accesses = 0},
                                   add_loads, &of_warps),
                 instructions);
    record_replay(bench.record, (StepFilter){.of_warps = 1, .of_accesses = 1}, add_loads,
                  &of_accesses);
    cr_expect_eq(all, 256 * sizeof(int));
    cr_expect_eq(of_warps, 64 * sizeof(int));
    cr_expect_eq(of_accesses, 32 * sizeof(int));
}
