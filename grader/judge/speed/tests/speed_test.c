#include "judge/speed/arrays.h"
#include "judge/speed/speed.h"

#include <criterion/criterion.h>
#include <string.h>

Test(timing, counts_busy_time_once_and_leaves_out_the_host) {
    Trace trace = {0};
    cr_expect_eq(timing_busy_seconds(&trace), 0);
    const TraceTime kernels[] = {{20, 24}, {10, 14}, {11, 12}, {13, 16}};
    for (size_t i = 0; i < COUNT_OF(kernels); i++)
        LIST_PUSH(&trace.launches, (TraceLaunch){.time = kernels[i]});
    LIST_PUSH(&trace.copies, (TraceCopy){.direction = COPY_HOST_TO_DEVICE, .time = {0, 8}});
    LIST_PUSH(&trace.copies, (TraceCopy){.direction = COPY_SET, .time = {8, 9}});
    LIST_PUSH(&trace.copies, (TraceCopy){.direction = COPY_DEVICE_TO_DEVICE, .time = {23, 26}});
    LIST_PUSH(&trace.copies, (TraceCopy){.direction = COPY_DEVICE_TO_HOST, .time = {26, 40}});
    cr_expect_eq(timing_busy_seconds(&trace), 1 + 6 + 6);
    cr_expect_eq(timing_copy_seconds(&trace), 3);
    trace_free(&trace);
}

Test(timing, counts_a_transfer_from_its_call_and_overlaps_once) {
    TraceCall calls[] = {{.name = "cudaMalloc", .time = {0, 100}},
                         {.name = "cudaMemcpy", .time = {100, 110}},
                         {.name = "launch", .time = {120, 121}},
                         {.name = "cudaMemcpy", .time = {125, 150}}};
    TraceLaunch launch = {.call = 2, .time = {122, 140}};
    // The upload outlasts its call, and the download's call waits for the kernel.
    TraceCopy copies[] = {{.call = 1, .direction = COPY_HOST_TO_DEVICE, .time = {109, 112}},
                          {.call = 3, .direction = COPY_DEVICE_TO_HOST, .time = {140, 142}}};
    Trace trace = {.calls = {calls, 4, 4}, .launches = {&launch, 1, 1}, .copies = {copies, 2, 2}};
    cr_expect_eq(timing_seconds_with_transfers(&trace), 12 + 28);
}

Test(timing, gives_the_median_and_the_extremes) {
    Timing odd = timing_of((double[]){9, 1, 2}, 3), even = timing_of((double[]){9, 1, 4, 2}, 4);
    cr_expect(odd.median == 2 && odd.least == 1 && odd.most == 9);
    cr_expect_eq(even.median, 3);
}

Test(credit, grows_up_to_the_target) {
    Speed speed = {.target = 0.8, .share = 0.4};
    cr_expect_eq(speed_credit(&speed, 0), 0.5);
    cr_expect_eq(speed_credit(&speed, 0.2), 1);
    speed.status = SPEED_FAILED;
    cr_expect_eq(speed_credit(&speed, 0.2), 0);
}

Test(accepts, wasteful_work_but_not_wrong_work) {
    cr_expect(speed_accepts(&(Verdict){.status = STATUS_FAIL, .only_misses_targets = true}));
    cr_expect_not(speed_accepts(&(Verdict){.status = STATUS_FAIL}));
    cr_expect_not(speed_accepts(&(Verdict){.status = STATUS_TODO}));
}

enum { COUNT = (3 << 20) + 5 }; // several slices, and a short one

static size_t find_changed(const Slice *slice) {
    size_t i = slice->from;
    while (i < slice->to && slice->floats[i] == slice->arguments[0].floats[i])
        i++;
    return i;
}

static Workload in_place(void) {
    return (Workload){
        .function = "f",
        .arguments = {vector("x", ROLE_INPUT_AND_RESULT, COUNT), number("n", TYPE_INT, COUNT)},
        .find_wrong = find_changed,
        .target = 1};
}

Test(arrays, are_fresh_in_every_slice_and_checked_to_the_end) {
    Workload workload = in_place();
    cr_expect_eq(workload_bytes(&workload), 8.0 * COUNT);
    Arrays *arrays = arrays_new(&workload);
    float *actual = arrays->actual;
    size_t wrong;
    arrays_draw_inputs(arrays, 1);
    arrays_reset_result(arrays);
    cr_expect(arrays_check(arrays, 0, &wrong));
    cr_expect(actual[0] != actual[1 << 20] && actual[COUNT - 1] != 0);

    const size_t changes[] = {COUNT - 1, 2 << 20, 7};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        actual[changes[i]] = 0;
        cr_expect(!arrays_check(arrays, 0, &wrong) && wrong == changes[i]);
    }
    arrays_reset_result(arrays);
    arrays_draw_inputs(arrays, 2);
    cr_expect_neq(actual[COUNT - 1], arrays->result->floats[COUNT - 1]);
    arrays_free(arrays);
}

Test(workloads, are_refused_by_cause) {
    Workload workload = in_place();
    cr_expect_null(workload_fault(&workload));
    workload.target = 0;
    cr_expect(strstr(workload_fault(&workload), "target"));
    workload.arguments[0].role = ROLE_INPUT;
    cr_expect(strstr(workload_fault(&workload), "one argument"));
    workload.arguments[0].columns = 0;
    cr_expect(strstr(workload_fault(&workload), "elements"));
}
