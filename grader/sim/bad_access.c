// Findings for accesses that cannot be carried out.
#include "sim/access.h"
#include "sim/blame.h"

#include <inttypes.h>

// A GPU maps memory in pages of this size, so it survives a shorter overrun, and so do we.
enum { UNNOTICED_OVERRUN = 2 << 20, NULL_PAGE_BYTES = 1 << 20 };

typedef struct {
    uint64_t address;
    uint32_t bytes;
    const Region *region;
    int64_t offset;
} Target;

static uint64_t size_of(const Region *region) {
    return region->buffer ? region->buffer->public.size : region->size;
}

static bool is_inside(const Target *target) {
    return target->region && target->offset >= 0 &&
           target->offset + target->bytes <= (int64_t)size_of(target->region);
}

static bool is_host_address(uint64_t address) {
    return address >= NULL_PAGE_BYTES && address < 1ull << 48 &&
           (address < SIM_ADDRESS_START || address >= WINDOWS_END);
}

static FindingId classify(const Target *target) {
    const Region *region = target->region;
    if (!region)
        return is_host_address(target->address) ? FINDING_HOST_POINTER_ON_DEVICE
                                                : FINDING_OUT_OF_BOUNDS;
    if (region->buffer && region->buffer->public.is_freed)
        return FINDING_USE_AFTER_FREE;
    return is_inside(target) && target->address & (target->bytes - 1) ? FINDING_MISALIGNED
                                                                      : FINDING_OUT_OF_BOUNDS;
}

static SimStatus status_on_hardware(const Target *target) {
    if (target->address & (target->bytes - 1))
        return SIM_MISALIGNED_ADDRESS;
    bool is_near = target->region && target->offset > -UNNOTICED_OVERRUN &&
                   target->offset < (int64_t)size_of(target->region) + UNNOTICED_OVERRUN;
    return is_near ? SIM_COMPLETED : SIM_ILLEGAL_ADDRESS;
}

static void describe_wild(Draft *draft, const Target *target) {
    if (draft->finding.id == FINDING_HOST_POINTER_ON_DEVICE) {
        draft_text(draft, "through a pointer to the host's memory, which a kernel cannot reach.");
        draft->finding.help = "Check the kernel's arguments, and any pointers inside them: each "
                              "must come from cudaMalloc, with the data copied there.";
    } else if (target->address < NULL_PAGE_BYTES) {
        draft_text(draft, "through a null pointer.");
        draft->finding.help =
            "Check that the pointer was allocated before the launch, and that this succeeded.";
    } else if (target->address >> WINDOW_SHIFT == SHARED_WINDOW >> WINDOW_SHIFT) {
        draft_text(draft, "far outside every shared array.");
        draft->finding.help = "Shared memory belongs to one block: index it from threadIdx, not "
                              "from the global index.";
    } else {
        draft_text(draft, "at an address that is in no allocation.");
        draft->finding.help = "Check that the pointer was set, and that the index is not huge.";
    }
}

static void describe_overrun(Draft *draft, const Target *target) {
    uint64_t elements = size_of(target->region) / target->bytes;
    if (is_inside(target))
        draft_text(draft, ", which is read-only in a kernel.");
    else if (target->offset < 0)
        draft_text(draft, ", before its start.");
    else if (elements)
        draft_text(draft,
                   ", but it has only %" PRIu64 " element%s of %u bytes (the last is %" PRIu64 ").",
                   elements, elements == 1 ? "" : "s", target->bytes, elements - 1);
    else
        draft_text(draft, ", but it has only %" PRIu64 " byte%s, and an element takes %u.",
                   size_of(target->region), size_of(target->region) == 1 ? "" : "s", target->bytes);
    draft->finding.help =
        target->region->kind == REGION_SHARED
            ? "Compare the index with the array's size. An extern __shared__ array has as many "
              "bytes as the third launch parameter gives it."
            : "A grid usually has more threads than there are elements: is there a guard that "
              "keeps the extra ones out? If so, check the index, and that the allocation's size is "
              "in bytes.";
}

static void describe(Draft *draft, const Launch *launch, const Target *target) {
    if (!target->region) {
        describe_wild(draft, target);
        return;
    }
    if (target->region->kind == REGION_LOCAL) {
        draft_text(draft, draft->finding.id == FINDING_MISALIGNED
                              ? "a local variable at a misaligned address."
                              : "outside its local variables.");
        draft->finding.help = "Compare the index with the size of the local array. A pointer to a "
                              "local variable is of no use once its function has returned.";
        return;
    }
    if (draft->finding.id == FINDING_MISALIGNED)
        draft_text(draft, "%u bytes at once, starting %u bytes into ", target->bytes,
                   (uint32_t)(target->address & (target->bytes - 1)));
    draft_element(draft, launch, target->region, target->offset, target->bytes);
    if (draft->finding.id == FINDING_MISALIGNED) {
        draft_text(draft, " (byte %" PRId64 "), which is not a multiple of %u.", target->offset,
                   target->bytes);
        draft->finding.help = "A value's address must be a multiple of its size. An allocation "
                              "starts aligned, but a pointer into its middle need not be.";
    } else if (draft->finding.id == FINDING_USE_AFTER_FREE) {
        draft_text(draft, ", which has been freed.");
        draft->finding.other_place = blame_buffer_story(launch, target->region->buffer).freed_at;
        draft->finding.other_label = "freed here";
        draft->finding.help = "Free a buffer only after the last kernel and copy that use it.";
    } else {
        describe_overrun(draft, target);
    }
}

void access_report(Warp *warp, const Op *op, uint32_t lane, uint64_t address, uint32_t bytes,
                   SimAccessKind kind, const Region *region, int64_t offset) {
    Target target = {address, bytes, region, offset};
    FindingId id = classify(&target);
    bool is_new = blame_is_new(warp, op, id, SEVERITY_ERROR);
    SimStatus status = region ? status_on_hardware(&target) : SIM_ILLEGAL_ADDRESS;
    if (status != SIM_COMPLETED)
        launch_stop(warp, status);
    if (!is_new)
        return;
    Draft draft = draft_new(warp, op, lane, id);
    draft_lane(&draft, warp, lane);
    draft_text(&draft, kind == SIM_READ ? " reads " : " writes ");
    describe(&draft, warp->launch, &target);
    draft_report(&draft, warp, op);
}
