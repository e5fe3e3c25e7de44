// `cudalab run --predict`. Predicted times follow from counts, so they are the same on any machine.
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

#define PROGRAM CUDALAB_SOURCE_DIR "/tests/predict/bounds.cu"
#define STOCK_CARD CUDALAB_SOURCE_DIR "/grader/host/predict/cards/h200.json"

TestSuite(predict, .timeout = 300);

static json_t *predict(const char *card, const char *option) {
    Ran ran = RUN_CUDALAB("run", PROGRAM, "--predict", card, option, "--report", "report.json");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.err, "predicted for the NVIDIA");
    return json_at(parse_json(read_text(scratch_path("report.json"))), "prediction");
}

static json_t *kernel_called(json_t *prediction, const char *name) {
    size_t i;
    json_t *kernel;
    json_array_foreach(json_at(prediction, "kernels"), i, kernel) {
        if (equal(json_text_at(kernel, "name"), name))
            return kernel;
    }
    cr_assert_fail("no prediction for %s", name);
    return NULL;
}

static void expect_near(double value, double expected, double share, const char *what) {
    cr_expect(fabs(value / expected - 1) <= share, "%s: %g, not %g", what, value, expected);
}

static void expect_bounds(json_t *prediction) {
    static const char *const bounds[][2] = {
        {"strided_stores", "l2"},   {"strided_loads", "l1"}, {"conflicts", "shared"},
        {"one_address", "atomics"}, {"doubles", "fp64"},     {"sines", "special"},
        {"alone", "latency"},       {"cold_reads", "dram"},  {"managed_stores", "host_memory"}};
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        json_t *kernel = kernel_called(prediction, bounds[i][0]);
        cr_expect_str_eq(json_text_at(kernel, "bound"), bounds[i][1]);
        cr_expect_eq(json_number_at(kernel, xformat("bounds.%s.line", bounds[i][1])),
                     line_holding(read_text(PROGRAM), xformat("// bound: %s", bounds[i][1])), "%s",
                     bounds[i][0]);
    }
    cr_expect_str_eq(json_text_at(kernel_called(prediction, "tiny"), "bound"), "launch");
    cr_expect_str_eq(json_text_at(kernel_called(prediction, "many_blocks"), "bound"), "dispatch");
}

static double microseconds(const Ran *ran, const char *name) {
    const char *line = strstr(ran->out, xformat("%s ", name));
    cr_assert(line, "no %s in:\n%s%s", name, ran->out, ran->err);
    return strtod(line + strlen(name), NULL);
}

static void names_each_bound_and_its_line(void) {
    json_t *prediction = predict("h200", "--jobs=1");
    expect_bounds(prediction);
    json_t *reads = kernel_called(prediction, "cold_reads"),
           *alone = kernel_called(prediction, "alone");
    expect_near(json_number_at(reads, "bytes.dram"), 16 << 20, 0.05, "bytes from DRAM");
    // Each of a warp's 16 stores reaches L2 as 32 sectors.
    expect_near(json_number_at(kernel_called(prediction, "local_stores"), "bytes.l2"),
                264 * 8 * 16 * 32 * 32, 0.15, "local stores");
    // Each of a warp's 67 calls saves about five registers.
    expect_near(json_number_at(kernel_called(prediction, "recursion"), "bytes.l2"),
                8 * 8 * 67 * 5 * 128, 0.45, "saved registers");
    // The blocks' sums lie in 1,056 bytes, so three queues share the turns of 0.73 ns.
    expect_near(json_number_at(kernel_called(prediction, "block_sums"), "bounds.atomics.seconds"),
                264 * 256 * 0.73e-9 / 3, 0.15, "a sum for each block");
    expect_near(json_number_at(alone, "operations.fp32"), 2 * 32 * 10000, 0.001, "operations");
    // ptxas unrolls the loop further than the PTX, which has 17,500 instructions.
    expect_near(json_number_at(alone, "instructions"), 12000, 0.15, "instructions");
    // Four cycles from one multiply-add to the next, at 1.98 GHz.
    expect_near(json_number_at(alone, "bounds.latency.seconds"), 20.2e-6, 0.2, "a chain");

    cr_expect(json_equal(prediction, predict("h200", "--jobs=3")));
    cr_expect(json_equal(prediction, predict("h200", "--no-check")));
}

static void follows_the_cards_file(void) {
    json_t *file = parse_json(read_text(STOCK_CARD));
    json_object_update(
        file, json_pack("{ss si si si si si si sf}", "name", "NVIDIA T4", "major", 7, "minor", 5,
                        "threads_per_multiprocessor", 1024, "blocks_per_multiprocessor", 16,
                        "shared_bytes_per_multiprocessor", 65536, "reserved_shared_bytes_per_block",
                        0, "fp64_per_cycle", 2.0));
    // As Notepad may save it.
    const char *path = scratch_write("t4.json", xformat("\xef\xbb\xbf%s\r\n", json_dumps(file, 0)));
    json_t *doubles = kernel_called(predict(path, "--jobs=1"), "doubles");
    cr_expect_eq(json_number_at(doubles, "waves"), 2);
    expect_near(json_number_at(doubles, "seconds"), 8.0 * 256 * 256 / 2 / 1.98e9, 0.1,
                "slow doubles");
}

static void events_give_predicted_times(void) {
    Ran ran = RUN_CUDALAB("run", PROGRAM, "--predict", "h200", "--", "events");
    EXPECT_STATUS(ran, 0);
    EXPECT_CONTAINS(ran.err, "not measured");
    EXPECT_LACKS(ran.err, "simulator's own");
    double link = json_number_at(parse_json(read_text(STOCK_CARD)), "upload_gb_per_s") * 1e3;
    expect_near(microseconds(&ran, "copies_in_turn"), (4 << 20) / link, 0.3, "copies");
    expect_near(microseconds(&ran, "copies_together") / microseconds(&ran, "copies_in_turn"), 0.6,
                0.15, "copies");
    double in_turn = microseconds(&ran, "kernels_in_turn");
    expect_near(microseconds(&ran, "kernels_together") / in_turn, 0.55, 0.1, "kernels");
    expect_near(microseconds(&ran, "after_many_alike") / in_turn, 0.5, 0.1, "a longer launch");
    expect_near(microseconds(&ran, "ten_times") / microseconds(&ran, "once"), 7, 0.3, "repeats");
    cr_expect_geq(microseconds(&ran, "host"), 5000);

    Ran every = RUN_CUDALAB("run", PROGRAM, "--predict", "h200", "--every-launch", "--", "events");
    cr_expect_eq(microseconds(&every, "ten_times"), microseconds(&ran, "ten_times"));
}

static void without_a_card_one_note_says_whose_time_it_is(void) {
    static const char note[] = "the simulator's own time";
    Ran timed = RUN_CUDALAB("run", PROGRAM, "--report", "report.json", "--", "events");
    const char *first = strstr(timed.err, note);
    cr_expect(first && !strstr(first + 1, note), "%s", timed.err);
    cr_expect(!json_at(parse_json(read_text(scratch_path("report.json"))), "prediction"));
    EXPECT_LACKS(RUN_CUDALAB("run", PROGRAM).err, note);
}

// One test, so that the program is compiled once.
Test(predict, a_program) {
    names_each_bound_and_its_line();
    follows_the_cards_file();
    events_give_predicted_times();
    without_a_card_one_note_says_whose_time_it_is();
}

Test(predict, wrong_usage_names_the_cause) {
    const struct {
        Ran ran;
        const char *cause;
    } cases[] = {
        {RUN_CUDALAB("run", PROGRAM, "--predict", "t4"), "no card called 't4'"},
        {RUN_CUDALAB("run", PROGRAM, "--predict", "t4.json"), "No such file"},
        {RUN_CUDALAB("run", PROGRAM, "--predict", scratch_write("cut.json", "{\n\"version\"")),
         "line 2"},
        {RUN_CUDALAB("run", PROGRAM, "--predict", "h200", "--device", "gpu"), "Leave one out"},
        {RUN_CUDALAB("grade", "2", "--solutions", "--predict", "h200"), "--predict"},
        {RUN_CUDALAB("calibrate", "--out", "kernel.cu"), "a .json file"},
        {run_program(&(Invocation){.arguments = WORDS(CUDALAB_PROGRAM, "calibrate"),
                                   .environment = WORDS("CUDA_VISIBLE_DEVICES=")}),
         "needs a GPU"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        EXPECT_STATUS(cases[i].ran, 2);
        EXPECT_CONTAINS(cases[i].ran.err, cases[i].cause);
    }
}

Test(predict, the_microbenchmarks_compile) {
    Ran ran = RUN_CUDALAB("nvcc", "-ptx", "-o", "out.ptx",
                          CUDALAB_SOURCE_DIR "/grader/tools/calibrate/microbenchmarks/main.cu");
    EXPECT_STATUS(ran, 0);
}
