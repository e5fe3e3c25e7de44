#include "judge/rules.h"

#include <inttypes.h>

// A launch that breaks a rule still runs, for its result, unless it has this many idle threads.
#define MOST_IDLE_THREADS (UINT64_C(1) << 23)

static uint64_t divide_up(uint64_t count, uint64_t by) {
    return by ? (count + by - 1) / by : 0;
}

static uint64_t allowed_blocks(uint64_t elements, uint64_t block_size) {
    return 2 * divide_up(elements, block_size) + 1;
}

static void append_extent(Text *text, Dim3 extent, const char *unit) {
    text_printf(text, "%u", extent.x);
    if (extent.y > 1 || extent.z > 1)
        text_printf(text, " x %u", extent.y);
    if (extent.z > 1)
        text_printf(text, " x %u", extent.z);
    text_printf(text, " %s%s", unit, dim3_volume(extent) == 1 ? "" : "s");
}

char *rules_describe_shape(Dim3 grid, Dim3 block) {
    Text text = {0};
    append_extent(&text, grid, "block");
    text_append(&text, " of ");
    append_extent(&text, block, "thread");
    return text_take(&text);
}

// Blames the launch, in a message that goes on from "The launch has 4 blocks of 256 threads".
static void blame_launch(Attempt *attempt, LaunchShape shape, Finding finding, char *rest) {
    char *described = rules_describe_shape(shape.grid, shape.block);
    finding.place = attempt_place(attempt, shape.site);
    findings_add_owned(&attempt->findings, finding,
                       xformat("The launch has %s%s", described, rest));
    attempt->checker->so_far.is_wasteful |= finding.severity == SEVERITY_ERROR;
    free(described);
    free(rest);
}

// ---- By the shape alone ----

static bool is_line_of(Dim3 extent, int length) {
    return extent.x == (uint32_t)length && extent.y == 1 && extent.z == 1;
}

static bool check_exact_shape(Attempt *attempt, LaunchShape shape) {
    const LaunchRules *rules = &attempt->problem->call.rules;
    if (!rules->blocks || (is_line_of(shape.grid, rules->blocks) &&
                           is_line_of(shape.block, rules->threads_per_block)))
        return true;
    bool is_swapped =
        is_line_of(shape.block, rules->blocks) && is_line_of(shape.grid, rules->threads_per_block);
    char *wanted =
        rules_describe_shape((Dim3){rules->blocks, 1, 1}, (Dim3){rules->threads_per_block, 1, 1});
    const char *help = is_swapped ? "The two numbers look swapped. Between <<< and >>>, the number "
                                    "of blocks comes first."
                                  : "Launch the shape that the caller passes in.";
    blame_launch(attempt, shape, (Finding){.id = FINDING_LAUNCH_SHAPE, .help = help},
                 xformat(", but the caller asked for %s.", wanted));
    free(wanted);
    return false;
}

static bool check_vector_grid(Attempt *attempt, LaunchShape shape) {
    const LaunchRules *rules = &attempt->problem->call.rules;
    uint64_t elements = attempt->problem->elements, blocks = dim3_volume(shape.grid);
    uint64_t block_size = dim3_volume(shape.block);
    if (rules->grid != GRID_FITS_VECTOR || blocks <= allowed_blocks(elements, block_size))
        return true;
    bool is_tolerated = blocks <= (uint64_t)rules->spare_blocks_per_multiprocessor *
                                      (uint64_t)attempt->checker->multiprocessors;
    Finding finding = {
        .id = FINDING_GRID_TOO_LARGE,
        .severity = is_tolerated ? SEVERITY_ADVICE : SEVERITY_ERROR,
        .help = "Blocks with nothing to do still take their turn on the GPU. Work out how many "
                "blocks you need from the number of elements and the size of a block."};
    if (blocks == elements)
        finding.help = "The first number between <<< and >>> counts blocks, not threads or "
                       "elements. How many blocks of this size do the elements fill?";
    uint64_t needed = divide_up(elements, block_size);
    blame_launch(attempt, shape, finding,
                 xformat(", but %" PRIu64 " block%s enough for %" PRIu64 " element%s.", needed,
                         needed == 1 ? " is" : "s are", elements, elements == 1 ? "" : "s"));
    return is_tolerated;
}

static void blame_matrix_grid(Attempt *attempt, LaunchShape shape) {
    const Argument *result = attempt->problem->result;
    Finding finding = {.id = FINDING_GRID_TOO_LARGE,
                       .help = "Size each axis of the grid by itself: the rows or columns that it "
                               "covers, over the block's size on that axis, rounded up."};
    blame_launch(attempt, shape, finding,
                 xformat(". Along one axis, that is more than twice the blocks, plus one, that the "
                         "%zu x %zu matrix %s needs.",
                         result->rows, result->columns, result->name));
}

bool rules_check_launch(Attempt *attempt, LaunchShape shape) {
    const LaunchRules *rules = &attempt->problem->call.rules;
    double threads = (double)dim3_volume(shape.grid) * (double)dim3_volume(shape.block);
    bool is_huge = threads > (double)(MOST_IDLE_THREADS + 64 * attempt->problem->steps);
    if (rules->one_launch && shape.index > 0) {
        findings_add(&attempt->findings,
                     &(Finding){.id = FINDING_LAUNCH_SHAPE,
                                .place = attempt_place(attempt, shape.site),
                                .message = "This is a second launch, but the lab asks for one.",
                                .help = "Let the kernel itself go over all the elements."});
        attempt->checker->so_far.is_wasteful = true;
        return !is_huge;
    }
    if (rules->grid == GRID_FITS_MATRIX && is_huge) {
        blame_matrix_grid(attempt, shape);
        return false;
    }
    bool is_lawful = (!(rules->one_launch || is_huge) || check_exact_shape(attempt, shape)) &&
                     check_vector_grid(attempt, shape);
    return is_lawful || !is_huge;
}

void rules_check_printing_launch(Attempt *attempt, LaunchShape shape) {
    if (!attempt->problem->call.rules.one_launch)
        check_exact_shape(attempt, shape);
}

// ---- By who writes what ----

static LaunchShape shape_of(const LoggedLaunch *launch) {
    return (LaunchShape){.grid = launch->grid, .block = launch->block, .site = launch->site};
}

static uint64_t threads_of(Dim3 grid, Dim3 block) {
    return dim3_volume(grid) * dim3_volume(block);
}

// Blames the store, in a message that goes on from "Thread 3 of block 1".
static void blame_store(Attempt *attempt, const Store *store, Finding finding, char *rest) {
    char *thread = stores_describe_thread(&attempt->stores, store);
    stores_blame(&attempt->stores, store, &finding);
    finding.buffer = attempt->problem->result->name;
    finding.has_index = true;
    finding.index = store->element;
    findings_add_owned(&attempt->findings, finding, xformat("T%s%s", thread + 1, rest));
    attempt->checker->so_far.is_wasteful = true;
    free(thread);
    free(rest);
}

static int axes_of(Dim3 extent) {
    return (extent.x > 1) + (extent.y > 1) + (extent.z > 1);
}

static bool fits_axes(const LoggedLaunch *launch, size_t along_x, size_t along_y) {
    return launch->grid.x <= allowed_blocks(along_x, launch->block.x) &&
           launch->grid.y <= allowed_blocks(along_y, launch->block.y) &&
           launch->grid.z <= allowed_blocks(1, 1);
}

// A program may shrink its blocks to fit a thin matrix, and a grid is flat wherever one block spans
// what its launch computes. So flatness is only held against a launch with room in both directions.
static bool check_matrix_shape(Attempt *attempt, const LoggedLaunch *launch) {
    const Argument *result = attempt->problem->result;
    Dim3 block = launch->block;
    size_t side = block.x > block.y ? block.x : block.y;
    bool has_room = result->rows > 16 && result->columns > 16;
    bool spans_blocks = launch->last_row - launch->first_row >= side &&
                        launch->last_column - launch->first_column >= side;
    if ((has_room && axes_of(block) != 2) ||
        (has_room && spans_blocks && axes_of(launch->grid) < 2)) {
        Finding finding = {.id = FINDING_LAUNCH_SHAPE,
                           .help = "A dim3 gives a block or a grid a size along x and y. Let one "
                                   "axis choose the row, and the other the column."};
        blame_launch(attempt, shape_of(launch), finding,
                     xstrdup(", but the lab asks for 2D blocks in a 2D grid."));
        return false;
    }
    // A flat launch will get the finding above, which says more, at a larger size.
    if (axes_of(block) < 2 && !has_room)
        return true;
    if (fits_axes(launch, result->columns, result->rows) ||
        fits_axes(launch, result->rows, result->columns))
        return true;
    blame_matrix_grid(attempt, shape_of(launch));
    return false;
}

static void blame_too_few_threads(Attempt *attempt, LaunchShape shape) {
    int most = attempt->problem->call.rules.most_elements_per_thread;
    Finding finding = {.id = FINDING_LAUNCH_SHAPE,
                       .help = "A GPU is fast only with many threads. Let the grid grow with the "
                               "number of elements."};
    blame_launch(attempt, shape, finding,
                 xformat(" for %zu elements, but no thread may write more than %d.",
                         attempt->problem->elements, most));
}

static void blame_busy_thread(Attempt *attempt, const LoggedLaunch *launch, const Store *store) {
    uint64_t most = (uint64_t)attempt->problem->call.rules.most_elements_per_thread;
    if (most > 1 && threads_of(launch->grid, launch->block) * most < launch->finished) {
        blame_too_few_threads(attempt, shape_of(launch));
        return;
    }
    Finding finding = {.id = FINDING_LAUNCH_SHAPE,
                       .help = "Share the elements out among all threads of the grid: a thread's "
                               "index depends on its block as well as on its place in it."};
    blame_store(attempt, store, finding,
                xformat(" writes more than %" PRIu64
                        " element%s of %s, the most that the lab allows.",
                        most, most == 1 ? "" : "s", attempt->problem->result->name));
}

static void blame_second_writer(Attempt *attempt, const Store *earlier, const Store *store) {
    char *other = stores_describe_thread(&attempt->stores, earlier);
    char *element = argument_describe_element(attempt->problem->result, store->element);
    Finding finding = {.id = store->is_atomic ? FINDING_LAUNCH_SHAPE : FINDING_RACE,
                       .help = "Give each element to one thread. A thread that has none of its "
                               "own should write nothing."};
    blame_store(attempt, store, finding,
                xformat(" writes %s, and so does %s. The lab asks for one thread for each element.",
                        element, other));
    free(element);
    free(other);
}

static void blame_stride(Attempt *attempt, const Store *store, uint64_t threads) {
    char *element = argument_describe_element(attempt->problem->result, store->element);
    uint64_t rank = store->thread;
    Finding finding = {.id = FINDING_LAUNCH_SHAPE,
                       .help = "Start each thread at its own index in the grid, and step by the "
                               "size of the grid. Neighbouring threads then touch neighbouring "
                               "elements, which a GPU fetches together."};
    blame_store(attempt, store, finding,
                xformat(" writes %s. It is thread %" PRIu64 " of %" PRIu64 " in the grid, so its "
                        "elements are %" PRIu64 ", %" PRIu64 ", %" PRIu64 " and so on.",
                        element, rank, threads, rank, rank + threads, rank + 2 * threads));
    free(element);
}

// `writers` holds the latest store to each element, in this launch or an earlier one.
static bool check_writers(Attempt *attempt, const LoggedLaunch *launch, const Store **writers) {
    const LaunchRules *rules = &attempt->problem->call.rules;
    const Store *first = attempt->stores.stores.items + launch->first;
    const Store *end = attempt->stores.stores.items + launch->end;
    uint64_t threads = threads_of(launch->grid, launch->block);
    bool is_asked_shape = threads == (uint64_t)rules->blocks * (uint64_t)rules->threads_per_block;
    Map written = {0}; // by thread, how many elements
    const Store *store = first;
    for (; store < end; store++) {
        if (store->element == NO_ELEMENT)
            continue;
        const Store *earlier = writers[store->element] >= first ? writers[store->element] : NULL;
        writers[store->element] = store;
        if (earlier && earlier->thread == store->thread)
            continue;
        if (rules->strides_by_grid && is_asked_shape && store->element % threads != store->thread)
            blame_stride(attempt, store, threads);
        else if (rules->one_thread_per_element && earlier && earlier->place == store->place)
            blame_second_writer(attempt, earlier, store);
        else if (rules->most_elements_per_thread &&
                 ++*map_slot(&written, store->thread) > (uint64_t)rules->most_elements_per_thread)
            blame_busy_thread(attempt, launch, store);
        else
            continue;
        break;
    }
    map_free(&written);
    return store == end;
}

// Without a log of stores, the count of threads can still be too small for any division of work.
static void check_thread_count(Attempt *attempt) {
    uint64_t most = (uint64_t)attempt->problem->call.rules.most_elements_per_thread, threads = 0;
    const TraceLaunch *last = attempt_last_launch(attempt);
    LIST_FOR_EACH (launch, &attempt->result->trace.launches)
        threads += threads_of(launch->grid, launch->block);
    if (last && most && !attempt->result->trace.is_truncated &&
        threads * most < attempt->problem->elements)
        blame_too_few_threads(attempt, (LaunchShape){last->grid, last->block, last->site, 0});
}

void rules_check_elements(Attempt *attempt) {
    if (!attempt->is_traced) {
        check_thread_count(attempt);
        return;
    }
    const LaunchRules *rules = &attempt->problem->call.rules;
    const Store **writers = xcalloc(attempt->problem->elements, sizeof *writers);
    LIST_FOR_EACH (launch, &attempt->stores.launches) {
        // A launch that only moves finished elements (unpadding, transposing) may have any shape.
        bool is_exempt = rules->grid == GRID_FITS_MATRIX && !launch->finished;
        if (launch->end == launch->first || is_exempt)
            continue;
        if ((rules->grid == GRID_FITS_MATRIX && !check_matrix_shape(attempt, launch)) ||
            !check_writers(attempt, launch, writers))
            break;
    }
    free((void *)writers);
}
