#include "grade/diagnose.h"

#include "grade/patterns.h"
#include "grade/rules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WORD = 4 };

typedef struct {
    Attempt *attempt;
    const Problem *problem;
    const Trace *trace;
    const TraceLaunch *launch; // the last, or NULL
    Pattern pattern;
    size_t index;  // the first wrong element
    uint32_t bits; // its value

    const TraceCopy *last_download; // the last copy into the result array
    const TraceCopy *delivery;      // the last that covers the element
    uint64_t device_address;        // where that took it from

    Finding finding;
    Text cause; // sentences
} Diagnosis;

// Returns true, for the caller to pass on.
PRINTF_LIKE(4)
static bool conclude(Diagnosis *diagnosis, SourcePlace place, const char *help, const char *format,
                     ...) {
    va_list arguments;
    va_start(arguments, format);
    char *cause = xvformat(format, arguments);
    va_end(arguments);
    text_append(&diagnosis->cause, cause);
    free(cause);
    diagnosis->finding.place = place;
    diagnosis->finding.help = help;
    return true;
}

static SourcePlace place_of(const Diagnosis *diagnosis, CallSite site) {
    return attempt_place(diagnosis->attempt, site);
}

static bool is_nan(const Diagnosis *diagnosis) {
    return isnan(problem_value_of(diagnosis->problem, diagnosis->bits)) ||
           diagnosis->bits == SESSION_UNSET_PATTERN || diagnosis->bits == UNTOUCHED_BITS;
}

static bool is_untouched(const Diagnosis *diagnosis) {
    return diagnosis->bits ==
           ((const uint32_t *)diagnosis->problem->result->values)[diagnosis->index];
}

static void find_delivery(Diagnosis *diagnosis) {
    int argument = attempt_result_argument(diagnosis->attempt);
    uint64_t start = UINT64_MAX;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies)
        if (copy->to_argument == argument && copy->to < start)
            start = copy->to;
    uint64_t address = start + diagnosis->index * WORD;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies) {
        if (copy->to_argument != argument)
            continue;
        diagnosis->last_download = copy;
        if (copy->to <= address && address + WORD <= copy->to + copy->bytes) {
            diagnosis->delivery = copy;
            diagnosis->device_address = copy->from + (address - copy->to);
        }
    }
}

// ---- The host's part ----

static bool blame_cpu(Diagnosis *diagnosis) {
    return diagnosis->problem->call.is_for_cpu &&
           conclude(diagnosis, attempt_first_use_of_result(diagnosis->attempt),
                    is_untouched(diagnosis) ? "Does the loop reach every element?" : NULL, "%s",
                    "");
}

static bool blame_missing_launch(Diagnosis *diagnosis) {
    if (diagnosis->launch || !diagnosis->attempt->checker->sees_launches)
        return false;
    diagnosis->attempt->checker->earns_nothing = true;
    return conclude(diagnosis, diagnosis->attempt->entry_place,
                    "A kernel runs only when it is launched, with its grid and block between <<< "
                    "and >>>.",
                    "No kernel was launched.");
}

static const char bytes_help[] = "cudaMemcpy counts bytes, not elements. How many elements does "
                                 "this array have, and how large is one?";

static bool blame_short_upload(Diagnosis *diagnosis) {
    for (size_t i = 0; i < diagnosis->problem->argument_count; i++) {
        const Argument *input = &diagnosis->problem->call.arguments[i];
        const TraceCopy *last = NULL;
        uint64_t bytes = 0;
        LIST_FOR_EACH (copy, &diagnosis->trace->copies) {
            last = copy->from_argument == (int)i ? copy : last;
            bytes += copy->from_argument == (int)i ? copy->bytes : 0;
        }
        if (!last || !argument_is_input(input) || bytes >= argument_bytes(input))
            continue;
        if (is_nan(diagnosis) && diagnosis->attempt->result->unset_causes.count)
            diagnosis->finding.id = FINDING_UNINITIALIZED_READ;
        return conclude(diagnosis, place_of(diagnosis, last->site), bytes_help,
                        "Only %" PRIu64 " of the %zu bytes of %s were copied to the GPU.", bytes,
                        argument_bytes(input), input->name);
    }
    return false;
}

static bool is_uploaded(const Diagnosis *diagnosis, size_t argument) {
    LIST_FOR_EACH (copy, &diagnosis->trace->copies)
        if (copy->from_argument == (int)argument)
            return true;
    return false;
}

// A copied line with one name left unchanged: two inputs into one buffer, or one input twice.
static bool blame_repeated_upload(Diagnosis *diagnosis) {
    const TraceCopy *earlier = NULL;
    LIST_FOR_EACH (copy, &diagnosis->trace->copies) {
        if (copy->from_argument < 0 || (diagnosis->launch && copy->call > diagnosis->launch->call))
            continue;
        const char *name = diagnosis->problem->call.arguments[copy->from_argument].name;
        bool is_next = earlier && earlier->call + 1 == copy->call;
        if (is_next && earlier->to == copy->to && earlier->from_argument != copy->from_argument) {
            if (is_nan(diagnosis))
                diagnosis->finding.id = FINDING_UNINITIALIZED_READ;
            return conclude(diagnosis, place_of(diagnosis, copy->site),
                            "Each input needs a buffer of its own on the GPU.",
                            "This copy of %s overwrites the copy of %s.", name,
                            diagnosis->problem->call.arguments[earlier->from_argument].name);
        }
        for (size_t i = 0; is_next && i < diagnosis->problem->argument_count; i++) {
            const Argument *input = &diagnosis->problem->call.arguments[i];
            if (earlier->from == copy->from && argument_is_input(input) &&
                !is_uploaded(diagnosis, i))
                return conclude(diagnosis, place_of(diagnosis, copy->site),
                                "Check the source of each copy.",
                                "%s is copied to the GPU twice, and %s never.", name, input->name);
        }
        earlier = copy;
    }
    return false;
}

static bool blame_short_download(Diagnosis *diagnosis) {
    const TraceCopy *copy = diagnosis->last_download;
    return copy && !diagnosis->delivery &&
           conclude(diagnosis, place_of(diagnosis, copy->site), bytes_help,
                    "This copy brings back %" PRIu64 " of the %zu bytes of %s.", copy->bytes,
                    argument_bytes(diagnosis->problem->result), diagnosis->problem->result->name);
}

static bool blame_early_download(Diagnosis *diagnosis) {
    const TraceCopy *copy = diagnosis->delivery;
    return copy && diagnosis->launch && copy->call < diagnosis->trace->launches.items[0].call &&
           conclude(diagnosis, place_of(diagnosis, copy->site),
                    "Copy the result back after the launch.",
                    "It is copied back before the kernel has run.");
}

// ---- The kernel's part ----

static const Store *find_store(const Diagnosis *diagnosis) {
    const Store *by_value = NULL, *by_address = NULL;
    LIST_FOR_EACH (store, &diagnosis->attempt->stores.stores) {
        if (store->bits == diagnosis->bits ||
            (store->narrowed && store->narrowed == diagnosis->bits))
            by_value = store;
        if (diagnosis->delivery && store->address == diagnosis->device_address)
            by_address = store;
    }
    if (by_address && (is_nan(diagnosis) || by_address->bits == diagnosis->bits))
        return by_address;
    return diagnosis->delivery && (!diagnosis->bits || is_nan(diagnosis)) ? NULL : by_value;
}

// The store is only the end of a calculation whose mistake is most often in its loop.
static const SimLineCounters *find_loop(const Diagnosis *diagnosis, const Store *store) {
    const LoggedLaunch *logged = stores_launch_of(&diagnosis->attempt->stores, store);
    const SimLineCounters *busiest = NULL;
    uint64_t most = 2 * (logged->end - logged->first);
    LIST_FOR_EACH (launch, &diagnosis->trace->launches) {
        LIST_FOR_EACH (line, &launch->lines) {
            uint64_t loads = line->global_loads.accesses + line->shared_loads.accesses;
            if (launch->site == logged->site && loads > most && line->place.line) {
                busiest = line;
                most = loads;
            }
        }
    }
    return busiest;
}

static bool has_allocation(const Diagnosis *diagnosis, SimMemoryKind kind) {
    LIST_FOR_EACH (allocation, &diagnosis->trace->allocations)
        if (allocation->kind == kind)
            return true;
    return false;
}

static size_t count_atomics_at(const StoreLog *stores, uint64_t address) {
    size_t count = 0;
    LIST_FOR_EACH (store, &stores->stores)
        count += store->is_atomic && store->address == address;
    return count;
}

static bool blame_store(Diagnosis *diagnosis, const Store *store) {
    const StoreLog *stores = &diagnosis->attempt->stores;
    Finding *finding = &diagnosis->finding;
    stores_blame(stores, store, finding);
    SourcePlace place = finding->place;
    const SimLineCounters *loop =
        diagnosis->problem->call.is_summary ? NULL : find_loop(diagnosis, store);
    if (diagnosis->pattern.kind == PATTERN_LAST_BLOCK_MISSING) // it is there, but wrong
        diagnosis->pattern.kind = PATTERN_NONE;
    if (loop && loop->place.line != place.line &&
        !pattern_is_about_position(diagnosis->pattern.kind)) {
        finding->other_place = place;
        finding->other_label = "stored here";
        place = loop->place;
    }
    char *thread = stores_describe_thread(stores, store);
    size_t adders = count_atomics_at(stores, store->address);
    if (store->is_atomic && adders > 1)
        conclude(diagnosis, place, NULL, "It was put together by %zu atomics, the last from %s.",
                 adders, thread);
    else
        conclude(diagnosis, place, NULL, "It was computed by %s.", thread);
    free(thread);
    if (is_nan(diagnosis) && !is_uploaded(diagnosis, attempt_result_argument(diagnosis->attempt)) &&
        (has_allocation(diagnosis, SIM_MEMORY_MANAGED) ||
         has_allocation(diagnosis, SIM_MEMORY_PINNED))) {
        finding->id = FINDING_UNINITIALIZED_READ;
        finding->help = "New memory holds arbitrary values, though on a GPU it often happens to be "
                        "zero. Set it before a kernel reads it.";
        text_append(&diagnosis->cause, " The kernel seems to read memory that nothing has set.");
    }
    return true;
}

static bool blame_lost_answer(Diagnosis *diagnosis) {
    bool was_computed = false;
    LIST_FOR_EACH (store, &diagnosis->attempt->stores.stores)
        was_computed |= problem_accepts(diagnosis->problem, diagnosis->index, store->bits);
    bool is_all_wrong = diagnosis->pattern.wrong == diagnosis->problem->expected.count;
    if (!was_computed || !is_all_wrong)
        return false;
    if (diagnosis->delivery)
        return conclude(diagnosis, place_of(diagnosis, diagnosis->delivery->site),
                        "Copy back from the buffer that the kernel writes, after it has run.",
                        "The kernel computed the right value, but this copy does not fetch it.");
    return conclude(diagnosis, place_of(diagnosis, diagnosis->launch->site),
                    "The GPU has memory of its own. What a kernel stores there stays there until "
                    "you copy it into the caller's array.",
                    "The kernel computed the right value, but it was never copied back to %s.",
                    diagnosis->problem->result->name);
}

static bool blame_idle_kernel(Diagnosis *diagnosis) {
    if (attempt_has_stores(diagnosis->attempt))
        return false;
    const SimKernelInfo *kernel = &diagnosis->launch->kernel;
    SourcePlace guard = {0};
    LIST_FOR_EACH (line, &diagnosis->launch->lines)
        guard = line->branches && line->place.line ? line->place : guard;
    diagnosis->finding.kernel = kernel->name;
    if (guard.line)
        return conclude(diagnosis, guard,
                        "Work out the first thread's index by hand, and follow it through this "
                        "condition.",
                        "No thread of %s got as far as storing anything.", kernel->name);
    diagnosis->attempt->checker->earns_nothing = true;
    return conclude(diagnosis,
                    kernel->place.line ? kernel->place
                                       : place_of(diagnosis, diagnosis->launch->site),
                    "A kernel returns nothing: it gives its result by writing to an array in the "
                    "GPU's memory.",
                    "The kernel %s stores nothing.", kernel->name);
}

// Positive if stores put the column on x, negative if the row, and 0 if there is no telling.
static int column_axis_votes(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    const Store *stores = diagnosis->attempt->stores.stores.items;
    size_t columns = diagnosis->problem->result->columns, rows = diagnosis->problem->result->rows;
    int votes = 0;
    for (size_t i = launch->first; i < launch->end; i++) {
        Dim3 at = stores_grid_position(launch, stores[i].thread);
        if (at.x < columns && at.y < rows)
            votes += problem_accepts(diagnosis->problem, at.y * columns + at.x, stores[i].bits);
        if (at.y < columns && at.x < rows)
            votes -= problem_accepts(diagnosis->problem, at.x * columns + at.y, stores[i].bits);
    }
    return votes;
}

static bool is_outside_2d_grid(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    size_t columns = diagnosis->problem->result->columns;
    uint64_t row = diagnosis->index / columns, column = diagnosis->index % columns;
    uint64_t width = (uint64_t)launch->grid.x * launch->block.x;
    uint64_t height = (uint64_t)launch->grid.y * launch->block.y;
    // Where threads may take any elements, only a grid that fits neither way round is too small.
    bool has_rule = diagnosis->problem->call.rules.grid == GRID_FITS_MATRIX;
    int votes = has_rule ? column_axis_votes(diagnosis, launch) : 0;
    return (votes < 0 || column >= width || row >= height) &&
           (votes > 0 || row >= width || column >= height);
}

// The grid ran out if even its last thread had work, and all before the element got done.
static bool is_past_last_thread(const Diagnosis *diagnosis, const LoggedLaunch *launch) {
    uint64_t threads = dim3_volume(launch->grid) * dim3_volume(launch->block);
    for (size_t i = launch->first; diagnosis->index >= threads && i < launch->end; i++)
        if (diagnosis->attempt->stores.stores.items[i].thread == threads - 1)
            return true;
    return false;
}

// Leaving before a barrier is only advice, until the work of those threads is missed.
static bool blame_early_exit(Diagnosis *diagnosis) {
    const Finding *advice =
        findings_find(&diagnosis->attempt->findings, FINDING_BARRIER_DIVERGENCE);
    if (!advice || advice->severity != SEVERITY_ADVICE)
        return false;
    diagnosis->finding.id = FINDING_BARRIER_DIVERGENCE;
    diagnosis->pattern.kind = PATTERN_NONE;
    return conclude(diagnosis, advice->place,
                    "Threads that have returned do not do their share of the block's loading and "
                    "storing. Keep them all, and guard each access instead.",
                    "%s", advice->message);
}

static bool blame_unwritten(Diagnosis *diagnosis) {
    const StoreLog *stores = &diagnosis->attempt->stores;
    if (!stores->stores.count)
        return false;
    const Store *last = LIST_LAST(&stores->stores);
    const LoggedLaunch *launch = stores_launch_of(stores, last);
    bool is_2d =
        diagnosis->problem->result->is_matrix && (launch->block.y > 1 || launch->grid.y > 1);
    bool shape_is_given = diagnosis->problem->call.rules.blocks > 0;
    char *shape = rules_describe_shape(launch->grid, launch->block);
    diagnosis->finding.kernel = launch->kernel.name;
    if (!(is_2d ? is_outside_2d_grid(diagnosis, launch) : is_past_last_thread(diagnosis, launch))) {
        if (!blame_early_exit(diagnosis))
            conclude(diagnosis, stores->places.items[last->place], NULL,
                     "The launch has %s, and none of them wrote it.", shape);
    } else if (shape_is_given) {
        conclude(diagnosis, stores->places.items[last->place],
                 "There are more elements than threads. Once a thread has done one, how does it "
                 "find its next?",
                 "The launch has %s, and none of them wrote it.", shape);
        diagnosis->pattern.kind = PATTERN_NONE;
    } else {
        diagnosis->finding.id = FINDING_GRID_TOO_SMALL;
        conclude(diagnosis, place_of(diagnosis, launch->site),
                 is_2d ? "Which axis of the grid does your kernel use for rows, and which for "
                         "columns? Each needs enough blocks for its own dimension, rounded up."
                       : "The grid needs enough blocks for all elements, the last of them perhaps "
                         "partly filled. Dividing integers rounds down.",
                 "The launch of %s ends before it.", shape);
    }
    if (diagnosis->pattern.kind == PATTERN_EQUALS_INPUT ||
        diagnosis->pattern.kind == PATTERN_ADDS_TO_GARBAGE)
        diagnosis->pattern.kind = PATTERN_NONE;
    free(shape);
    return true;
}

// Returns false where there is no log of stores to go by.
static bool blame_kernel(Diagnosis *diagnosis, const Store *store) {
    if (!diagnosis->attempt->is_traced)
        return false;
    if (store)
        return blame_store(diagnosis, store);
    if (blame_idle_kernel(diagnosis) || blame_lost_answer(diagnosis)) {
        diagnosis->pattern.kind = PATTERN_NONE;
        return true;
    }
    return !diagnosis->attempt->stores.is_truncated && blame_unwritten(diagnosis);
}

// ---- The finding ----

static char *write_message(const Diagnosis *diagnosis) {
    const Problem *problem = diagnosis->problem;
    char *element = argument_describe_element(problem->result, diagnosis->index);
    double expected = problem->expected.values[diagnosis->index];
    int digits = problem->result->type == TYPE_INT ? 10 : 7;
    Text message = {0};
    if (is_untouched(diagnosis) || (is_nan(diagnosis) && !diagnosis->finding.has_thread))
        text_printf(&message, "%s should be %.*g, but was %s.", element, digits, expected,
                    is_nan(diagnosis) ? "never set" : "not changed");
    else
        text_printf(&message, "%s should be %.*g, but is %.*g.", element, digits, expected, digits,
                    problem_value_of(problem, diagnosis->bits));
    if (diagnosis->cause.length)
        text_printf(&message, " %s", text_string(&diagnosis->cause));
    if (diagnosis->pattern.kind)
        text_printf(&message, " %s", diagnosis->pattern.observation);
    if (diagnosis->pattern.wrong > 1)
        text_printf(&message, " %zu of the %zu elements are wrong.", diagnosis->pattern.wrong,
                    problem->expected.count);
    free(element);
    return text_take(&message);
}

static void add_finding(Diagnosis *diagnosis) {
    Finding *finding = &diagnosis->finding;
    finding->buffer = diagnosis->problem->result->name;
    finding->has_index = true;
    finding->index = (int64_t)diagnosis->index;
    if (!finding->help && diagnosis->pattern.kind)
        finding->help = diagnosis->pattern.help;
    if (!finding->help)
        finding->help = diagnosis->problem->call.help;
    if (!finding->help)
        finding->help = "Work this element out by hand, and follow your code for it step by step: "
                        "which inputs does it read, and where does it write?";
    findings_add_owned(&diagnosis->attempt->findings, *finding, write_message(diagnosis));
}

void diagnose_wrong_result(Attempt *attempt) {
    const TraceLaunch *launch = attempt_last_launch(attempt);
    Diagnosis diagnosis = {.attempt = attempt,
                           .problem = attempt->problem,
                           .trace = &attempt->result->trace,
                           .launch = launch,
                           .finding.id = FINDING_WRONG_RESULT};
    uint64_t block_size = launch ? dim3_volume(launch->block) : 0;
    diagnosis.pattern = pattern_find(attempt->problem, attempt->actual, block_size,
                                     block_size * (launch ? dim3_volume(launch->grid) : 0),
                                     attempt->checker->square_has_passed);
    diagnosis.index = diagnosis.pattern.first_wrong;
    diagnosis.bits = attempt->actual[diagnosis.index];
    find_delivery(&diagnosis);
    const Store *store = find_store(&diagnosis);
    const Findings *unset_causes = &attempt->result->unset_causes;

    if (blame_cpu(&diagnosis)) {
        add_finding(&diagnosis);
    } else if (blame_missing_launch(&diagnosis) || blame_short_upload(&diagnosis) ||
               blame_repeated_upload(&diagnosis) || blame_short_download(&diagnosis) ||
               blame_early_download(&diagnosis)) {
        diagnosis.pattern.kind = PATTERN_NONE;
        add_finding(&diagnosis);
    } else if (is_nan(&diagnosis) && !is_untouched(&diagnosis) && unset_causes->count &&
               (store || !diagnosis.delivery)) {
        if (!strstr(unset_causes->items[0].message, "shared") || !blame_early_exit(&diagnosis))
            findings_add(&attempt->findings, &unset_causes->items[0]);
        else
            add_finding(&diagnosis);
    } else {
        if (!blame_kernel(&diagnosis, store))
            diagnosis.finding.place =
                launch ? place_of(&diagnosis, launch->site) : attempt->entry_place;
        add_finding(&diagnosis);
    }
    text_free(&diagnosis.cause);
}
