// Pictures of matrices, side by side.
#include "show/picture/drawing.h"
#include "show/picture/elements.h"
#include "show/picture/images.h"
#include "show/picture/warps.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BETWEEN = 3, LETTERS = 23, MOST_PANELS = 3, NAMED_WIDTH = 8 };

// A matrix on the canvas, below a row for its title. A character stands for several elements.
typedef struct {
    size_t rows, columns;
    size_t row_step, column_step;
    int left;
} Panel;

// The elements of one character.
typedef struct {
    size_t row, row_end, column, column_end;
} Patch;

static size_t steps_across(size_t extent, size_t step) {
    return (extent + step - 1) / step;
}

// A power of two, so that the edges of most blocks fall between characters.
static size_t step_to_fit(size_t extent, int room) {
    size_t step = 1;
    while (steps_across(extent, step) > (size_t)(room > 1 ? room : 1))
        step *= 2;
    return step;
}

static int panel_width(Panel panel) {
    return (int)steps_across(panel.columns, panel.column_step);
}

// Shades each character. Returns the column after the panel.
static int fill_panel(Drawing *drawing, Panel panel, Dot (*shade)(const void *, Patch),
                      const void *subject) {
    for (size_t row = 0; row < panel.rows; row += panel.row_step) {
        for (size_t column = 0; column < panel.columns; column += panel.column_step) {
            Patch patch = {row, row + panel.row_step, column, column + panel.column_step};
            patch.row_end = patch.row_end < panel.rows ? patch.row_end : panel.rows;
            patch.column_end = patch.column_end < panel.columns ? patch.column_end : panel.columns;
            canvas_fill(&drawing->canvas, 1 + (int)(row / panel.row_step),
                        panel.left + (int)(column / panel.column_step), 1, shade(subject, patch));
        }
    }
    return panel.left + panel_width(panel);
}

static void explain_scale(Drawing *drawing, Panel panel) {
    if (panel.row_step * panel.column_step > 1)
        text_printf(drawing_legend(drawing), "a character is %zu row%s by %zu column%s",
                    panel.row_step, plural(panel.row_step), panel.column_step,
                    plural(panel.column_step));
}

// ---- Who wrote the result ----

typedef struct {
    const Picture *picture;
    GridOverlay grid;
} Writers;

// Outside the matrix: the thread of the grid there, or without one, an overrun in the rows below.
static Cell cell_at(const Writers *writers, size_t row, size_t column) {
    const ElementMap *map = &writers->picture->result;
    const GridOverlay *grid = &writers->grid;
    if (column < map->columns && (row < map->rows || !grid->rows))
        return element_map_at(map, (int64_t)(row * map->columns + column));
    if (row < grid->rows && column < grid->columns)
        return (Cell){.mark = grid->strays[row * grid->columns + column]};
    return (Cell){0};
}

static Dot dot_of_block(const Picture *picture, Cell cell) {
    uint64_t block = cell_block(picture, cell);
    Dim3 position = dim3_position(picture->launches.items[cell.launch].grid, block);
    return (Dot){(char)('A' + block % LETTERS), paint_of_block(position.x + 3 * position.y)};
}

static Dot shade_writer(const void *subject, Patch patch) {
    const Writers *writers = subject;
    Cell gravest = {0};
    bool has_several = false;
    for (size_t row = patch.row; row < patch.row_end; row++) {
        for (size_t column = patch.column; column < patch.column_end; column++) {
            Cell cell = cell_at(writers, row, column);
            cell.mark = cell.mark == MARK_WRONG && cell.has_thread ? MARK_FINE : cell.mark;
            has_several |=
                cell.has_thread && gravest.has_thread &&
                cell_block(writers->picture, cell) != cell_block(writers->picture, gravest);
            gravest = cell.mark > gravest.mark ? cell : gravest;
        }
    }
    if (gravest.mark == MARK_FINE)
        return has_several ? (Dot){'=', PAINT_DIM} : dot_of_block(writers->picture, gravest);
    bool is_in_grid = patch.row < writers->grid.rows && patch.column < writers->grid.columns;
    return gravest.mark != MARK_NONE || is_in_grid ? dot_of_mark(gravest.mark) : (Dot){0};
}

static Dot shade_wrong(const void *subject, Patch patch) {
    const ElementMap *map = subject;
    for (size_t row = patch.row; row < patch.row_end; row++)
        for (size_t column = patch.column; column < patch.column_end; column++)
            if (element_map_at(map, (int64_t)(row * map->columns + column)).is_wrong)
                return dot_of_mark(MARK_WRONG);
    return (Dot){'o', PAINT_DIM};
}

// Returns the column after the labels.
static int label_rows(Drawing *drawing, Panel panel) {
    int width = snprintf(NULL, 0, "%zu", panel.rows - 1), end = 0;
    for (size_t row = 0; row < panel.rows; row += panel.row_step)
        end = canvas_print(&drawing->canvas, 1 + (int)(row / panel.row_step), 0, PAINT_DIM,
                           "%s %*zu ", row ? "   " : "row", width, row);
    return end;
}

// A small matrix has room for each element's thread. Returns the column after it.
static int name_threads(Drawing *drawing, Panel panel) {
    const Picture *picture = drawing->picture;
    for (size_t index = 0; index < panel.rows * panel.columns; index++) {
        Cell cell = element_map_at(&picture->result, (int64_t)index);
        int row = 1 + (int)(index / panel.columns);
        int left = panel.left + NAMED_WIDTH * (int)(index % panel.columns);
        if (cell.has_thread) {
            Dot dot = dot_of_block(picture, cell);
            left = canvas_print(&drawing->canvas, row, left, dot.paint, "%c:%s", dot.glyph,
                                thread_text(picture, cell.launch, cell.thread, true).text);
        }
        if (!cell.has_thread || cell.mark > MARK_WRONG)
            canvas_fill(&drawing->canvas, row, left, cell.has_thread ? 1 : 5,
                        dot_of_mark(cell.mark));
    }
    text_append(drawing_legend(drawing), "A:1,0 is thread (1, 0) of block A");
    return panel.left + NAMED_WIDTH * (int)panel.columns - 1;
}

static bool has_glyph(const Canvas *canvas, char glyph) {
    for (int row = 1; row < canvas->height; row++)
        for (int column = 0; column < CANVAS_COLUMNS; column++)
            if (canvas->dots[row][column].glyph == glyph)
                return true;
    return false;
}

static void explain_grid(Drawing *drawing) {
    text_append(drawing_legend(drawing), "a letter is a block");
    if (has_glyph(&drawing->canvas, '='))
        text_append(drawing_legend(drawing), "= several");
    if (drawing->picture->has_returned && has_glyph(&drawing->canvas, '.'))
        text_append(drawing_legend(drawing), ". threads with nothing to do");
}

bool draw_matrix(Drawing *drawing) {
    const ElementMap *map = &drawing->picture->result;
    Writers writers = {drawing->picture, grid_overlay_of(drawing->picture)};
    int room = drawing->columns - (int)strlen("row 1000 ");
    bool names_threads = (int)map->rows < drawing->rows && !map->marks[MARK_OVERRUN] &&
                         (int)map->columns * (NAMED_WIDTH + 1) + BETWEEN <= room;
    Panel panel = {.rows = map->rows, .columns = map->columns};
    if (!names_threads) {
        size_t rows =
            writers.grid.rows ? writers.grid.rows : steps_across((size_t)map->end, map->columns);
        panel.rows = rows > map->rows ? rows : map->rows;
        panel.columns = writers.grid.columns > map->columns ? writers.grid.columns : map->columns;
    }
    panel.row_step = step_to_fit(panel.rows, drawing->rows - 1);
    panel.column_step = step_to_fit(panel.columns, map->wrong ? (room - BETWEEN) / 2 : room);
    panel.left = label_rows(drawing, panel);
    int end = names_threads ? name_threads(drawing, panel)
                            : fill_panel(drawing, panel, shade_writer, &writers);
    int title_end = canvas_print(&drawing->canvas, 0, panel.left, PAINT_DIM, "%s (%zu x %zu)%s",
                                 map->name, map->rows, map->columns,
                                 writers.grid.rows && !names_threads ? " in the grid" : "");
    if (!names_threads)
        explain_grid(drawing);
    drawing_explain_marks(drawing, map, MARK_GAP);
    if (map->marks[MARK_UNTRACED])
        text_append(drawing_legend(drawing), "- right, but traced to no thread");
    if (map->wrong) {
        Panel values = {map->rows, map->columns, panel.row_step, panel.column_step,
                        (end > title_end ? end : title_end) + BETWEEN};
        canvas_print(&drawing->canvas, 0, values.left, PAINT_DIM, "values");
        fill_panel(drawing, values, shade_wrong, map);
        text_printf(drawing_legend(drawing), "x wrong (%zu); o right", map->wrong);
    }
    explain_scale(drawing, panel);
    text_printf(&drawing->caption, "Who wrote %s", map->name);
    drawing_end_caption(drawing);
    grid_overlay_free(&writers.grid);
    return true;
}

// ---- What one block loaded ----

typedef struct {
    const PictureArgument *input;
    uint32_t *counts;
} Loads;

static Dot shade_loads(const void *subject, Patch patch) {
    const Loads *loads = subject;
    uint32_t most = 0;
    for (size_t row = patch.row; row < patch.row_end; row++)
        for (size_t column = patch.column; column < patch.column_end; column++)
            if (loads->counts[row * loads->input->columns + column] > most)
                most = loads->counts[row * loads->input->columns + column];
    if (most > 9)
        return (Dot){'+', PAINT_MISTAKE};
    return most ? (Dot){(char)('0' + most), most == 1 ? PAINT_BLOCK : PAINT_BLOCK + 1}
                : dot_of_mark(MARK_NONE);
}

static int draw_input_loads(Drawing *drawing, const Loads *loads, Panel panel) {
    const PictureArgument *input = loads->input;
    uint64_t total = 0;
    for (size_t i = 0; i < input->rows * input->columns; i++)
        total += loads->counts[i];
    panel.rows = input->rows;
    panel.columns = input->columns;
    int end = fill_panel(drawing, panel, shade_loads, loads);
    int title_end = canvas_print(&drawing->canvas, 0, panel.left, PAINT_NONE,
                                 "%s: %" PRIu64 " loads", input->name, total);
    return end > title_end ? end : title_end;
}

bool draw_loads(Drawing *drawing) {
    const Picture *picture = drawing->picture;
    BlockChoice choice = picture_middle_block(picture);
    Loads inputs[MOST_PANELS];
    size_t count = 0, rows = 0, columns = 0;
    for (size_t i = 0; i < picture->arguments.count && count < MOST_PANELS; i++) {
        const PictureArgument *input = &picture->arguments.items[i];
        uint32_t *counts =
            picture->lacks_reads ? NULL : picture_count_loads(picture, choice, (int)i);
        if (!counts)
            continue;
        inputs[count++] = (Loads){input, counts};
        rows = input->rows > rows ? input->rows : rows;
        columns += input->columns;
    }
    if (!count)
        return false;
    Panel panel = {.row_step = step_to_fit(rows, drawing->rows - 1),
                   .column_step = step_to_fit(columns, drawing->columns - 5 * (int)count)};
    for (size_t i = 0; i < count; i++) {
        panel.left = draw_input_loads(drawing, &inputs[i], panel) + BETWEEN;
        free(inputs[i].counts);
    }
    text_printf(
        &drawing->caption, "What block %s loaded from global memory",
        position_text(picture->launches.items[choice.launch].grid, choice.block, false).text);
    drawing_end_caption(drawing);
    text_append(drawing_legend(drawing), "1-9 loads of one element; + more; . none");
    explain_scale(drawing, panel);
    return true;
}

// ---- Images ----

static Dot dot_of_brightness(double share) {
    static const char ramp[] = " .:-=+*#%@";
    if (isnan(share))
        return (Dot){'?', PAINT_MISTAKE};
    return (Dot){ramp[(int)(share * (sizeof ramp - 1))],
                 (uint8_t)(PAINT_GREY + (int)(share * GREY_PAINTS))};
}

// The pixels of the result under one of height x width characters.
static Patch pixels_under(const ElementMap *map, size_t row, size_t height, size_t column,
                          size_t width) {
    return (Patch){row * map->rows / height, steps_across((row + 1) * map->rows, height),
                   column * map->columns / width, steps_across((column + 1) * map->columns, width)};
}

// A few wrong pixels would be lost in the shading.
static bool marks_wrong_pixels(const ElementMap *map) {
    return map->wrong && 8 * map->wrong <= (size_t)map->count;
}

// All at one size, which has the shape of the result.
static void draw_images(Drawing *drawing, const Images *images) {
    const ElementMap *map = &drawing->picture->result;
    double aspect = 2.0 * (double)map->columns / (double)map->rows; // characters are tall
    int room = (drawing->columns + BETWEEN) / images->count - BETWEEN, left = 0;
    size_t width = (size_t)fmax(1, fmin(room, aspect * (drawing->rows - 1)));
    size_t height = (size_t)fmax(1, fmin(drawing->rows - 1, round((double)width / aspect)));
    for (const Image *image = images->items; image < images->items + images->count; image++) {
        int title_end = canvas_print(&drawing->canvas, 0, left, PAINT_DIM, "%s, %zu x %zu",
                                     image->title, image->columns, image->rows);
        bool is_marked = image->doubles == drawing->picture->actual && marks_wrong_pixels(map);
        for (size_t at = 0; at < height * width; at++) {
            size_t row = at / width, column = at % width;
            Dot dot = is_marked ? shade_wrong(map, pixels_under(map, row, height, column, width))
                                : (Dot){0};
            if (dot.paint != PAINT_MISTAKE)
                dot = dot_of_brightness(image_sample(images, image, row, height, column, width));
            canvas_fill(&drawing->canvas, 1 + (int)row, left + (int)column, 1, dot);
        }
        left = (left + (int)width > title_end ? left + (int)width : title_end) + BETWEEN;
    }
}

bool draw_image(Drawing *drawing) {
    const Picture *picture = drawing->picture;
    const ElementMap *map = &picture->result;
    Images images = picture_images(picture);
    if (!images.count)
        return false;
    draw_images(drawing, &images);
    drawing->is_also_on_page = true;
    text_append(&drawing->caption, "Your image");
    drawing_end_caption(drawing);
    if (map->wrong)
        text_printf(drawing_legend(drawing), "%zu of %" PRId64 " pixels wrong%s", map->wrong,
                    map->count, marks_wrong_pixels(map) ? " (x)" : "");
    text_printf(drawing_legend(drawing), "%" PRIu64 " texture fetches", picture->texture_fetches);
    return true;
}
