#include "device/checks/pitch.h"

#include <inttypes.h>

#define STEP_BY_PITCH                                                                              \
    "Rows start a pitch apart, not a width: row r is at (char *)buffer + r * pitch, with the "     \
    "pitch that the allocation gave."

// Later blocks are not searched for a first use of padding.
enum { SEARCHED_BLOCKS = 256 };

static bool is_padding(SimRows rows, uint64_t offset) {
    return rows.pitch && offset % rows.pitch >= rows.width;
}

static void draft_padding(Draft *draft, SimRows rows, uint64_t offset) {
    draft_text(draft,
               " That is padding after row %" PRIu64 ": the rows have %" PRIu64
               " bytes, and start %" PRIu64 " apart.",
               offset / rows.pitch, rows.width, rows.pitch);
}

void pitch_start_launch(Buffer *buffer) {
    SimRows rows = buffer->public.rows;
    buffer->padding = (PaddingUse){.block = SEARCHED_BLOCKS};
    buffer->region.is_watched |= rows.width < rows.pitch;
}

// The use in the lowest block is kept, whichever worker comes first.
__attribute__((noinline)) static void find_padding(const Warp *warp, const Op *op,
                                                   const Access *access) {
    Buffer *buffer = access->region->buffer;
    const Shape *shape = access->shape;
    uint32_t ends = (shape->lanes & -shape->lanes) | 1u << (31 - __builtin_clz(shape->lanes));
    FOR_EACH_LANE (lane, ends) {
        uint64_t offset = access->base + shape->offsets[lane];
        if (!is_padding(buffer->public.rows, offset))
            continue;
        PaddingUse *use = &buffer->padding;
        pthread_mutex_lock(&warp->launch->setup_lock);
        if (warp->block->rank < use->block) {
            use->offset = offset, use->bytes = shape->bytes;
            use->site = op->site, use->thread = warp->index * WARP_SIZE + lane;
            __atomic_store_n(&use->block, warp->block->rank, __ATOMIC_RELAXED);
        }
        pthread_mutex_unlock(&warp->launch->setup_lock);
    }
}

void pitch_check(const Warp *warp, const Op *op, const Access *access) {
    Buffer *buffer = access->region->buffer;
    if (access->base + access->shape->end + buffer->public.rows.pitch > buffer->public.size)
        __atomic_store_n(&buffer->padding.has_last_row, true, __ATOMIC_RELAXED);
    if (warp->block->rank < __atomic_load_n(&buffer->padding.block, __ATOMIC_RELAXED))
        find_padding(warp, op, access);
}

void pitch_end_launch(const Launch *launch, const Buffer *buffer) {
    const PaddingUse *use = &buffer->padding;
    Findings *findings = &launch->outcome->findings;
    if (!buffer->region.is_watched || use->block >= SEARCHED_BLOCKS || use->has_last_row ||
        !launch->checks || launch->outcome->status != SIM_COMPLETED ||
        findings_have_error(findings) || is_library_site(launch->program, use->site) ||
        region_is_unset(&buffer->region, use->offset, use->bytes)) // which has its own finding
        return;
    Draft draft = {.finding = {.id = FINDING_OUT_OF_BOUNDS,
                               .severity = SEVERITY_ADVICE,
                               .place = launch->program->sites.items[use->site].place,
                               .kernel = launch->request->kernel->info.name,
                               .help = STEP_BY_PITCH}};
    draft_thread(&draft, launch, use->block, use->thread);
    draft_text(&draft, " uses ");
    draft_element(&draft, launch, &buffer->region, (int64_t)use->offset, use->bytes);
    draft_text(&draft, ".");
    draft_padding(&draft, buffer->public.rows, use->offset);
    draft_text(&draft, " No thread comes to the last row.");
    draft_finish(&draft, findings);
}

const char *pitch_explain_unset(Draft *draft, const Buffer *buffer, uint64_t offset) {
    SimRows rows = buffer->public.rows;
    if (is_padding(rows, offset)) {
        draft_padding(draft, rows, offset);
        return STEP_BY_PITCH " If the kernel does step by that, keep its columns within the width.";
    }
    if (rows.width >= rows.pitch || region_is_unset(&buffer->region, rows.width, 1))
        return NULL;
    draft_text(draft,
               " That is in row %" PRIu64 ", while the padding after row 0 has been written.",
               offset / rows.pitch);
    return STEP_BY_PITCH " What fills the buffer must step by it too, as cudaMemcpy2D does.";
}
