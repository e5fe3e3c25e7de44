// From warps' requests to who accessed each element.
#pragma once

#include "show/picture/picture.h"

// Which requests to take. A zero `line` and NO_INDEX for `launch` take any.
typedef struct {
    int array, line, launch;
    bool is_reading;
    uint64_t block; // for a shared array, of which each block has its own
} RequestFilter;

// For those that one line makes to the same array in the same launch.
RequestFilter filter_like(const Picture *picture, const WarpRequest *request);

// Elements that were accessed are MARK_FINE, MARK_TWICE or MARK_OVERRUN, and the others MARK_NONE.
ElementMap element_map_of(const Picture *picture, RequestFilter filter, uint32_t element_bytes);
// Turns MARK_NONE into MARK_GAP.
void element_map_mark_gaps(ElementMap *map);
void element_map_free(ElementMap *map);
// An empty cell for an index outside the map.
Cell element_map_at(const ElementMap *map, int64_t index);
// The first index that has a mark of a mistake, or else 0.
int64_t element_map_focus(const ElementMap *map);

// Fills in the picture's result, once the call has ended.
void picture_map_result(Picture *picture, const CallView *call);

// A launch in which each thread writes the element of a matrix at its own position.
typedef struct {
    size_t rows, columns; // of threads, along the matrix's axes; 0 if there is no such launch
    uint32_t launch;
    bool x_is_row;
    uint8_t *strays; // for each thread outside the matrix, the Mark of what it wrote
} GridOverlay;

GridOverlay grid_overlay_of(const Picture *picture);
void grid_overlay_free(GridOverlay *overlay);
