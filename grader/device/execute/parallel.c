// Blocks spread over host threads. A kernel without findings gives the same result in any order of
// blocks; at the first sign of one, memory is put back and the launch runs on one thread, so that
// findings never depend on the number of threads.
#include "device/checks/race.h"
#include "device/execute/crew.h"
#include "device/execute/deferred.h"
#include "device/memory/footprint.h"
#include "device/memory/pages.h"
#include "device/memory/undo.h"

#include <sched.h>

enum {
    MIN_INSTRUCTIONS = 100000, // below this, waking threads takes longer than they save
    ASSUMED_LOOP_ROUNDS = 16,
    CHUNKS_PER_SHARE = 128,
    SLICE_BYTES = 1 << 20,
    MIN_SLICES = 16,
};

typedef struct Stripe {
    _Alignas(64) bool is_locked;
    bool is_contended;
} Stripe;

// A worker starts on a share of the blocks that is its own, so that no two touch the same fresh
// page.
typedef struct {
    _Alignas(128) uint64_t next_chunk;
    uint64_t end_chunk;
} Share;

typedef struct {
    Launch *launch;
    Worker *first, *helpers; // by seat; one that stayed empty has no launch
    Share *shares;
    size_t share_count;
    uint64_t chunk_blocks;
} Team;

bool parallel_forbids(Warp *warp) {
    if (warp->launch->is_parallel)
        launch_stop(warp, SIM_STOPPED);
    return warp->launch->is_parallel;
}

void parallel_release(Worker *worker) {
    if (worker->stripe)
        __atomic_store_n(&worker->stripe->is_locked, false, __ATOMIC_RELEASE);
    worker->stripe = NULL;
}

void parallel_lock(Worker *worker, uint64_t key) {
    Stripe *stripe = &worker->launch->stripes[(key * 0x9e3779b97f4a7c15 >> 32) % LOCK_STRIPES];
    if (worker->stripe == stripe)
        return;
    parallel_release(worker);
    for (unsigned tries = 1; __atomic_exchange_n(&stripe->is_locked, true, __ATOMIC_ACQUIRE);
         tries++) {
        __atomic_store_n(&stripe->is_contended, true, __ATOMIC_RELAXED);
        if (tries % 256 == 0)
            sched_yield();
    }
    worker->stripe = stripe;
}

void parallel_unlock(Worker *worker) {
    if (worker->stripe && __atomic_load_n(&worker->stripe->is_contended, __ATOMIC_RELAXED))
        parallel_release(worker);
}

// ---- Trying and taking back ----

static bool is_worthwhile(const Launch *launch) {
    const SimLaunch *request = launch->request;
    const Program *program = launch->program;
    bool can_defer = program->can_defer_atomics && !request->is_out_of_order;
    if (launch->device->config.threads < 2 || launch->blocks < 2 ||
        (program->needs_order && !can_defer) || request->observe || request->record ||
        request->follower || request->is_cooperative || request->kernel->resists_threads)
        return false;
    uint64_t per_warp = request->kernel->instructions_per_warp;
    if (!per_warp)
        per_warp = program->ops.count * (program->has_loop ? ASSUMED_LOOP_ROUNDS : 1);
    return (double)per_warp * (double)launch->blocks * launch->warps_per_block >= MIN_INSTRUCTIONS;
}

static void rewind_launch(Launch *launch, Worker *first) {
    LIST_FOR_EACH (buffer, &launch->device->active) {
        if ((*buffer)->region.has_footprint) {
            footprint_finish(*buffer, launch->program, NULL);
            footprint_start(*buffer, launch->program);
        }
    }
    log_forget(&launch->device->log);
    launch->has_stopped = false;
    launch->instructions = launch->stamps = 0;
    launch->outcome->status = SIM_COMPLETED;
    worker_free(first);
    worker_init(first, launch, 0);
}

// ---- Workers ----

static void run_share(const Team *team, Worker *worker, Share *share) {
    Launch *launch = worker->launch;
    while (!launch_has_stopped(launch) &&
           __atomic_load_n(&share->next_chunk, __ATOMIC_RELAXED) < share->end_chunk) {
        uint64_t chunk = __atomic_fetch_add(&share->next_chunk, 1, __ATOMIC_RELAXED);
        if (chunk >= share->end_chunk)
            return;
        uint64_t first = chunk * team->chunk_blocks, left = launch->blocks - first;
        uint64_t count = team->chunk_blocks < left ? team->chunk_blocks : left;
        if (launch->deferred)
            deferred_begin_chunk(worker, chunk);
        grid_run(worker, first, first + count);
        parallel_release(worker);
        if (launch->deferred)
            deferred_end_chunk(worker);
        __atomic_add_fetch(&launch->blocks_done, count, __ATOMIC_RELAXED);
    }
}

// Several shares of a fresh buffer have their bits in one page. Each of their workers would clear
// it, so one does that ahead of them.
static void prepare_set_bits(const Launch *launch, size_t seat) {
    LIST_FOR_EACH (buffer, &launch->device->active) {
        const Region *region = &(*buffer)->region;
        if (region->is_writable && !region->all_set)
            pages_touch(region->set_bits, bits_plane_bytes(region->size), seat);
    }
}

// Its own share, and then what is left of the others'.
static void work(void *context, size_t seat) {
    Team *team = context;
    Worker *worker = seat ? &team->helpers[seat] : team->first;
    if (seat)
        worker_init(worker, team->launch, seat);
    prepare_set_bits(team->launch, seat);
    for (size_t i = 0; i < team->share_count; i++)
        run_share(team, worker, &team->shares[(seat + i) % team->share_count]);
    if (team->launch->deferred)
        deferred_end_work(worker);
}

static void pass_time(void *context) {
    grid_report_progress(((Team *)context)->launch);
}

static void run_workers(Launch *launch, Worker *first, size_t count) {
    SimDevice *device = launch->device;
    bool is_in_turn = launch->deferred && !launch->program->atomics_commute;
    Team team = {.launch = launch,
                 .first = first,
                 .helpers = pages_alloc_lines(count * sizeof(Worker)),
                 .shares = pages_alloc_lines(count * sizeof(Share)),
                 .share_count = is_in_turn ? 1 : count,
                 .chunk_blocks = 1 + (launch->blocks - 1) / count / CHUNKS_PER_SHARE};
    uint64_t chunks = 1 + (launch->blocks - 1) / team.chunk_blocks;
    for (size_t i = 0; i < team.share_count; i++)
        team.shares[i] =
            (Share){chunks * i / team.share_count, chunks * (i + 1) / team.share_count};
    if (!device->crew)
        device->crew = crew_new();
    crew_run(device->crew, &(CrewJob){count, work, pass_time, &team});
    for (Worker *helper = team.helpers; helper < team.helpers + count; helper++) {
        if (!helper->launch)
            continue;
        counters_add_worker(first, helper);
        first->new_stamps += helper->new_stamps;
        worker_free(helper);
    }
    free(team.helpers);
    free(team.shares);
}

// ---- Afterwards ----

typedef struct {
    const Region *region;
    uint64_t next, first_unset;
} UnsetSearch;

static void search_slices(void *context, size_t seat) {
    (void)seat;
    UnsetSearch *search = context;
    for (;;) {
        uint64_t start = __atomic_fetch_add(&search->next, SLICE_BYTES, __ATOMIC_RELAXED);
        uint64_t first = __atomic_load_n(&search->first_unset, __ATOMIC_RELAXED);
        if (start >= first)
            return;
        uint64_t end = first - start < SLICE_BYTES ? first : start + SLICE_BYTES;
        uint64_t found = bits_find(search->region->set_bits, start, end, false);
        while (found < end && found < first &&
               !__atomic_compare_exchange_n(&search->first_unset, &first, found, true,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
    }
}

// Leaves region_refresh little to do. On one core that would take a tenth of a simple launch.
static void find_set_bytes(Launch *launch, Region *region, size_t workers) {
    if (!region->is_writable || region->all_set ||
        region->size - region->set_before < (uint64_t)MIN_SLICES * SLICE_BYTES)
        return;
    UnsetSearch search = {region, region->set_before, region->size};
    crew_run(launch->device->crew, &(CrewJob){workers, search_slices, NULL, &search});
    region->set_before = search.first_unset;
}

bool parallel_run(Launch *launch, Worker *first) {
    if (!is_worthwhile(launch))
        return false;
    uint64_t threads = launch->device->config.threads;
    size_t workers = threads < launch->blocks ? threads : launch->blocks;
    Stripe stripes[LOCK_STRIPES] = {0};
    if (launch->program->can_defer_atomics)
        deferred_start_launch(launch, workers);
    LIST_FOR_EACH (buffer, &launch->device->active)
        undo_start(launch, *buffer);
    if (launch->checks)
        log_reserve(&launch->device->log);
    launch->stripes = stripes;
    launch->is_parallel = true;
    run_workers(launch, first, workers);
    launch->is_parallel = false;
    launch->stripes = NULL;
    if (launch->deferred)
        deferred_end_launch(launch);

    uint64_t budget = launch->request->instruction_budget;
    bool is_done = launch->outcome->status == SIM_CANCELLED ||
                   (!launch->has_stopped && race_count_stamps(first) &&
                    (!budget || first->instructions + first->overhead <= budget));
    launch->request->kernel->resists_threads = !is_done;
    LIST_FOR_EACH (buffer, &launch->device->active) {
        undo_finish(*buffer, !is_done);
        find_set_bytes(launch, &(*buffer)->region, workers);
    }
    if (!is_done)
        rewind_launch(launch, first);
    return is_done;
}
