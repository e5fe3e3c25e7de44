#include "judge/targets/measures.h"

#include "judge/rules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WORD = 4, REQUEST_BYTES = 128 };

// A clause is `before`, the number, and `after`, in which "(s)" follows the number.
static const struct {
    FindingId id;
    const char *before, *after;
} kinds[] = {
    [MEASURE_SECTORS] = {FINDING_UNCOALESCED, "it takes", " sector(s) per request of 32 floats"},
    [MEASURE_BANK_PASSES] = {FINDING_BANK_CONFLICT, "a shared-memory access takes",
                             " turn(s) where one would do"},
    [MEASURE_BUSIEST_BLOCK] = {FINDING_LAUNCH_SHAPE, "one block moves", "% of the data"},
    [MEASURE_OCCUPANCY] = {FINDING_LOW_OCCUPANCY, "occupancy is", "%"},
    [MEASURE_FINISHED_ON_CPU] = {FINDING_NOT_ON_GPU, "the CPU finishes", "% of the elements"},
    [MEASURE_LOADS] = {FINDING_EXCESS_TRAFFIC, "it takes", " load(s) from global memory"},
    [MEASURE_LOADS_OF] = {FINDING_MEMORY_SPACE, "is read from global memory", " time(s)"},
    [MEASURE_GLOBAL_ACCESSES] = {FINDING_EXCESS_TRAFFIC, "it takes", " global read(s) and writes"},
    [MEASURE_SHARED_ACCESSES] = {FINDING_EXCESS_TRAFFIC, "it takes", " shared read(s) and writes"},
    [MEASURE_GLOBAL_ATOMICS] = {FINDING_EXCESS_ATOMICS, "it takes", " atomic(s) on global memory"},
    [MEASURE_DIVERGENT_BRANCHES] = {FINDING_DIVERGENCE, "a branch splits a warp", " time(s)"},
    [MEASURE_TEXTURE_FETCHES] = {FINDING_MEMORY_SPACE, "a texture is read", " time(s)"},
    [MEASURE_DOWNLOADS] = {FINDING_EXCESS_TRAFFIC, "it copies back", " value(s)"},
};

// ---- Counts for each unit of work ----

static double words(uint64_t bytes) {
    return (double)bytes / WORD;
}

static double count_on_line(const Attempt *attempt, const Target *target,
                            const SimLineCounters *line) {
    double of_argument =
        target->argument ? (double)census_loads_on_line(&attempt->census, line->place.line) : 0;
    double loads = words(line->global_loads.bytes),
           fetches = (double)line->texture_fetches.accesses;
    switch (target->measure) {
    case MEASURE_LOADS:
        return fmax(loads - of_argument, 0) + fetches;
    case MEASURE_LOADS_OF:
        return fmin(loads, of_argument);
    case MEASURE_GLOBAL_ACCESSES:
        return loads + fetches + words(line->global_stores.bytes + line->global_atomics.bytes);
    case MEASURE_SHARED_ACCESSES:
        return words(line->shared_loads.bytes + line->shared_stores.bytes +
                     line->shared_atomics.bytes);
    case MEASURE_GLOBAL_ATOMICS:
        return (double)line->global_atomics.accesses;
    case MEASURE_DIVERGENT_BRANCHES:
        return (double)line->divergent_branches;
    default:
        return fetches;
    }
}

static double units_of_work(const Attempt *attempt, const Target *target) {
    double elements = (double)argument_elements(call_largest_array(&attempt->problem->call));
    double threads = 0;
    LIST_FOR_EACH (kernel, &attempt->result->profile.kernels)
        threads = fmax(threads, (double)(dim3_volume(kernel->grid) * dim3_volume(kernel->block)));
    double units = target->per > 0 ? target->per : 1;
    return target->counts_spare_threads && threads > elements ? units * threads / elements : units;
}

static void measure_count(const Attempt *attempt, const Target *target, Measurement *found) {
    double units = units_of_work(attempt, target), most = 0;
    LIST_FOR_EACH (kernel, &attempt->result->profile.kernels) {
        LIST_FOR_EACH (line, &kernel->lines) {
            double count = count_on_line(attempt, target, line) / units;
            found->value += count;
            if (count > most && line->place.line) {
                most = count;
                found->place = line->place;
                found->kernel = kernel->name;
            }
        }
    }
    if (most > 0 && !found->is_minimum)
        found->explanation =
            most < 0.995 * found->value
                ? xformat("This line accounts for %.0f%% of that.", 100 * most / found->value)
                : xstrdup("This line accounts for all of that.");
}

static void measure_downloads(const Attempt *attempt, const Target *target, Measurement *found) {
    const TraceCopy *largest = NULL;
    LIST_FOR_EACH (copy, &attempt->result->trace.copies) {
        if (copy->direction != COPY_DEVICE_TO_HOST)
            continue;
        found->value += words(copy->bytes) / units_of_work(attempt, target);
        largest = !largest || copy->bytes > largest->bytes ? copy : largest;
    }
    if (largest) {
        found->place = attempt_place(attempt, largest->site);
        found->explanation = xformat("This copy brings back %.0f.", words(largest->bytes));
    }
}

// ---- Transactions, over the fewest that could do ----

static const SimTraffic *traffic_of(const SimLineCounters *line, bool is_shared, bool is_write) {
    if (is_shared)
        return is_write ? &line->shared_stores : &line->shared_loads;
    return is_write ? &line->global_stores : &line->global_loads;
}

// By bytes rather than by warps, so that wide accesses and idle lanes are counted fairly.
static double ideal_of(const SimTraffic *traffic, bool is_shared) {
    return is_shared ? (double)traffic->ideal_transactions : (double)traffic->bytes / REQUEST_BYTES;
}

static void measure_direction(const Attempt *attempt, bool is_shared, bool is_write,
                              Measurement *found) {
    double transactions = 0, ideal = 0, most_excess = -1;
    const SimLineCounters *worst = NULL;
    const char *worst_kernel = NULL;
    LIST_FOR_EACH (kernel, &attempt->result->profile.kernels) {
        LIST_FOR_EACH (line, &kernel->lines) {
            const SimTraffic *traffic = traffic_of(line, is_shared, is_write);
            double excess = (double)traffic->transactions - ideal_of(traffic, is_shared);
            transactions += (double)traffic->transactions;
            ideal += ideal_of(traffic, is_shared);
            if (traffic->requests && excess > most_excess) {
                most_excess = excess;
                worst = line;
                worst_kernel = kernel->name;
            }
        }
    }
    if (!worst || ideal <= 0 || transactions / ideal <= found->value)
        return;
    const SimTraffic *traffic = traffic_of(worst, is_shared, is_write);
    double requests = (double)traffic->requests;
    found->value = transactions / ideal;
    found->place = worst->place;
    found->kernel = worst_kernel;
    free(found->explanation);
    found->explanation =
        xformat(is_shared ? "A warp's %s on this line takes %.3g passes for its %.3g bytes."
                          : "A warp's %s on this line touches %.3g sectors of 32 bytes, to move "
                            "%.3g bytes.",
                is_write ? "write" : "read", (double)traffic->transactions / requests,
                (double)traffic->bytes / requests);
}

// ---- Launches ----

static uint64_t bytes_moved(const TraceLaunch *launch) {
    uint64_t bytes = 0;
    LIST_FOR_EACH (line, &launch->lines)
        bytes += line->global_loads.bytes + line->global_stores.bytes;
    return bytes;
}

// The one that moves the most data, or NULL.
static const TraceLaunch *main_launch(const Attempt *attempt) {
    const TraceLaunch *found = attempt_last_launch(attempt);
    LIST_FOR_EACH (launch, &attempt->result->trace.launches)
        found = bytes_moved(launch) > bytes_moved(found) ? launch : found;
    return found;
}

// The one whose blocks move the most data each.
static const TraceLaunch *most_crowded_launch(const Attempt *attempt) {
    const TraceLaunch *found = attempt_last_launch(attempt);
    LIST_FOR_EACH (launch, &attempt->result->trace.launches)
        if (!launch->was_refused && bytes_moved(launch) / dim3_volume(launch->grid) >
                                        bytes_moved(found) / dim3_volume(found->grid))
            found = launch;
    return found;
}

static void measure_busiest_block(const Attempt *attempt, const TraceLaunch *launch,
                                  Measurement *found) {
    const Census *census = &attempt->census;
    char *shape = rules_describe_shape(launch->grid, launch->block);
    found->value =
        census->bytes ? 100.0 * (double)census->busiest_bytes / (double)census->bytes : 0;
    found->explanation =
        xformat("That is block %" PRIu64 ", and this launch has %s.", census->busiest_block, shape);
    free(shape);
}

static char *explain_occupancy(const SimLimits *device, const TraceLaunch *launch, double blocks) {
    static const char *const limits[] = {
        [OCCUPANCY_LIMITED_BY_THREADS] = "the warps of one more do not fit",
        [OCCUPANCY_LIMITED_BY_BLOCKS] = "it has no room for more blocks, however small",
        [OCCUPANCY_LIMITED_BY_REGISTERS] = "its registers run out",
        [OCCUPANCY_LIMITED_BY_SHARED_MEMORY] = "its shared memory runs out"};
    char *cause = blocks < launch->occupancy.blocks
                      ? xformat("the grid has only %" PRIu64 " for %d multiprocessors",
                                dim3_volume(launch->grid), device->multiprocessors)
                      : xstrdup(limits[launch->occupancy.limit]);
    char *text =
        xformat("A multiprocessor there holds %u threads, but gets %.3g of this launch's "
                "blocks of %" PRIu64 ": %s.",
                device->threads_per_multiprocessor, blocks, dim3_volume(launch->block), cause);
    free(cause);
    return text;
}

// Threads count, not warps: the idle lanes of a partly filled warp hide no waiting.
static void measure_occupancy(const Attempt *attempt, const TraceLaunch *launch,
                              Measurement *found) {
    const SimLimits *device = attempt->checker->program->config.device;
    double blocks =
        fmin(launch->occupancy.blocks, (double)dim3_volume(launch->grid) / device->multiprocessors);
    found->value =
        100 * blocks * (double)dim3_volume(launch->block) / device->threads_per_multiprocessor;
    found->explanation = explain_occupancy(device, launch, blocks);
}

static void measure_launch(const Attempt *attempt, const Target *target, Measurement *found) {
    const TraceLaunch *launch =
        target->measure == MEASURE_OCCUPANCY ? main_launch(attempt) : most_crowded_launch(attempt);
    if (!launch)
        return;
    found->kernel = launch->kernel.name;
    if (target->measure == MEASURE_OCCUPANCY)
        measure_occupancy(attempt, launch, found);
    else
        measure_busiest_block(attempt, launch, found);
    found->place = attempt_place(attempt, launch->site);
}

static void measure_finished_on_cpu(const Attempt *attempt, Measurement *found) {
    const StoreLog *stores = &attempt->stores;
    if (stores->is_matched && !stores->is_truncated)
        found->value = 100.0 * (double)stores->unmatched / (double)attempt->problem->elements;
    found->place = attempt_first_use_of_result(attempt);
}

static char *describe(const Target *target, const Measurement *found) {
    const char *after = kinds[target->measure].after, *plural = strstr(after, "(s)");
    Text text = {0};
    if (target->measure == MEASURE_LOADS_OF)
        text_printf(&text, "`%s` ", target->argument ? target->argument : "");
    text_printf(&text, found->value < 1000 ? "%s %.3g" : "%s %.0f", kinds[target->measure].before,
                found->value);
    if (plural)
        text_printf(&text, "%.*s%s", (int)(plural - after), after,
                    ends_with(text.data, " 1") ? "" : "s");
    text_append(&text, plural ? plural + strlen("(s)") : after);
    if (target->unit)
        text_printf(&text, " per %s", target->unit);
    text_printf(&text, "; the target is %s%g%s",
                found->is_minimum    ? "at least "
                : target->target > 0 ? "at most "
                                     : "",
                target->target, *after == '%' ? "%" : "");
    return text_take(&text);
}

Measurement measure(const Attempt *attempt, const Target *target) {
    Measure kind = target->measure;
    Measurement found = {.id = kinds[kind].id,
                         .is_minimum =
                             kind == MEASURE_OCCUPANCY || kind == MEASURE_TEXTURE_FETCHES};
    if (kind == MEASURE_SECTORS || kind == MEASURE_BANK_PASSES) {
        found.value = kind == MEASURE_BANK_PASSES;
        measure_direction(attempt, kind == MEASURE_BANK_PASSES, false, &found);
        measure_direction(attempt, kind == MEASURE_BANK_PASSES, true, &found);
    } else if (kind == MEASURE_BUSIEST_BLOCK || kind == MEASURE_OCCUPANCY) {
        measure_launch(attempt, target, &found);
    } else if (kind == MEASURE_FINISHED_ON_CPU) {
        measure_finished_on_cpu(attempt, &found);
    } else if (kind == MEASURE_DOWNLOADS) {
        measure_downloads(attempt, target, &found);
    } else {
        measure_count(attempt, target, &found);
    }
    const TraceLaunch *launch = main_launch(attempt);
    if (!found.place.line && launch)
        found.place = launch->kernel.place;
    found.summary = describe(target, &found);
    return found;
}

void measurement_free(Measurement *measurement) {
    free(measurement->summary);
    free(measurement->explanation);
}
