// Pictures of who did what: the two sides of a race, the host's calls, and threads that print.
#include "device/execute/lanes.h"
#include "show/picture/drawing.h"
#include "show/picture/warps.h"

#include <inttypes.h>
#include <string.h>

// ---- A race ----

enum { MOST_ELEMENTS = 8, RACE_LABEL_WIDTH = 18, MOST_SIDES = 4, MOST_ROUNDS_TRIED = 16 };

// The threads that one site brings to one element.
typedef struct {
    uint64_t threads[2];
    int count; // 3 for more
} Visitors;

typedef struct {
    const PictureAccess *site;
    Visitors elements[MOST_ELEMENTS];
} Side;

static void add_visitor(Visitors *visitors, uint64_t thread) {
    for (int i = 0; i < visitors->count && i < 2; i++)
        if (visitors->threads[i] == thread)
            return;
    if (visitors->count < 2)
        visitors->threads[visitors->count] = thread;
    visitors->count += visitors->count < 3;
}

// In shared memory, only what one block does between two barriers can race.
static Side gather_side(const Picture *picture, const WarpRequest *blamed,
                        const PictureAccess *site, int64_t first) {
    Side side = {.site = site};
    bool is_shared = picture->arrays.items[site->array].is_shared;
    LIST_FOR_EACH (request, &picture->requests) {
        if (request_site(picture, request) != site || request->launch != blamed->launch ||
            (is_shared && (request->round != blamed->round ||
                           request_block(picture, request) != request_block(picture, blamed))))
            continue;
        FOR_EACH_LANE (lane, request_lanes(picture, request)) {
            int64_t index = element_at(request_offset(picture, request, (int)lane),
                                       request_site(picture, blamed)->bytes);
            if (index >= first && index < first + MOST_ELEMENTS)
                add_visitor(&side.elements[index - first], request->thread + lane);
        }
    }
    return side;
}

// What the sites on a race's two lines do to the elements around its own.
typedef struct {
    uint32_t launch;
    const PictureArray *array;
    bool names_blocks;
    int64_t first, count;
    int focus; // the race's element is first + focus
    Side sides[MOST_SIDES];
    int side_count;
} Meeting;

// Returns whether a thread that writes the element meets another.
static bool gather_meeting(const Picture *picture, const Finding *finding,
                           const WarpRequest *blamed, Meeting *meeting) {
    const PictureAccess *own = request_site(picture, blamed);
    const PictureArray *array = &picture->arrays.items[own->array];
    int focus = finding->index < 2 ? (int)finding->index : 2;
    *meeting =
        (Meeting){.launch = blamed->launch,
                  .array = array,
                  .names_blocks = !array->is_shared &&
                                  dim3_volume(picture->launches.items[blamed->launch].grid) > 1,
                  .first = finding->index - focus,
                  .count = (int64_t)(array->bytes / own->bytes),
                  .focus = focus};
    Visitors all = {0};
    bool has_write = false;
    LIST_FOR_EACH (site, &picture->sites) {
        if (site->array != own->array || meeting->side_count == MOST_SIDES || focus < 0 ||
            (site->line != finding->place.line && site->line != finding->other_place.line))
            continue;
        Side side = gather_side(picture, blamed, site, meeting->first);
        for (int i = 0; i < side.elements[focus].count && i < 2; i++)
            add_visitor(&all, side.elements[focus].threads[i]);
        if (side.elements[focus].count) {
            meeting->sides[meeting->side_count++] = side;
            has_write |= site->kind != SIM_READ;
        }
    }
    return has_write && all.count > 1;
}

// The caller frees the text.
static char *describe_visitors(const Picture *picture, const Meeting *meeting, Visitors visitors) {
    Text text = {0};
    for (int i = 0; i < visitors.count && i < 2; i++) {
        text_append(&text, i ? "+" : "");
        if (meeting->names_blocks)
            text_printf(&text, "b%s:",
                        block_text(picture, meeting->launch, visitors.threads[i], true).text);
        text_printf(&text, "t%s",
                    thread_text(picture, meeting->launch, visitors.threads[i], true).text);
    }
    text_append(&text, visitors.count > 2 ? "+.." : visitors.count ? "" : ".");
    return text_take(&text);
}

// Returns the column after it, or `left` if it does not fit.
static int draw_meeting_at(Drawing *drawing, const Meeting *meeting, int column, int left) {
    char *texts[MOST_SIDES + 1] = {xformat("%-3" PRId64, meeting->first + column)};
    int width = (int)strlen(texts[0]);
    for (int i = 0; i < meeting->side_count; i++) {
        texts[1 + i] =
            describe_visitors(drawing->picture, meeting, meeting->sides[i].elements[column]);
        width = (int)strlen(texts[1 + i]) > width ? (int)strlen(texts[1 + i]) : width;
    }
    bool is_focus = column == meeting->focus;
    bool fits = is_focus || left + width * (column < meeting->focus ? 3 : 1) <= drawing->columns;
    for (int row = 0; row <= meeting->side_count; row++) {
        int paint = !row || *texts[row] == '.' ? PAINT_NONE
                    : is_focus                 ? PAINT_MISTAKE
                                               : PAINT_BLOCK;
        if (fits)
            canvas_print(&drawing->canvas, row, left, paint, "%s", texts[row]);
        free(texts[row]);
    }
    if (is_focus)
        canvas_print(&drawing->canvas, 1 + meeting->side_count, left, PAINT_NONE,
                     "^ in either order");
    return fits ? left + width + 2 : left;
}

bool draw_race(Drawing *drawing, const Finding *finding) {
    const Picture *picture = drawing->picture;
    const WarpRequest *blamed = picture_blamed_request(picture, finding, NULL);
    Meeting meeting;
    for (int tries = 1; blamed && !gather_meeting(picture, finding, blamed, &meeting); tries++)
        blamed =
            tries < MOST_ROUNDS_TRIED ? picture_blamed_request(picture, finding, blamed) : NULL;
    if (!blamed) // the other side may be in another launch
        return false;
    canvas_print(&drawing->canvas, 0, 0, PAINT_DIM, "element");
    for (int i = 0; i < meeting.side_count; i++)
        canvas_print(&drawing->canvas, 1 + i, 0, PAINT_DIM, "line %d %s",
                     meeting.sides[i].site->line, verb_of_access(meeting.sides[i].site->kind));
    for (int column = 0, left = RACE_LABEL_WIDTH; column < MOST_ELEMENTS; column++)
        if (meeting.first + column < meeting.count)
            left = draw_meeting_at(drawing, &meeting, column, left);
    text_printf(&drawing->caption, "Which threads meet in %s%s", meeting.array->name,
                meeting.array->is_shared ? " between barriers" : "");
    drawing_end_caption(drawing);
    if (picture->launches.items[meeting.launch].block.y > 1)
        text_append(drawing_legend(drawing), "t1,0 is thread (1, 0)");
    if (meeting.names_blocks)
        text_append(drawing_legend(drawing), "b is its block");
    return true;
}

// ---- The host's calls ----

enum { CALL_LEFT = 10, HOST_LEFT = 31, ARROW_LEFT = 38, DEVICE_LEFT = 43 };

static void draw_event(Drawing *drawing, const Event *event, int row, bool is_blamed) {
    Canvas *canvas = &drawing->canvas;
    canvas_print(canvas, row, 2, PAINT_DIM, event->line ? "line %d" : " ", event->line);
    if (is_blamed)
        canvas_print(canvas, row, 0, PAINT_MISTAKE, ">");
    canvas_print(canvas, row, CALL_LEFT + 1, PAINT_NONE, "%.*s", HOST_LEFT - CALL_LEFT - 2,
                 event->call);
    canvas_print(canvas, row, HOST_LEFT, PAINT_BLOCK, "%.*s", ARROW_LEFT - HOST_LEFT - 1,
                 event->host);
    if (event->kind == EVENT_UPLOAD || event->kind == EVENT_DOWNLOAD)
        canvas_print(canvas, row, ARROW_LEFT, PAINT_NONE,
                     event->kind == EVENT_UPLOAD ? "--->" : "<---");
    int end = canvas_print(canvas, row, DEVICE_LEFT, PAINT_BLOCK + 1, "%s", event->device);
    if (event->is_leaked || event->has_failed)
        canvas_print(canvas, row, end + (end > DEVICE_LEFT), PAINT_MISTAKE,
                     event->is_leaked ? "never freed" : "failed");
    else if (event->bytes)
        canvas_print(canvas, row, end, PAINT_DIM, ", %" PRIu64 " bytes", event->bytes);
}

bool draw_calls(Drawing *drawing, const Finding *finding) {
    const Picture *picture = drawing->picture;
    bool is_about_frees = finding->id == FINDING_LEAK || finding->id == FINDING_BAD_FREE ||
                          finding->id == FINDING_USE_AFTER_FREE;
    bool shows_all = is_about_frees || (int)picture->events.count < drawing->rows;
    LIST(const Event *) shown = {0};
    size_t blamed = 0, room = (size_t)drawing->rows - 1;
    LIST_FOR_EACH (event, &picture->events) {
        blamed = event->line == finding->place.line && !blamed ? shown.count : blamed;
        if (shows_all || event->line == finding->place.line ||
            (event->kind != EVENT_ALLOCATE && !starts_with(event->call, "cudaFree")))
            LIST_PUSH(&shown, event);
    }
    if (!shown.count)
        return false;
    size_t first = blamed >= room ? blamed + 1 - room : 0, count = 0;
    canvas_print(&drawing->canvas, 0, HOST_LEFT, PAINT_DIM, "%-*sGPU", DEVICE_LEFT - HOST_LEFT,
                 "CPU");
    for (; count < room && first + count < shown.count; count++) {
        const Event *event = shown.items[first + count];
        draw_event(drawing, event, 1 + (int)count,
                   event->line && event->line == finding->place.line);
    }
    drawing->is_also_on_page = true;
    text_printf(&drawing->caption, "Your CUDA calls in order%s%s:", *picture->call ? ", with " : "",
                picture->call);
    if (count < picture->call_count)
        text_printf(drawing_legend(drawing), "%zu of %" PRIu64 " calls", count,
                    picture->call_count);
    LIST_FREE(&shown);
    return true;
}

// ---- Threads that print ----

enum { PRINT_LABEL_WIDTH = 10, PRINT_WIDTH = 6, MOST_BLOCKS_SHOWN = 8 };

// The numbers in a line tell one thread's from another's.
static void draw_print(Drawing *drawing, uint32_t launch, uint64_t thread, int row, int left) {
    const Picture *picture = drawing->picture;
    Text numbers = {0};
    int count = 0;
    LIST_FOR_EACH (print, &picture->prints) {
        if (print->launch != launch || print->thread != thread || count++)
            continue;
        for (const char *at = print->text; *(at += strcspn(at, "0123456789"));) {
            size_t digits = strspn(at, "0123456789");
            text_printf(&numbers, "%s%.*s", numbers.length ? "," : "", (int)digits, at);
            at += digits;
        }
    }
    if (count == 1)
        canvas_print(&drawing->canvas, row, left,
                     paint_of_block(thread / picture_block_size(picture, launch)), "%.*s",
                     PRINT_WIDTH - 1, numbers.length ? numbers.data : "*");
    else
        canvas_print(&drawing->canvas, row, left, PAINT_MISTAKE, count ? "%dx" : "none", count);
    text_free(&numbers);
}

bool draw_prints(Drawing *drawing) {
    const Picture *picture = drawing->picture;
    if (!picture->prints.count)
        return false;
    uint32_t launch = picture->prints.items->launch;
    uint64_t blocks = dim3_volume(picture->launches.items[launch].grid);
    uint64_t threads = picture_block_size(picture, launch);
    int rows = drawing->rows - 1 < MOST_BLOCKS_SHOWN ? drawing->rows - 1 : MOST_BLOCKS_SHOWN;
    rows = blocks < (uint64_t)rows ? (int)blocks : rows;
    int columns = (drawing->columns - PRINT_LABEL_WIDTH) / PRINT_WIDTH;
    columns = threads < (uint64_t)columns ? (int)threads : columns;
    canvas_print(&drawing->canvas, 0, 0, PAINT_DIM, "thread");
    for (int column = 0; column < columns; column++) {
        int left = PRINT_LABEL_WIDTH + column * PRINT_WIDTH;
        canvas_print(&drawing->canvas, 0, left, PAINT_NONE, "%d", column);
        for (int row = 0; row < rows; row++) {
            canvas_print(&drawing->canvas, 1 + row, 0, PAINT_DIM, "block %d", row);
            draw_print(drawing, launch, (uint64_t)row * threads + (uint64_t)column, 1 + row, left);
        }
    }
    text_append(&drawing->caption, "The numbers in each thread's line");
    drawing_end_caption(drawing);
    if ((uint64_t)rows * (uint64_t)columns < blocks * threads)
        text_printf(drawing_legend(drawing), "%d of %" PRIu64 " threads", rows * columns,
                    blocks * threads);
    return true;
}
