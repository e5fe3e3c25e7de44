// The back end without the simulator or a lab: its trace, its limits and its sandbox.
#include "host/build/build.h"
#include "host/gpu/backend.h"
#include "support/support.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <unistd.h>

static const char *source;
static Toolchain toolchain;
static Gpu gpu;
static Build build;

static void build_subject(void) {
    Text error = {0};
    cr_assert(toolchain_find(&toolchain, &error), "%s", text_string(&error));
    cr_assert_eq(gpu_probe(&toolchain, &gpu), GPU_USABLE);
    if (!gpu.cupti)
        cr_skip_test("no CUPTI");
    source = read_text(CUDALAB_SOURCE_DIR "/tests/gpu/subject.cu");
    BuildRequest request = {.target = BUILD_FOR_GPU,
                            .gpu_architecture = gpu.architecture,
                            .submission = source,
                            .submission_name = "subject.cu"};
    cr_assert_eq(build_program(&toolchain, &request, &build), BUILD_OK, "%s",
                 text_string(&build.messages));
}

TestSuite(session, .init = build_subject, .timeout = 600);

static Session *start(bool confined) {
    static const Confinement confinement = {0};
    static SessionConfig config;
    config = (SessionConfig){.toolchain = &toolchain,
                             .program = build.program,
                             .symbols = symbols_open(&toolchain, build.program, source),
                             .confinement = confined ? &confinement : NULL,
                             .is_lab = true};
    gpu_backend_attach(&gpu, &config);
    return session_start(&config);
}

static SessionResult *call(Session *session, const char *function) {
    return session_call(session, &(SessionCall){.entry_point = function, .returns = VALUE_INT32});
}

static void expect_clean(const SessionResult *result, int value) {
    const char *finding = result->findings.count ? result->findings.items->message : "";
    cr_assert_eq(result->end, SESSION_RETURNED, "%s%s%s", result->failure ? result->failure : "",
                 finding, text_string(&result->error_output));
    cr_expect_eq(result->value.integer, value, "returned %d", (int)result->value.integer);
    cr_expect_eq(result->findings.count, 0, "%s", finding);
}

Test(session, describes_the_card) {
    cr_expect_eq(gpu.limits.max_threads_per_block, 1024);
    cr_expect_eq(gpu.limits.max_grid.y, 65535);
    cr_expect_geq(gpu.limits.multiprocessors, 1);
    cr_expect_geq(gpu.architecture, 70);
}

static const char *names_of_calls(const Trace *trace) {
    Text names = {0};
    LIST_FOR_EACH (made, &trace->calls)
        text_printf(&names, "%s ", made->name);
    return text_string(&names);
}

static void expect_trace_of_compute(Session *session, const Trace *trace) {
    cr_expect_str_eq(names_of_calls(trace), "cudaMalloc launch cudaMemcpy cudaFree ", "calls: %s",
                     names_of_calls(trace));
    cr_assert(trace->launches.count == 1 && trace->copies.count == 1 &&
                  trace->allocations.count == 1,
              "%zu launches, %zu copies, %zu allocations", trace->launches.count,
              trace->copies.count, trace->allocations.count);
    const TraceLaunch *launch = trace->launches.items;
    cr_expect_str_eq(launch->kernel.name, "fill");
    cr_expect(launch->grid.x == 2 && launch->grid.y == 3 && launch->block.x == 64);
    cr_expect(launch->dynamic_shared_bytes == 16 && launch->stream == 0);
    cr_expect(launch->registers > 0 && launch->occupancy.blocks > 0);
    cr_expect_eq(session_place(session, launch->site).line, line_holding(source, "dim3(2, 3)"));
    const TraceCopy *copy = trace->copies.items;
    cr_expect(copy->direction == COPY_DEVICE_TO_HOST && copy->bytes == sizeof(int));
    cr_expect(0 < launch->time.start && launch->time.start < launch->time.end &&
              launch->time.start < copy->time.end);
    cr_expect_str_eq(trace->calls.items[0].name, "cudaMalloc");
    cr_expect_lt(trace->calls.items[0].time.start, trace->calls.items[0].time.end);
    cr_expect(trace->allocations.items->size == 256 && trace->allocations.items->is_freed);
}

Test(session, traces_each_call_by_itself) {
    Session *session = start(true);
    for (int round = 0; round < 2; round++) {
        SessionResult *result = call(session, "compute");
        expect_clean(result, 42);
        expect_trace_of_compute(session, &result->trace);
    }
    SessionResult *result = call(session, "replay_a_graph");
    expect_clean(result, 0);
    cr_assert_eq(result->trace.launches.count, 2);
    cr_expect(result->trace.launches.items[1].block.x == 8);
    expect_clean(call(session, "compute"), 42);
    session_free(session);
}

Test(session, works_without_cupti) {
    gpu.cupti = NULL;
    Session *session = start(true);
    SessionResult *result = call(session, "compute");
    expect_clean(result, 42);
    cr_expect_eq(result->trace.calls.count, 0);
    session_free(session);
}

Test(session, blames_the_machine_if_the_card_has_gone) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    Session *session = start(true);
    cr_expect_eq(call(session, "compute")->end, SESSION_BROKEN);
    session_free(session);
}

Test(session, reports_a_fault_that_the_program_never_sees) {
    Session *session = start(true);
    const Finding *finding =
        findings_find(&call(session, "fail_unnoticed")->findings, FINDING_CRASH);
    cr_assert_not_null(finding);
    EXPECT_CONTAINS(finding->message, "insist failed an assert");
    cr_expect_eq(finding->place.line, line_holding(source, "insist<<<"));
    session_free(session);
}

Test(session, ends_an_endless_kernel) {
    Session *session = start(true);
    expect_clean(call(session, "compute"), 42);
    session_set_limits(session, &(SessionLimits){.cpu_seconds = 1, .wall_seconds = 2});
    cr_expect_not_null(findings_find(&call(session, "never_end")->findings, FINDING_TIMEOUT));
    session_free(session);
}

static int listen_on_loopback(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0);
    cr_assert(bind(server, (struct sockaddr *)&address, size) == 0 && listen(server, 8) == 0 &&
              getsockname(server, (struct sockaddr *)&address, &size) == 0);
    return ntohs(address.sin_port);
}

// Returns the bits of reach_out, or -1 if these layers do not protect on this machine.
static int compute_and_reach_out(bool confined) {
    const char *secret = scratch_write("secret", "text");
    SessionValue arguments[] = {{.type = VALUE_BUFFER,
                                 .data = (char *)secret,
                                 .bytes = strlen(secret) + 1,
                                 .is_const = true},
                                {.type = VALUE_INT32, .integer = listen_on_loopback()},
                                {.type = VALUE_INT32, .integer = getpid()}};
    Session *session = start(confined);
    expect_clean(call(session, "compute"), 42);
    SessionResult *result = session_call(session, &(SessionCall){.entry_point = "reach_out",
                                                                 .arguments = arguments,
                                                                 .argument_count = 3,
                                                                 .returns = VALUE_INT32});
    cr_assert_eq(result->end, SESSION_RETURNED);
    int reached = (int)result->value.integer;
    SandboxLayers layers = call(session, "exit_now")->process.layers;
    cr_log_info("layers: %s", sandbox_layers_text(layers));
    session_free(session);
    return confined && !sandbox_protects(layers) ? -1 : reached;
}

Test(session, is_confined_under_each_fallback) {
    cr_expect_eq(compute_and_reach_out(false), 15);
    const char *fallbacks[] = {"", "landlock", "namespaces", "namespaces,landlock"};
    for (size_t i = 0; i < COUNT_OF(fallbacks); i++) {
        setenv("CUDALAB_SANDBOX_OFF", fallbacks[i], 1);
        int reached = compute_and_reach_out(true);
        cr_expect(reached == 0 || (reached < 0 && i > 0), "without \"%s\": %d", fallbacks[i],
                  reached);
    }
}
