// The budget is a count of warp instructions, so it depends neither on the machine nor on the
// number of host threads. Other work counts as so many instructions:
//
// - a launch: 1 for each buffer that it uses, and for each KiB of one block's registers and frames
// - starting a block: 1 for each KiB of shared memory, and for each 128 registers of its warps
// - opening a frame: 1 for each 32 KiB; a recursive call, 1 more for each register that a warp
//   saves
// - a product on the tensor cores: 1 for each 32 multiply-adds
// - a wait for cp.async: 1 for each 4 copies in flight
// - printf and malloc in a kernel: for each thread 16 and 8, and more for long texts and large
//   sizes
// - a copy or a fill: 1 for each KiB and each row; 4 for each run of unset bytes that is downloaded
// - an allocation: 2 for each KiB, or 8 if it is managed or pinned
// - work that may race with another stream's: 1 for each KiB of the range that they share
// - a node of a graph: 200 to launch, and 4 to make or copy
#include "host/runtime/spending.h"

#include "host/runtime/endings.h"
#include "host/runtime/state.h"

#include <sys/stat.h>

#define LOOK_EVERY_SECONDS 0.1

// Where the machine decides, there is no verdict. These only see to it that grading ends.
#define MOST_HELD_SECONDS 600.0
#define MOST_SERVING_SECONDS(instructions) (60 + 5e-6 * (double)(instructions))

// ---- Work ----

void spending_add(Session *session, WorkKind kind, uint64_t work) {
    session->spending.work[kind] += work;
}

// One launch may use the whole budget, so that its own finding names the loop that does not end.
void spending_check_work(const Request *request) {
    const Session *session = request->session;
    const uint64_t *spent = session->spending.work;
    uint64_t total = 0, budget = session->config.limits.instructions;
    WorkKind most = WORK_LAUNCHING;
    for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++) {
        total += spent[kind];
        most = spent[kind] > spent[most] ? kind : most;
    }
    if (budget && total > 2 * budget && !session->is_over)
        end_for_too_much_work(request, most);
}

// ---- Time ----

void spending_start(Session *session) {
    const SessionConfig *config = &session->config;
    Process *process = session->link.process;
    double cpu = process && config->limits.cpu_seconds ? process_usage(process).cpu_seconds : 0;
    double seen = session->spending.cpu_at_start + session->spending.cpu_seconds;
    session->spending = (Spending){.next_look = clock_seconds() + LOOK_EVERY_SECONDS,
                                   .cpu_at_start = cpu,
                                   .cpu_unseen = cpu > seen ? cpu - seen : 0,
                                   .waiting = stopwatch_start(0),
                                   .held = stopwatch_start(0),
                                   .serving = stopwatch_start(clock_thread_cpu_seconds())};
    if (config->hooks.stopwatch)
        *config->hooks.stopwatch = stopwatch_start(clock_thread_cpu_seconds());
}

double session_host_seconds(const Session *session) {
    const Spending *spending = &session->spending;
    return spending->cpu_unseen + spending->cpu_seconds + spending->waiting.seconds;
}

static void ask_hook(Session *session, bool is_waiting, const char *kernel, uint64_t blocks_done,
                     uint64_t blocks) {
    const SessionHooks *hooks = &session->config.hooks;
    if (hooks->stopwatch)
        stopwatch_look(hooks->stopwatch, is_waiting,
                       clock_thread_cpu_seconds() + session->spending.cpu_seconds);
    if (hooks->keep_going && !hooks->keep_going(hooks->context, kernel, blocks_done, blocks))
        session_end(session, SESSION_CANCELLED);
}

static void check_serving(Session *session) {
    uint64_t budget = session->config.limits.instructions;
    double seconds = stopwatch_look(&session->spending.serving, false, clock_thread_cpu_seconds());
    if (budget && seconds > MOST_SERVING_SECONDS(budget) && !session->is_over)
        end_as_broken(session, say(session,
                                   "the simulator was still working on one call after %.0f "
                                   "seconds of CPU time",
                                   seconds));
}

void spending_look_in_kernel(Session *session, uint64_t blocks_done, uint64_t blocks) {
    ask_hook(session, false, session->running_kernel, blocks_done, blocks);
    check_serving(session);
}

static bool has_filled_memory_file(const Session *session) {
    struct stat status;
    uint64_t limit = session->config.limits.host_memory_bytes;
    return limit && fstat(session->link.memory, &status) == 0 &&
           (uint64_t)status.st_blocks * 512 > session->link.shared_bytes + limit;
}

static void check_program(Session *session) {
    const SessionLimits *limits = &session->config.limits;
    const Spending *spending = &session->spending;
    // The program's own timer comes first and knows the line. This is for one that has stopped it.
    if (limits->cpu_seconds && spending->cpu_seconds > limits->cpu_seconds + 1)
        end_for_cpu_time(session, 0);
    else if (limits->wall_seconds && spending->waiting.seconds > limits->wall_seconds)
        end_for_wall_time(session);
    else if (limits->wall_seconds && spending->held.seconds > MOST_HELD_SECONDS)
        end_as_broken(session, "the program has been stopped, or kept waiting by a disk or a "
                               "driver, for ten minutes");
    else if (has_filled_memory_file(session))
        end_for_host_memory(session, 0);
}

void spending_look(Session *session) {
    Spending *spending = &session->spending;
    if (session->is_over || clock_seconds() < spending->next_look)
        return;
    spending->next_look = clock_seconds() + LOOK_EVERY_SECONDS;
    ProcessUsage usage = process_usage(session->link.process);
    // Asked second: a program that was found waiting for our answer has sent its question by now.
    bool is_waiting = usage.activity == PROCESS_WAITING && !link_has_message(session);
    spending->cpu_seconds = usage.cpu_seconds - spending->cpu_at_start;
    stopwatch_look(&spending->waiting, is_waiting, 0);
    stopwatch_look(&spending->held,
                   usage.activity == PROCESS_STOPPED || usage.activity == PROCESS_IN_DRIVER, 0);
    ask_hook(session, is_waiting, NULL, 0, 0);
    check_serving(session);
    if (!session->is_over && !session->link.waiting_depth) {
        waiters_look(session);
        session->link.is_unresponsive |= session->is_over;
    }
    if (!session->is_over)
        check_program(session);
}
