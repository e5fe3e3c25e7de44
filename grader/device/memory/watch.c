// Those who watch only some regions, so that accesses to the others pay nothing for them.
#include "device/checks/aliases.h"
#include "device/checks/pitch.h"
#include "device/execute/async_copy.h"
#include "device/memory/access.h"

void access_watch(Warp *warp, const Op *op, const Access *access, SimAccessKind kind,
                  const uint8_t *values) {
    const Region *region = access->region;
    if (!region->is_watched) {
        footprint_add(warp, op, access, kind);
        return;
    }
    if (region->kind == REGION_SHARED) {
        in_flight_check(warp, op, access, kind, values);
        return;
    }
    if (region->has_footprint)
        footprint_add(warp, op, access, kind);
    if (warp->launch->aliases)
        aliases_check(warp, op, access, kind);
    if (region->buffer->public.rows.pitch)
        pitch_check(warp, op, access);
}
