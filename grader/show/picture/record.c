// The observer: keeps a call's accesses as they happen.
#include "device/execute/lanes.h"
#include "show/picture/calls.h"
#include "show/picture/elements.h"

#include <string.h>

enum {
    MOST_WRITES = 1 << 19, // requests; reads stop earlier, to leave room
    MOST_READS = 1 << 17,
    MOST_PATTERNS = 1 << 16,
    MOST_SITES = 2000,
    MOST_PRINTS = 1 << 15,
    LONGEST_PRINT = 100,
    TINY_IMAGE = 64, // pixels
    // A failed call is made again only if that is quick.
    LARGEST_REPLAYED = 1 << 20, // steps
    LARGEST_EXPLORED = 1 << 22, // elements of the result
    LONGEST_EXPLORED = 1 << 25, // steps
};

static void picture_free(void *attachment) {
    Picture *picture = attachment;
    LIST_FOR_EACH (argument, &picture->arguments)
        free(argument->values);
    LIST_FREE(&picture->arguments);
    LIST_FREE(&picture->arrays);
    LIST_FREE(&picture->sites);
    LIST_FREE(&picture->patterns);
    LIST_FREE(&picture->requests);
    LIST_FREE(&picture->launches);
    LIST_FREE(&picture->prints);
    LIST_FREE(&picture->events);
    LIST_FREE(&picture->turns);
    element_map_free(&picture->result);
    free(picture->actual);
    free(picture->expected);
    free((void *)picture->actual_texts);
    free((void *)picture->expected_texts);
    follower_free(&picture->follower);
    map_free(&picture->pattern_numbers);
    arena_free(&picture->strings);
    free(picture);
}

// `call` is set last, so a recording that broke off is no picture.
const Picture *picture_of(const Verdict *verdict) {
    const Picture *picture = verdict->free_attachment == picture_free ? verdict->attachment : NULL;
    return picture && picture->call ? picture : NULL;
}

bool picture_is_kind(const Picture *picture, const char *kind) {
    return equal(picture->lab->picture ? picture->lab->picture : "writers", kind);
}

// The lab's example shows waste better than a large call does, and a wrong image better than a few
// random pixels do.
static bool example_shows_more(const CallView *call) {
    const Argument *result = call->problem->result;
    bool is_tiny_image = result && result->is_image && argument_elements(result) <= TINY_IMAGE;
    LIST_FOR_EACH (finding, &call->verdict->findings)
        if (finding->severity == SEVERITY_ERROR && finding->id <= FINDING_UNSUPPORTED)
            return is_tiny_image && finding->id == FINDING_WRONG_RESULT;
    return true;
}

static bool is_wanted(const CallView *call, bool shows_passes) {
    const Problem *problem = call->problem;
    if (call->is_on_gpu || problem->call.is_for_cpu)
        return false;
    if (call->purpose == CALL_FOR_INSTANCE)
        return problem->steps <= LONGEST_EXPLORED && problem->elements <= LARGEST_EXPLORED;
    if (call->purpose == CALL_THAT_FAILED)
        return problem->steps < LARGEST_REPLAYED && !example_shows_more(call);
    return shows_passes || call->verdict->findings.count;
}

static CallInterest begin(void *context, const CallView *call) {
    Verdict *verdict = call->verdict;
    if (!is_wanted(call, *(const bool *)context))
        return SEE_NOTHING;
    if (verdict->attachment)
        verdict->free_attachment(verdict->attachment);
    Picture *picture = xmalloc(sizeof *picture);
    *picture = (Picture){.lab = verdict->lab, .result_array = NO_INDEX};
    verdict->attachment = picture;
    verdict->free_attachment = picture_free;
    return SEE_ACCESSES;
}

static void see_launch(void *context, const CallView *call, const LaunchEvent *event) {
    (void)context;
    Picture *picture = call->verdict->attachment;
    LIST_PUSH(&picture->launches,
              (PictureLaunch){.kernel = picture_keep(picture, event->kernel->name),
                              .grid = event->launch->grid,
                              .block = event->launch->block});
}

static int find_array(Picture *picture, const SimAccess *access) {
    const SimBuffer *buffer = access->buffer;
    for (size_t i = picture->arrays.count; i-- > 0;) {
        PictureArray *array = &picture->arrays.items[i];
        if (array->bytes != access->array_bytes ||
            !(buffer ? array->address == buffer->address
                     : array->is_shared && equal(array->name, access->shared_array)))
            continue;
        if (access->bytes < array->element_bytes)
            array->element_bytes = access->bytes;
        return (int)i;
    }
    const char *name = buffer ? buffer->variable : access->shared_array;
    LIST_PUSH(&picture->arrays, (PictureArray){.name = name ? picture_keep(picture, name) : NULL,
                                               .is_shared = !buffer,
                                               .kind = buffer ? buffer->kind : SIM_MEMORY_DEVICE,
                                               .address = buffer ? buffer->address : 0,
                                               .bytes = access->array_bytes,
                                               .element_bytes = access->bytes,
                                               .argument = NO_INDEX});
    return (int)picture->arrays.count - 1;
}

static uint32_t find_site(Picture *picture, const CallView *call, const SimAccess *access) {
    PictureAccess site = {
        .array = find_array(picture, access), .kind = access->kind, .bytes = access->bytes};
    site.line = picture_line(call, access->place, &site.file);
    for (size_t i = picture->sites.count; i-- > 0;)
        if (memcmp(&picture->sites.items[i], &site, sizeof site) == 0)
            return (uint32_t)i;
    LIST_PUSH(&picture->sites, site);
    return (uint32_t)picture->sites.count - 1;
}

static uint32_t find_pattern(Picture *picture, const SimAccess *access, int64_t base) {
    AccessPattern pattern = {.lanes = access->lanes};
    uint64_t hash = access->lanes;
    FOR_EACH_LANE (lane, access->lanes) {
        pattern.offsets[lane] = (int32_t)(access->offsets[lane] - base);
        hash = (hash ^ (uint32_t)pattern.offsets[lane]) * 0x100000001b3;
    }
    uint64_t *number = map_slot(&picture->pattern_numbers, hash);
    if (!*number || memcmp(&picture->patterns.items[*number - 1], &pattern, sizeof pattern) != 0) {
        LIST_PUSH(&picture->patterns, pattern);
        *number = picture->patterns.count;
    }
    return (uint32_t)*number - 1;
}

static uint64_t rank_in_grid(const Picture *picture, uint64_t block, uint32_t thread) {
    return block * dim3_volume(LIST_LAST(&picture->launches)->block) + thread;
}

static void see_access(void *context, const CallView *call, const SimAccess *access) {
    (void)context;
    Picture *picture = call->verdict->attachment;
    bool is_write = access->buffer && access->kind != SIM_READ;
    if (picture->requests.count >= (is_write ? MOST_WRITES : MOST_READS) ||
        picture->patterns.count >= (is_write ? MOST_PATTERNS : MOST_PATTERNS / 2) ||
        picture->sites.count >= MOST_SITES) {
        *(is_write ? &picture->lacks_writes : &picture->lacks_reads) = true;
        return;
    }
    int64_t base = access->offsets[first_lane(access->lanes)];
    WarpRequest request = {.thread = rank_in_grid(picture, access->block, access->first_thread),
                           .base = base,
                           .pattern = find_pattern(picture, access, base),
                           .site = find_site(picture, call, access),
                           .launch = (uint32_t)picture->launches.count - 1,
                           .round = (uint32_t)access->round};
    LIST_PUSH(&picture->requests, request);
}

static void see_print(void *context, const CallView *call, const SimPrint *print) {
    (void)context;
    Picture *picture = call->verdict->attachment;
    if (call->problem->result || picture->prints.count == MOST_PRINTS)
        return;
    size_t length = print->length < LONGEST_PRINT ? print->length : LONGEST_PRINT;
    LIST_PUSH(&picture->prints,
              (PicturePrint){rank_in_grid(picture, print->block, print->thread),
                             (uint32_t)picture->launches.count - 1,
                             arena_string(&picture->strings, print->text, length)});
}

static void end(void *context, const CallView *call) {
    (void)context;
    Picture *picture = call->verdict->attachment;
    picture_take_calls(picture, call);
    if (call->answer && call->answer->array->role != ROLE_RETURNED)
        picture_map_result(picture, call);
    LIST_FOR_EACH (finding, call->findings)
        picture->finding_ids |= UINT64_C(1) << finding->id;
    picture->call = picture_keep(picture, call->problem->label);
}

const Observer *picture_observer(bool shows_passes) {
    static bool choices[] = {false, true};
    static const Observer observers[] = {
        {&choices[false], begin, see_launch, see_access, see_print, .end = end},
        {&choices[true], begin, see_launch, see_access, see_print, .end = end}};
    return &observers[shows_passes];
}
