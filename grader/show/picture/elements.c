#include "show/picture/elements.h"

#include "device/execute/lanes.h"
#include "show/picture/calls.h"

#include <string.h>

enum { MARGIN = 4096, LARGEST_MAP = 1 << 22, LARGEST_OVERLAY = 1 << 20, MOST_TEXTS = 1 << 16 };

Cell element_map_at(const ElementMap *map, int64_t index) {
    return index >= map->first && index < map->end ? map->cells[index - map->first] : (Cell){0};
}

int64_t element_map_focus(const ElementMap *map) {
    for (int64_t index = map->first; index < map->end; index++)
        if (element_map_at(map, index).mark >= MARK_WRONG)
            return index;
    return 0;
}

void element_map_free(ElementMap *map) {
    free(map->cells);
    *map = (ElementMap){0};
}

static ElementMap empty_map(const char *name, int64_t count) {
    return (ElementMap){.name = name,
                        .rows = 1,
                        .columns = (size_t)count,
                        .count = count,
                        .first = -MARGIN,
                        .end = count + MARGIN,
                        .cells = xcalloc((size_t)(count + 2 * MARGIN), sizeof(Cell))};
}

// Counts the marks, and drops the empty margins.
static void finish_map(ElementMap *map) {
    int64_t first = map->first;
    while (first < 0 && !element_map_at(map, first).has_thread)
        first++;
    while (map->end > map->count && !element_map_at(map, map->end - 1).has_thread)
        map->end--;
    memmove(map->cells, map->cells + (first - map->first),
            (size_t)(map->end - first) * sizeof(Cell));
    map->first = first;
    for (int64_t index = first; index < map->end; index++) {
        map->marks[element_map_at(map, index).mark]++;
        map->wrong += element_map_at(map, index).is_wrong;
    }
}

static void visit(ElementMap *map, int64_t index, Cell visitor, bool is_reading) {
    if (index < map->first || index >= map->end) {
        map->far_overruns += visitor.mark == MARK_OVERRUN;
        return;
    }
    Cell *cell = &map->cells[index - map->first];
    bool is_same_launch = cell->has_thread && cell->launch == visitor.launch;
    if (is_same_launch && (is_reading || cell->mark == MARK_OVERRUN))
        return;
    if (is_same_launch && cell->thread != visitor.thread && !visitor.is_atomic && !cell->is_atomic)
        visitor.mark = MARK_TWICE;
    visitor.mark = cell->mark > visitor.mark ? cell->mark : visitor.mark;
    *cell = visitor;
}

RequestFilter filter_like(const Picture *picture, const WarpRequest *request) {
    const PictureAccess *site = request_site(picture, request);
    return (RequestFilter){site->array, site->line, (int)request->launch, site->kind == SIM_READ,
                           request_block(picture, request)};
}

static bool passes(const Picture *picture, const WarpRequest *request, RequestFilter filter) {
    const PictureAccess *site = request_site(picture, request);
    return site->array == filter.array && (site->kind == SIM_READ) == filter.is_reading &&
           (!filter.line || site->line == filter.line) &&
           (filter.launch == NO_INDEX || (uint32_t)filter.launch == request->launch) &&
           (!picture->arrays.items[site->array].is_shared ||
            request_block(picture, request) == filter.block);
}

static bool is_outside(const PictureArray *array, int64_t offset, uint32_t bytes) {
    return offset < 0 || (uint64_t)offset + bytes > array->bytes;
}

// What lies between the last element and the end of a larger buffer is padding, and left out.
static void add_requests(ElementMap *map, const Picture *picture, RequestFilter filter,
                         uint32_t element_bytes) {
    const PictureArray *array = &picture->arrays.items[filter.array];
    LIST_FOR_EACH (request, &picture->requests) {
        if (!passes(picture, request, filter))
            continue;
        const PictureAccess *site = request_site(picture, request);
        uint32_t step = site->bytes < element_bytes ? site->bytes : element_bytes;
        FOR_EACH_LANE (lane, request_lanes(picture, request)) {
            for (uint32_t byte = 0; byte < site->bytes; byte += step) {
                int64_t offset = request_offset(picture, request, (int)lane) + byte;
                int64_t index = element_at(offset, element_bytes);
                Cell visitor = {.thread = request->thread + lane,
                                .launch = request->launch,
                                .mark = is_outside(array, offset, step) ? MARK_OVERRUN : MARK_FINE,
                                .has_thread = true,
                                .is_atomic = site->kind == SIM_ATOMIC};
                bool is_part = site->bytes < element_bytes; // threads may share a struct's fields
                // Between barriers, any thread may write a shared element again.
                if (index < map->count || visitor.mark == MARK_OVERRUN)
                    visit(map, index, visitor,
                          filter.is_reading || array->is_shared ||
                              (is_part && visitor.mark == MARK_FINE));
            }
        }
    }
}

ElementMap element_map_of(const Picture *picture, RequestFilter filter, uint32_t element_bytes) {
    const PictureArray *array = &picture->arrays.items[filter.array];
    if (array->bytes / element_bytes > LARGEST_MAP)
        return (ElementMap){0};
    ElementMap map = empty_map(array->name, (int64_t)(array->bytes / element_bytes));
    add_requests(&map, picture, filter, element_bytes);
    finish_map(&map);
    return map;
}

void element_map_mark_gaps(ElementMap *map) {
    for (int64_t index = 0; index < map->count; index++) {
        Cell *cell = &map->cells[index - map->first];
        map->marks[MARK_GAP] += cell->mark == MARK_NONE;
        cell->mark = cell->mark == MARK_NONE ? MARK_GAP : cell->mark;
    }
}

// ---- The result ----

// The buffer that was copied to the result. Failing that, the last one written, preferably of the
// result's size.
static int guess_result_array(Picture *picture, const CallView *call) {
    int guess = NO_INDEX;
    LIST_FOR_EACH (copy, &call->result->trace.copies) {
        if (copy->to_argument == call->answer->argument) {
            picture->was_copied_back = true;
            guess = picture_array_at(picture, copy->from);
        }
    }
    // Among several results, or for one that cannot be told by its values, size says too little.
    if (guess != NO_INDEX || !problem_is_of_words(call->problem))
        return guess;
    bool has_size = false;
    LIST_FOR_EACH (request, &picture->requests) {
        const PictureAccess *site = request_site(picture, request);
        const PictureArray *array = &picture->arrays.items[site->array];
        bool fits = array->bytes == argument_bytes(call->answer->array);
        if (site->kind != SIM_READ && !array->is_shared && (fits || !has_size)) {
            guess = site->array;
            has_size = fits;
        }
    }
    return guess;
}

// The grader knows stores by their values, which shows whether the buffer has the result's layout:
// it may be pitched, hold doubles, or be one of several that each take a part.
static bool has_result_layout(const ElementMap *map, const PictureArray *array,
                              const StoreLog *stores, size_t element_bytes) {
    size_t agreeing = 0, disagreeing = 0;
    LIST_FOR_EACH (store, &stores->stores) {
        if (store->element == NO_ELEMENT)
            continue;
        uint64_t offset = store->address - array->address;
        if (offset < array->bytes && offset / element_bytes == store->element)
            agreeing++;
        else if (offset < array->bytes || !element_map_at(map, store->element).has_thread)
            disagreeing++;
    }
    return 16 * disagreeing <= agreeing;
}

static void add_matched_stores(ElementMap *map, const StoreLog *stores) {
    LIST_FOR_EACH (launch, &stores->launches) {
        for (size_t i = launch->first; i < launch->end; i++) {
            const Store *store = &stores->stores.items[i];
            Cell visitor = {.thread = store->thread,
                            .launch = (uint32_t)(launch - stores->launches.items),
                            .mark = MARK_FINE,
                            .has_thread = true,
                            .is_atomic = store->is_atomic};
            if (store->element != NO_ELEMENT)
                visit(map, store->element, visitor, false);
        }
    }
}

static const char *keep_owned(Picture *picture, char *text) {
    const char *kept = picture_keep(picture, text);
    free(text);
    return kept;
}

static void take_values(Picture *picture, const Answer *answer, const void *actual) {
    const Argument *result = answer->array;
    size_t count = argument_elements(result);
    bool needs_text = result->type == TYPE_STRUCT || argument_element_bytes(result) == 8;
    if (needs_text && count > MOST_TEXTS)
        return;
    picture->actual = xcalloc(count, sizeof(double));
    picture->expected = xcalloc(count, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        picture->actual[i] = (double)argument_value(result, actual, i);
        picture->expected[i] = result->judge
                                   ? picture->actual[i]
                                   : (double)answer_value(answer, i, scalar_first(result));
    }
    picture->actual_texts = needs_text ? xcalloc(count, sizeof(char *)) : NULL;
    picture->expected_texts = needs_text ? xcalloc(count, sizeof(char *)) : NULL;
    for (size_t i = 0; needs_text && i < count; i++) {
        const void *element = argument_element(result, actual, i);
        picture->actual_texts[i] = keep_owned(picture, argument_format_element(result, element));
        if (!result->judge && !answer_accepts(answer, i, element, NULL))
            picture->expected_texts[i] = keep_owned(picture, answer_format(answer, i));
    }
}

// A gap is claimed only where every write is known, or the element is as it was at the start.
static void mark_values(Picture *picture, const CallView *call) {
    const Argument *result = call->answer->array;
    const void *actual = call->actual[call->answer->argument];
    ElementMap *map = &picture->result;
    bool knows_writes = picture->result_array != NO_INDEX && !picture->lacks_writes;
    picture->is_judged = result->judge != NULL;
    take_values(picture, call->answer, actual);
    for (size_t i = 0; i < argument_elements(result); i++) {
        Cell *cell = &map->cells[(int64_t)i - map->first];
        Scalar wrong = scalar_first(result);
        cell->is_wrong =
            result->judge
                ? call->mismatch->answer == call->answer && call->mismatch->index == i
                : !answer_accepts(call->answer, i, argument_element(result, actual, i), &wrong);
        bool is_gap = knows_writes || argument_is_unset(result, actual, i, wrong);
        if (!cell->has_thread && cell->is_wrong)
            cell->mark = is_gap ? MARK_GAP : MARK_WRONG;
        else if (!cell->has_thread)
            cell->mark = result->judge ? MARK_NONE : MARK_UNTRACED;
        else if (cell->is_wrong && cell->mark == MARK_FINE)
            cell->mark = MARK_WRONG;
    }
}

void picture_map_result(Picture *picture, const CallView *call) {
    const Argument *result = call->answer->array;
    const char *name = picture_keep(picture, result->name);
    uint32_t size = (uint32_t)argument_element_bytes(result);
    ElementMap *map = &picture->result;
    *map = empty_map(name, (int64_t)argument_elements(result));
    int index = guess_result_array(picture, call);
    if (index != NO_INDEX)
        add_requests(map, picture, (RequestFilter){.array = index, .launch = NO_INDEX}, size);
    if (index != NO_INDEX &&
        has_result_layout(map, &picture->arrays.items[index], call->stores, size)) {
        picture->result_array = index;
        picture->arrays.items[index].element_bytes = size;
    } else {
        element_map_free(map);
        *map = empty_map(name, (int64_t)argument_elements(result));
        add_matched_stores(map, call->stores);
    }
    map->rows = result->rows;
    map->columns = result->columns;
    map->is_matrix = result->is_matrix;
    if (picture->has_returned)
        mark_values(picture, call);
    finish_map(map);
}

// ---- The grid over a matrix ----

// Returns whether the threads inside the matrix wrote their own elements, and marks the others.
static bool try_overlay(const Picture *picture, GridOverlay *overlay) {
    const PictureLaunch *launch = &picture->launches.items[overlay->launch];
    const LoggedLaunch shape = {.grid = launch->grid, .block = launch->block};
    const ElementMap *map = &picture->result;
    RequestFilter filter = {.array = picture->result_array, .launch = (int)overlay->launch};
    size_t at_home = 0;
    LIST_FOR_EACH (request, &picture->requests) {
        uint32_t lanes = passes(picture, request, filter) ? request_lanes(picture, request) : 0;
        FOR_EACH_LANE (lane, lanes) {
            Dim3 position = stores_grid_position(&shape, request->thread + lane);
            size_t row = overlay->x_is_row ? position.x : position.y;
            size_t column = overlay->x_is_row ? position.y : position.x;
            int64_t index = element_at(request_offset(picture, request, (int)lane),
                                       picture->arrays.items[picture->result_array].element_bytes);
            if (row >= map->rows || column >= map->columns)
                overlay->strays[row * overlay->columns + column] =
                    index < 0 || index >= map->count ? MARK_OVERRUN : MARK_TWICE;
            else if (index == (int64_t)(row * map->columns + column))
                at_home++;
            else
                return false;
        }
    }
    return at_home > 0;
}

GridOverlay grid_overlay_of(const Picture *picture) {
    if (picture->result_array == NO_INDEX || picture->lacks_writes || !picture->result.is_matrix)
        return (GridOverlay){0};
    uint32_t last = (uint32_t)picture->launches.count - 1;
    Dim3 grid = picture->launches.items[last].grid, block = picture->launches.items[last].block;
    size_t width = (size_t)grid.x * block.x, height = (size_t)grid.y * block.y;
    if (grid.z * block.z > 1 || height == 1 || width > LARGEST_OVERLAY / height)
        return (GridOverlay){0};
    for (int x_is_row = 0; x_is_row <= 1; x_is_row++) {
        GridOverlay overlay = {.rows = x_is_row ? width : height,
                               .columns = x_is_row ? height : width,
                               .launch = last,
                               .x_is_row = x_is_row,
                               .strays = xcalloc(width * height, 1)};
        if (try_overlay(picture, &overlay))
            return overlay;
        grid_overlay_free(&overlay);
    }
    return (GridOverlay){0};
}

void grid_overlay_free(GridOverlay *overlay) {
    free(overlay->strays);
    *overlay = (GridOverlay){0};
}
