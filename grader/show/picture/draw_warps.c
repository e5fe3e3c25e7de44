// Pictures of how warps use the hardware.
#include "device/memory/shape.h"
#include "show/picture/drawing.h"
#include "show/picture/warps.h"

#include <inttypes.h>

enum { WORD = 4, BANKS = 32, LABEL_WIDTH = 9, SECTOR_WIDTH = SECTOR_BYTES / WORD + 2 };

static void start_caption(Drawing *drawing, const WarpRequest *request) {
    const PictureAccess *site = request_site(drawing->picture, request);
    text_printf(&drawing->caption, "One warp %s %s", verb_of_access(site->kind),
                drawing->picture->arrays.items[site->array].name);
    if (site->line)
        text_printf(&drawing->caption, " at line %d", site->line);
    drawing_end_caption(drawing);
    drawing->is_also_on_page = true;
}

static void explain_cost(Drawing *drawing, RequestCost cost, const char *unit) {
    text_printf(drawing_legend(drawing), "%u %s, ", cost.taken, unit);
    if (cost.taken > cost.fewest)
        text_printf(&drawing->legend, "where %u would do", cost.fewest);
    else
        text_append(&drawing->legend, "the fewest possible");
}

// ---- Sectors ----

// The lowest sector after `previous` that a lane uses, or INT64_MAX.
static int64_t next_sector(const Picture *picture, const WarpRequest *request, int64_t previous) {
    int64_t next = INT64_MAX;
    FOR_EACH_LANE (lane, request_lanes(picture, request)) {
        int64_t sector = element_at(request_offset(picture, request, (int)lane), SECTOR_BYTES);
        next = sector > previous && sector < next ? sector : next;
    }
    return next;
}

static void draw_sector(Drawing *drawing, const WarpRequest *request, int64_t sector, int left) {
    const Picture *picture = drawing->picture;
    const PictureAccess *site = request_site(picture, request);
    Canvas *canvas = &drawing->canvas;
    canvas_print(
        canvas, 0, left + 1, PAINT_NONE, "%" PRId64,
        element_at(sector * SECTOR_BYTES, picture->arrays.items[site->array].element_bytes));
    canvas_print(canvas, 1, left, PAINT_DIM, "[........]");
    uint32_t lanes = 0;
    FOR_EACH_LANE (lane, request_lanes(picture, request)) {
        int64_t offset = request_offset(picture, request, (int)lane) - sector * SECTOR_BYTES;
        if (offset < 0 || offset >= SECTOR_BYTES)
            continue;
        lanes |= 1u << lane;
        canvas_fill(canvas, 1, left + 1 + (int)offset / WORD, ((int)site->bytes + WORD - 1) / WORD,
                    (Dot){'#', PAINT_BLOCK});
    }
    uint32_t first = first_lane(lanes), last = 31 - (uint32_t)__builtin_clz(lanes);
    bool is_run = last - first + 1 == count_lanes(lanes);
    canvas_print(canvas, 2, left + 1, PAINT_NONE,
                 first == last             ? "%u"
                 : is_run                  ? "%u-%u"
                 : count_lanes(lanes) == 2 ? "%u,%u"
                                           : "%u,..,%u",
                 first, last);
}

bool draw_sectors(Drawing *drawing, int line) {
    const WarpRequest *request = picture_worst_request(drawing->picture, false, line);
    RequestCost cost = request ? request_cost(drawing->picture, request) : (RequestCost){0};
    if (!request || (line && cost.taken <= cost.fewest))
        return false;
    canvas_print(&drawing->canvas, 0, 0, PAINT_DIM, "element");
    canvas_print(&drawing->canvas, 1, 0, PAINT_DIM, "sector");
    canvas_print(&drawing->canvas, 2, 0, PAINT_DIM, "lanes");
    int left = LABEL_WIDTH;
    uint32_t drawn = 0;
    int64_t sector = next_sector(drawing->picture, request, INT64_MIN);
    for (; sector != INT64_MAX && left + 2 * SECTOR_WIDTH <= drawing->columns; drawn++) {
        draw_sector(drawing, request, sector, left);
        int64_t next = next_sector(drawing->picture, request, sector);
        left += SECTOR_WIDTH + (next != sector + 1);
        sector = next;
    }
    if (drawn < cost.taken)
        canvas_print(&drawing->canvas, 1, left, PAINT_NONE, " +%u more", cost.taken - drawn);
    start_caption(drawing, request);
    explain_cost(drawing, cost, cost.taken == 1 ? "sector of 32 bytes" : "sectors of 32 bytes");
    text_append(drawing_legend(drawing), "# used; . moved for nothing");
    return true;
}

// ---- Banks ----

// How many different words the warp wants from each bank. Returns the most.
static int count_words(const Picture *picture, const WarpRequest *request, int depths[BANKS]) {
    Map seen = {0};
    int deepest = 0;
    FOR_EACH_LANE (lane, request_lanes(picture, request)) {
        for (uint32_t byte = 0; byte < request_site(picture, request)->bytes; byte += WORD) {
            int64_t offset = request_offset(picture, request, (int)lane) + byte;
            uint64_t word = (uint64_t)element_at(offset, WORD);
            if ((*map_slot(&seen, word))++ == 0 && ++depths[word % BANKS] > deepest)
                deepest++;
        }
    }
    map_free(&seen);
    return deepest;
}

bool draw_banks(Drawing *drawing, int line) {
    enum { MOST_PASSES_SHOWN = 4 };
    const WarpRequest *request = picture_worst_request(drawing->picture, true, line);
    RequestCost cost = request ? request_cost(drawing->picture, request) : (RequestCost){0};
    if (!request || (line && cost.taken <= cost.fewest))
        return false;
    Canvas *canvas = &drawing->canvas;
    int depths[BANKS] = {0}, deepest = count_words(drawing->picture, request, depths);
    int spacing = drawing->columns >= LABEL_WIDTH + 2 * BANKS ? 2 : 1;
    canvas_print(canvas, 0, 0, PAINT_DIM, "bank");
    for (int bank = 0; bank < BANKS; bank += 4)
        canvas_print(canvas, 0, LABEL_WIDTH + spacing * bank, PAINT_NONE, "%d", bank);
    for (int row = 1; row <= deepest && row <= MOST_PASSES_SHOWN; row++) {
        int pass = row == MOST_PASSES_SHOWN ? deepest : row;
        if (row == MOST_PASSES_SHOWN - 1 && deepest > MOST_PASSES_SHOWN) {
            canvas_print(canvas, row, 0, PAINT_DIM, "...");
            continue;
        }
        canvas_print(canvas, row, 0, PAINT_DIM, "pass %d", pass);
        Dot used = {'#', pass > (int)cost.fewest ? PAINT_MISTAKE : PAINT_BLOCK};
        for (int bank = 0; bank < BANKS; bank++)
            canvas_fill(canvas, row, LABEL_WIDTH + spacing * bank, 1,
                        depths[bank] >= pass ? used : dot_of_mark(MARK_NONE));
    }
    start_caption(drawing, request);
    explain_cost(drawing, cost, cost.taken == 1 ? "pass" : "passes");
    text_append(drawing_legend(drawing), "# a bank serves one word; . it is idle");
    return true;
}

// ---- Steps ----

static void draw_step(Drawing *drawing, const Step *step, int row, uint32_t per_character) {
    enum { NAME_WIDTH = 10, BAR_LEFT = 10 + NAME_WIDTH };
    const Picture *picture = drawing->picture;
    const PictureAccess *site = &picture->sites.items[step->site];
    canvas_print(&drawing->canvas, row, 0, PAINT_DIM, "line %-3d %.*s", site->line, NAME_WIDTH,
                 picture->arrays.items[site->array].name);
    uint32_t size = (uint32_t)picture_block_size(picture, 0);
    int left = BAR_LEFT;
    for (uint32_t first = 0; first < size; first += per_character) {
        uint32_t threads = size - first < per_character ? size - first : per_character, busy = 0;
        for (uint32_t thread = first; thread < first + threads; thread++)
            busy += step->lanes[thread / LANES] >> thread % LANES & 1;
        left += first && first % LANES == 0 && per_character <= LANES / 4;
        canvas_fill(&drawing->canvas, row, left++, 1,
                    busy == threads ? (Dot){'#', PAINT_BLOCK}
                    : busy          ? (Dot){':', PAINT_BLOCK + 1}
                                    : dot_of_mark(MARK_NONE));
    }
    canvas_print(&drawing->canvas, row, left, PAINT_NONE, " %4u%s", step->threads,
                 site->kind == SIM_ATOMIC ? " atomic" : "");
}

bool draw_steps(Drawing *drawing) {
    Steps steps = picture_steps(drawing->picture);
    if (!steps.count)
        return false;
    uint32_t per_character = (uint32_t)(picture_block_size(drawing->picture, 0) + 31) / 32;
    per_character = per_character == 1 ? 1 : 2u << (31 - __builtin_clz(per_character - 1));
    int rows = steps.count < (size_t)drawing->rows ? (int)steps.count : drawing->rows;
    for (int row = 0; row < rows; row++)
        if (row == rows - 2 && (size_t)rows < steps.count)
            canvas_print(&drawing->canvas, row, 0, PAINT_DIM, "... %zu more steps",
                         steps.count - (size_t)rows + 1);
        else
            draw_step(drawing, row == rows - 1 ? LIST_LAST(&steps) : &steps.items[row], row,
                      per_character);
    text_append(&drawing->caption, "Which threads of block 0 write at each step");
    drawing_end_caption(drawing);
    text_printf(drawing_legend(drawing), "a character is %u thread%s: # all write, : some, . none",
                per_character, plural(per_character));
    if (per_character <= LANES / 4)
        text_append(drawing_legend(drawing), "a group is a warp");
    LIST_FREE(&steps);
    return true;
}

// ---- Occupancy ----

bool draw_occupancy(Drawing *drawing) {
    static const char *const limits[] = {[OCCUPANCY_LIMITED_BY_THREADS] = "threads",
                                         [OCCUPANCY_LIMITED_BY_BLOCKS] = "blocks",
                                         [OCCUPANCY_LIMITED_BY_REGISTERS] = "registers",
                                         [OCCUPANCY_LIMITED_BY_SHARED_MEMORY] = "shared memory"};
    const Picture *picture = drawing->picture;
    if (!picture->launches.count || !picture->launches.items->occupancy.blocks)
        return false;
    Occupancy occupancy = picture->launches.items->occupancy;
    int left = canvas_print(&drawing->canvas, 0, 0, PAINT_DIM, "[");
    for (int warp = 0; warp < occupancy.max_warps; warp++) {
        int block = warp / (occupancy.warps / occupancy.blocks);
        canvas_fill(&drawing->canvas, 0, left++, 1,
                    warp < occupancy.warps
                        ? (Dot){(char)('A' + block % 26), paint_of_block((uint64_t)block)}
                        : dot_of_mark(MARK_GAP));
    }
    canvas_print(&drawing->canvas, 0, left, PAINT_DIM, "] %.0f%%",
                 100 * occupancy_share(occupancy));
    text_printf(&drawing->caption, "How your blocks fill one multiprocessor of the %s",
                picture->device);
    drawing_end_caption(drawing);
    text_printf(
        drawing_legend(drawing),
        "a letter is a warp of one block; _ an empty place; it holds %d block%s, with %d of %d "
        "warps, before it runs out of %s",
        occupancy.blocks, plural((uint64_t)occupancy.blocks), occupancy.warps, occupancy.max_warps,
        limits[occupancy.limit]);
    return true;
}
