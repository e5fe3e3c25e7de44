#include "device/checks/blame.h"
#include "device/memory/stacks.h"

#include <inttypes.h>

_Static_assert(FINDING_UNSUPPORTED < 32, "the ids that kernels get must fit SiteState.reported");

bool blame_is_new(Warp *warp, const Op *op, FindingId id, Severity severity) {
    if (parallel_forbids(warp) || launch_has_stopped(warp->launch))
        return false;
    SiteState *site = &warp->worker->sites[op->site];
    uint64_t bit = 1ull << (2 * id + severity);
    if (!(site->reported & bit)) {
        site->reported |= bit;
        return true;
    }
    Finding *latest =
        site->finding ? &warp->launch->outcome->findings.items[site->finding - 1] : NULL;
    if (latest && latest->id == id && latest->severity == severity)
        latest->repeats++;
    return false;
}

SourcePlace blame_place(const Warp *warp, const Op *op, uint32_t lane) {
    const OpSite *site = site_of(warp, op);
    const Stacks *stacks = warp->stacks;
    for (uint32_t depth = stacks ? stacks->depth[lane] : 0; site->is_library && depth; depth--)
        site = &warp->launch->program->sites.items[stacks->rows.items[depth].call_site[lane]];
    return site->place;
}

Draft draft_new(const Warp *warp, const Op *op, uint32_t lane, FindingId id) {
    return (Draft){.finding = {.id = id,
                               .place = blame_place(warp, op, lane),
                               .kernel = warp->launch->request->kernel->info.name}};
}

void draft_text(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    text_append(&draft->message, text);
    free(text);
}

static void draft_position(Draft *draft, Dim3 extent, Dim3 position) {
    if (extent.z > 1)
        draft_text(draft, "(%u, %u, %u)", position.x, position.y, position.z);
    else if (extent.y > 1)
        draft_text(draft, "(%u, %u)", position.x, position.y);
    else
        draft_text(draft, "%u", position.x);
}

void draft_thread(Draft *draft, const Launch *launch, uint64_t block, uint32_t thread) {
    const SimLaunch *request = launch->request;
    Dim3 block_position = dim3_position(request->grid, block);
    Dim3 thread_position = dim3_position(request->block, thread);
    draft_text(draft, draft->message.length ? "thread " : "Thread ");
    draft_position(draft, request->block, thread_position);
    draft_text(draft, " of block ");
    draft_position(draft, request->grid, block_position);
    if (!draft->finding.has_thread) {
        draft->finding.has_thread = true;
        draft->finding.block = block_position;
        draft->finding.thread = thread_position;
    }
}

void draft_lane(Draft *draft, const Warp *warp, uint32_t lane) {
    draft_thread(draft, warp->launch, warp->block->rank, warp->index * WARP_SIZE + lane);
}

SimBufferStory blame_buffer_story(const Launch *launch, const Buffer *buffer) {
    const SimConfig *config = &launch->device->config;
    if (buffer->public.variable || buffer->public.kind == SIM_MEMORY_HEAP ||
        !config->describe_buffer)
        return (SimBufferStory){.name = buffer->public.variable};
    return config->describe_buffer(config->context, &buffer->public);
}

static SimBufferStory story_of(const Launch *launch, const Region *region) {
    return region->buffer ? blame_buffer_story(launch, region->buffer)
                          : (SimBufferStory){.name = region->name};
}

void draft_region(Draft *draft, const Launch *launch, const Region *region) {
    SimBufferStory story = story_of(launch, region);
    if (story.name)
        draft_text(draft, "%s", story.name);
    else if (story.allocated_at.line)
        draft_text(draft, "the buffer allocated on line %d", story.allocated_at.line);
    else
        draft_text(draft, region->buffer ? "a buffer" : "the kernel's parameters");
    draft->finding.buffer = story.name;
    if (story.allocated_at.line) {
        draft->finding.other_place = story.allocated_at;
        draft->finding.other_label = "allocated here";
    }
}

void draft_element(Draft *draft, const Launch *launch, const Region *region, int64_t offset,
                   uint32_t bytes) {
    int64_t index = offset >> __builtin_ctz(bytes);
    // A shared array often has rows, which PTX does not tell, and tile[33] would read as one.
    bool has_name = region->kind != REGION_SHARED && story_of(launch, region).name;
    if (!has_name)
        draft_text(draft, "element %" PRId64 " of %s", index,
                   region->kind == REGION_SHARED ? "the shared array " : "");
    draft_region(draft, launch, region);
    if (has_name)
        draft_text(draft, "[%" PRId64 "]", index);
    draft->finding.has_index = true;
    draft->finding.index = index;
}

static bool same_line(SourcePlace a, SourcePlace b) {
    return a.line == b.line && equal(a.file, b.file);
}

// A race is seen from both of its sides.
static Finding *find_mirror_image(const Findings *findings, const Finding *race) {
    LIST_FOR_EACH (known, findings)
        if (known->id == FINDING_RACE && known->severity == race->severity &&
            same_line(known->place, race->other_place) &&
            same_line(known->other_place, race->place))
            return known;
    return NULL;
}

static size_t store(Draft *draft, Findings *findings) {
    draft->finding.message = text_string(&draft->message);
    Finding *stored =
        draft->finding.id == FINDING_RACE ? find_mirror_image(findings, &draft->finding) : NULL;
    if (stored)
        stored->repeats++;
    else
        stored = findings_add(findings, &draft->finding);
    text_free(&draft->message);
    return stored - findings->items;
}

void draft_finish(Draft *draft, Findings *findings) {
    store(draft, findings);
}

void draft_report(Draft *draft, Warp *warp, const Op *op) {
    warp->worker->sites[op->site].finding = 1 + store(draft, &warp->launch->outcome->findings);
    if (draft->finding.severity == SEVERITY_ERROR && warp->launch->request->stop_at_first_error)
        launch_stop(warp, SIM_STOPPED);
}

void blame_fatal(Warp *warp, const Op *op, uint32_t lane, FindingId id, SimStatus status,
                 const char *what, const char *help) {
    bool is_new = blame_is_new(warp, op, id, SEVERITY_ERROR);
    launch_stop(warp, status);
    if (!is_new)
        return;
    Draft draft = draft_new(warp, op, lane, id);
    draft_lane(&draft, warp, lane);
    draft_text(&draft, " %s.", what);
    draft.finding.help = help;
    draft_report(&draft, warp, op);
}
