// The wording of a race.
#include "device/checks/blame.h"
#include "device/checks/race.h"

static const char *const verbs[] = {"reads", "writes", "atomically updates", "writes"};
static const char *const labels[] = {"read here", "written here", "updated here", "written here"};

#define OFTEN_LUCKY " A GPU may pick the lucky order for a long time."

static const char *help_for(const Warp *warp, const Op *op, const Race *race) {
    if (race->is_harmless)
        return "That does no harm here, but the work is done more than once. Check that each "
               "thread computes an index of its own.";
    bool is_same_block = race->other->warp / MAX_WARPS == warp->block->rank;
    if (warp->launch->program->synchronizes && !is_same_block)
        return "If an atomic or a flag hands this value over, the thread that writes it needs "
               "__threadfence() before it gives the signal. Otherwise update it with an atomic, or "
               "in a launch of its own." OFTEN_LUCKY;
    const OpSite *sites = warp->launch->program->sites.items;
    bool is_one_line = sites[race->other->site].line == sites[op->site].line;
    bool has_reader = race->kind == STAMP_READ || stamp_kind(race->other_stamp) == STAMP_READ;
    if (race->access->region->kind == REGION_SHARED && !is_one_line)
        return "If one thread needs what the other wrote, or overwrites what the other still "
               "needs, put __syncthreads() between the two. If they were not meant to meet, check "
               "the indices." OFTEN_LUCKY;
    if (race->access->region->kind != REGION_SHARED && is_one_line && has_reader)
        return "One of them works from the old value. If they are meant to update one element, "
               "the update has to be atomic; if not, check how each works out its "
               "index." OFTEN_LUCKY;
    if (!is_same_block)
        return "Were these threads meant to share an element? If not, check how each works out its "
               "index. If so, it takes an atomic or a second launch: __syncthreads() does not "
               "reach across blocks." OFTEN_LUCKY;
    if (race->other->warp == warp->id)
        return "Were these threads meant to share an element? If not, check how each works out its "
               "index. If so, it takes an atomic, or __syncthreads() or __syncwarp() in between: a "
               "warp's threads often run in step on a GPU, but need not.";
    return "Were these threads meant to share an element? If not, check how each works out its "
           "index. If so, it takes an atomic, or __syncthreads() in between." OFTEN_LUCKY;
}

void race_report(Warp *warp, const Op *op, const Race *race) {
    const Launch *launch = warp->launch;
    const Region *region = race->access->region;
    // Thrust and CUB let threads race where they know that any outcome will do.
    if (is_library_site(launch->program, op->site) &&
        is_library_site(launch->program, race->other->site))
        return;
    bool is_forbidden = launch->request->forbid_repeated_writes && region->buffer;
    Severity severity = race->is_harmless && !is_forbidden ? SEVERITY_ADVICE : SEVERITY_ERROR;
    if (!blame_is_new(warp, op, FINDING_RACE, severity))
        return;

    Draft draft = draft_new(warp, op, race->lane, FINDING_RACE);
    const Shape *shape = race->access->shape;
    StampKind other_kind = stamp_kind(race->other_stamp);
    SourcePlace other_place = launch->program->sites.items[race->other->site].place;
    draft_lane(&draft, warp, race->lane);
    draft_text(&draft, " %s ", verbs[race->kind]);
    draft_element(&draft, launch, region, race->access->base + shape->offsets[race->lane],
                  shape->bytes);
    draft_text(&draft, ", and ");
    draft_thread(&draft, launch, race->other->warp / MAX_WARPS,
                 race->other->warp % MAX_WARPS * WARP_SIZE + stamp_lane(race->other_stamp));
    draft_text(&draft, " %s it%s", verbs[other_kind],
               equal(verbs[other_kind], verbs[race->kind]) ? " too" : "");
    if (other_place.line && other_place.line != draft.finding.place.line)
        draft_text(&draft, " on line %d", other_place.line);
    draft_text(&draft, race->is_harmless ? ". Every thread that writes it stores the same value."
                                         : ". Nothing decides which comes first.");
    draft.finding.severity = severity;
    draft.finding.other_place = other_place;
    draft.finding.other_label = labels[other_kind];
    draft.finding.help = help_for(warp, op, race);
    draft_report(&draft, warp, op);
}
