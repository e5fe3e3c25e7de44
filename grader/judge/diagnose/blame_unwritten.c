// Elements that no thread wrote.
#include "judge/diagnose/diagnosis.h"
#include "judge/rules.h"

#include <string.h>

static bool is_stored_at(const Diagnosis *diagnosis, const Store *store, size_t index) {
    if (diagnosis_goes_by_value(diagnosis))
        return answer_accepts(diagnosis->answer, index, &store->bits, NULL);
    size_t size = argument_element_bytes(diagnosis->result);
    return store->address == diagnosis->device_address + (index - diagnosis->index) * size;
}

// Positive if stores put the column on x, negative if the row, and 0 if there is no telling.
static int column_axis_votes(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    const Store *stores = diagnosis->attempt->stores.stores.items;
    size_t columns = diagnosis->result->columns, rows = diagnosis->result->rows;
    int votes = 0;
    for (size_t i = launch->first; i < launch->end; i++) {
        Dim3 at = stores_grid_position(launch, stores[i].thread);
        if (at.x < columns && at.y < rows)
            votes += is_stored_at(diagnosis, &stores[i], at.y * columns + at.x);
        if (at.y < columns && at.x < rows)
            votes -= is_stored_at(diagnosis, &stores[i], at.x * columns + at.y);
    }
    return votes;
}

// A flat launch counts if its threads take columns, as the lab asks, so that it lacks only rows.
static bool is_laid_over_matrix(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    const Problem *problem = diagnosis->problem;
    if (!diagnosis->result->is_matrix || launch->block.y > 1 || launch->grid.y > 1)
        return diagnosis->result->is_matrix;
    size_t longest = diagnosis->result->columns > diagnosis->result->rows
                         ? diagnosis->result->columns
                         : diagnosis->result->rows;
    return problem->call.rules.grid == GRID_FITS_MATRIX && launch->end - launch->first <= longest;
}

static bool is_outside_2d_grid(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    size_t columns = diagnosis->result->columns;
    uint64_t row = diagnosis->index / columns, column = diagnosis->index % columns;
    uint64_t width = (uint64_t)launch->grid.x * launch->block.x;
    uint64_t height = (uint64_t)launch->grid.y * launch->block.y;
    // Where threads may take any elements, only a grid that fits neither way round is too small.
    bool has_rule = diagnosis->problem->call.rules.grid == GRID_FITS_MATRIX;
    int votes = has_rule ? column_axis_votes(diagnosis, launch) : 0;
    return (votes < 0 || column >= width || row >= height) &&
           (votes > 0 || row >= width || column >= height);
}

// Even the last thread had work. Whether the grid ran out or a loop did, only a record shows.
static bool is_past_last_thread(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    uint64_t threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
    for (size_t i = launch->first; diagnosis->index >= threads && i < launch->end; i++)
        if (diagnosis->attempt->stores.stores.items[i].thread == threads - 1)
            return true;
    return false;
}

// Every block did as much as blocks did in a call that was right, and that is too little.
static bool has_too_few_blocks(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    const StoreLog *stores = &diagnosis->attempt->stores;
    uint64_t most = 0, blocks = dim3_volume(launch->grid);
    Map by_block = {0};
    for (size_t i = launch->first; i < launch->end; i++) {
        uint64_t own =
            ++*map_slot(&by_block, stores->stores.items[i].thread / dim3_volume(launch->block));
        most = own > most ? own : most;
    }
    bool are_all_busy = by_block.count == blocks;
    map_free(&by_block);
    return are_all_busy && stores->launches.count == 1 && !diagnosis->problem->call.is_summary &&
           blocks * most < argument_elements(diagnosis->result) &&
           2 * most <= diagnosis->attempt->checker->so_far.most_right_elements;
}

// Leaving before a barrier is only advice, until the work of those threads is missed.
bool blame_early_exit(Diagnosis *diagnosis) {
    const Finding *advice =
        findings_find(&diagnosis->attempt->findings, FINDING_BARRIER_DIVERGENCE);
    if (!advice || advice->severity != SEVERITY_ADVICE)
        return false;
    diagnosis->finding.id = FINDING_BARRIER_DIVERGENCE;
    diagnosis->pattern.kind = PATTERN_NONE;
    return diagnosis_conclude(
        diagnosis, advice->place,
        "Threads that have returned do not do their share of the block's loading and "
        "storing. Keep them all, and guard each access instead.",
        "%s", advice->message);
}

// Counters that kernels only add to must be cleared first, those that stay 0 included.
static bool blame_uncleared(Diagnosis *diagnosis, const Store *last) {
    if (!diagnosis->problem->call.is_summary || !last->is_atomic || !diagnosis_is_nan(diagnosis))
        return false;
    SourcePlace place = diagnosis->attempt->stores.places.items[last->place];
    const char *cause = "Nothing cleared it, and the kernel only adds.";
    diagnosis->finding.id = FINDING_UNINITIALIZED_READ;
    diagnosis->pattern.kind = PATTERN_NONE;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies) {
        if (copy->from_argument == attempt_result_argument(diagnosis->attempt)) {
            diagnosis->finding.id = FINDING_WRONG_RESULT;
            place = diagnosis_place(diagnosis, copy->site);
            cause = "This copy starts it from whatever the caller's array held.";
        } else if (copy->direction == COPY_SET && diagnosis->delivery &&
                   copy->to == diagnosis->delivery->from) {
            place = diagnosis_place(diagnosis, copy->site);
            cause = "This clears too few bytes to reach it.";
        }
    }
    return diagnosis_conclude(diagnosis, place,
                              "Set every counter to 0 before the launch. cudaMemset counts bytes.",
                              "%s", cause);
}

bool blame_unwritten(Diagnosis *diagnosis) {
    const StoreLog *stores = &diagnosis->attempt->stores;
    if (!stores->stores.count)
        return false;
    const Store *last = LIST_LAST(&stores->stores);
    if (blame_uncleared(diagnosis, last))
        return true;
    // The log has what an atomic added, not the total, so a missing value proves nothing.
    if (last->is_atomic && diagnosis_goes_by_value(diagnosis))
        return false;
    const LoggedLaunch *launch = stores_launch_of(stores, last);
    bool is_2d = is_laid_over_matrix(diagnosis, launch);
    bool shape_is_given =
        diagnosis->problem->call.rules.blocks > 0 || diagnosis->problem->call.launch.grid[0];
    char *shape = rules_describe_shape(launch->grid, launch->block);
    diagnosis->finding.kernel = launch->kernel.name;
    // Where the order is free, an element is no particular thread's.
    bool is_outside = !diagnosis->result->judge && (is_2d ? is_outside_2d_grid(diagnosis, launch)
                                                          : is_past_last_thread(diagnosis, launch));
    // The host may have converted the value, which then is none that a store left.
    is_outside &= !shape_is_given || diagnosis->delivery || diagnosis_is_untouched(diagnosis);
    if (!is_outside && !shape_is_given && !diagnosis->result->judge &&
        has_too_few_blocks(diagnosis, launch)) {
        diagnosis->finding.id = FINDING_GRID_TOO_SMALL;
        diagnosis_conclude(
            diagnosis, diagnosis_place(diagnosis, launch->site),
            "Either the grid grows with the size, or a block takes on another part once it has "
            "done one.",
            "The launch has %s. Each block writes its share, but that leaves some over.", shape);
    } else if (!is_outside) {
        if (!blame_early_exit(diagnosis))
            diagnosis->is_open =
                diagnosis_conclude(diagnosis, stores->places.items[last->place], NULL, "%s", "");
    } else if (shape_is_given) {
        diagnosis->finding.cause = CAUSE_NOT_STORED;
        diagnosis_conclude(
            diagnosis, stores->places.items[last->place],
            "There are more elements than threads. Once a thread has done one, how does it "
            "find its next?",
            "The launch has %s, and none of them wrote it.", shape);
        diagnosis->pattern.kind = PATTERN_NONE;
    } else {
        diagnosis->finding.id = FINDING_GRID_TOO_SMALL;
        if (diagnosis->pattern.kind == PATTERN_ONLY_FIRST_BLOCK &&
            diagnosis->pattern.wrong < dim3_volume(launch->block))
            strcpy(diagnosis->pattern.observation,
                   "Only the first block is right: the last, partly filled one is missing.");
        diagnosis_conclude(
            diagnosis, diagnosis_place(diagnosis, launch->site),
            is_2d ? "Which axis of the grid does your kernel use for rows, and which for "
                    "columns? Each needs enough blocks for its own dimension, rounded up."
                  : "The grid needs enough blocks for all elements, the last of them perhaps "
                    "partly filled. How many is that here, and how many does your code work out?",
            "The launch of %s ends before it.", shape);
    }
    diagnosis->misses_result = is_outside;
    free(shape);
    return true;
}
