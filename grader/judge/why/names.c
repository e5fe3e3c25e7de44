#include "judge/why/names.h"

#include "judge/origin/stores.h"

#include <math.h>

enum { MOST_PIECES = 4 };

static int by_size(const void *a, const void *b) {
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

void indices_tidy(Indices *indices) {
    size_t kept = 0;
    if (indices->count)
        qsort(indices->items, indices->count, sizeof *indices->items, by_size);
    for (size_t i = 0; i < indices->count; i++)
        if (!kept || indices->items[i] != indices->items[kept - 1])
            indices->items[kept++] = indices->items[i];
    indices->count = kept;
}

// So many numbers, evenly apart.
typedef struct {
    size_t first, step, count;
} Progression;

static void append_progression(Text *out, Progression run) {
    size_t last = run.first + (run.count - 1) * run.step;
    if (run.count == 1)
        text_printf(out, "[%zu]", run.first);
    else if (run.step == 1)
        text_printf(out, "[%zu..%zu]", run.first, last);
    else if (run.count == 2)
        text_printf(out, "[%zu, %zu]", run.first, last);
    else
        text_printf(out, "[%zu, %zu, %s%zu]", run.first, run.first + run.step,
                    run.count > 3 ? "..., " : "", last);
}

// Within one row. A lone element is not torn from a stretch that follows it.
static Progression find_run(const size_t *at, size_t count, size_t columns) {
    size_t end = columns ? (at[0] / columns + 1) * columns : SIZE_MAX;
    Progression run = {at[0], count > 1 ? at[1] - at[0] : 1, 1};
    while (run.count < count && at[run.count] < end &&
           at[run.count] == run.first + run.count * run.step)
        run.count++;
    if (run.step > 1 && run.count > 1 && run.count < count &&
        at[run.count] == at[run.count - 1] + 1)
        run.count--;
    return run;
}

// How many rows in a row have that run, and nothing else between.
static Progression find_rows(const size_t *at, size_t count, size_t columns, Progression run) {
    Progression rows = {run.first / columns, 1, 1};
    for (size_t next = run.count; next < count; next += run.count, rows.count++) {
        Progression other = find_run(at + next, count - next, columns);
        if (rows.count == 1)
            rows.step = other.first / columns - rows.first;
        if (other.count != run.count || (run.count > 1 && other.step != run.step) ||
            other.first != run.first + rows.count * rows.step * columns)
            break;
    }
    return rows;
}

void name_elements(Text *out, const char *array, size_t columns, const Indices *indices) {
    size_t done = 0;
    for (int piece = 0; done < indices->count && piece < MOST_PIECES; piece++) {
        const size_t *at = indices->items + done;
        Progression run = find_run(at, indices->count - done, columns), rows = {.count = 1};
        text_printf(out, "%s%s", piece ? ", " : "", array);
        if (columns) {
            rows = find_rows(at, indices->count - done, columns, run);
            append_progression(out, rows);
            run.first %= columns;
        }
        append_progression(out, run);
        done += run.count * rows.count;
    }
    if (done < indices->count)
        text_printf(out, " and %zu more", indices->count - done);
}

void name_element(Text *out, const char *array, size_t columns, size_t index) {
    name_elements(out, array, columns, &(Indices){&index, 1, 1});
}

const char *name_array(const RecordedArray *array) {
    return array->name ? array->name : array->is_parameter ? "a parameter" : "(unnamed)";
}

void indices_add_part(Indices *indices, ArrayPart part) {
    uint32_t size = part.array->element_bytes ? part.array->element_bytes : part.bytes;
    for (size_t i = part.offset / size; i * size < part.offset + part.bytes; i++)
        LIST_PUSH(indices, i);
}

void name_part(Text *out, ArrayPart part) {
    if (part.array->is_parameter) {
        text_append(out, name_array(part.array));
        return;
    }
    Indices indices = {0};
    indices_add_part(&indices, part);
    name_elements(out, name_array(part.array), 0, &indices);
    LIST_FREE(&indices);
}

void name_upload(Text *out, const Telling *telling, const LineageNode *upload) {
    CallersPart part;
    if (!telling->name_upload || !telling->name_upload(telling->context, upload, &part)) {
        name_part(out, upload->part);
        return;
    }
    Indices indices = {0};
    for (size_t i = 0; i < part.count; i++)
        LIST_PUSH(&indices, part.first + i);
    name_elements(out, part.name, part.columns, &indices);
    LIST_FREE(&indices);
}

static bool is_named(const Compared *side) {
    const RecordedArray *array = side->part.array;
    return side->built_in ||
           (array && array->name && side->part.bytes > 0 &&
            side->part.bytes == (array->is_parameter ? array->size : array->element_bytes));
}

static void append_name(Text *out, const Compared *side) {
    if (side->built_in)
        text_append(out, side->built_in);
    else
        name_part(out, side->part);
}

static void append_side(Text *out, const Condition *condition, const Compared *side) {
    if (!is_named(side)) {
        text_printf(out, condition->is_real ? "%g" : "%.0f", side->value);
        return;
    }
    append_name(out, side);
    if (side->addend != 0)
        text_printf(out, " %c %.0f", side->addend < 0 ? '-' : '+', fabs(side->addend));
}

void name_comparison(Text *out, const Condition *condition) {
    const Compared *sides = condition->sides;
    if (!condition->relation)
        return;
    text_append(out, sides[0].is_constant || sides[1].is_constant ? ": as compiled, " : ": ");
    append_side(out, condition, &sides[0]);
    text_printf(out, " %s ", condition->relation);
    append_side(out, condition, &sides[1]);
    text_append(out, " is false");
    for (const Compared *side = sides; side < sides + 2; side++) {
        if (!is_named(side))
            continue;
        text_append(out, side > sides && is_named(sides) ? " and " : ", with ");
        append_name(out, side);
        text_printf(out, condition->is_real ? " = %g" : " = %.0f", side->value - side->addend);
    }
}

static const RecordedLaunch *launch_of(const Record *record, RecordedThread thread) {
    size_t count;
    return &record_launches(record, &count)[thread.launch];
}

void name_block(Text *out, const Record *record, RecordedThread thread) {
    Dim3 grid = launch_of(record, thread)->grid;
    text_append(out, "block ");
    dim3_append_position(out, dim3_position(grid, thread.block), grid);
}

void name_thread(Text *out, const Record *record, RecordedThread thread) {
    Dim3 block = launch_of(record, thread)->block;
    text_append(out, "thread ");
    dim3_append_position(out, dim3_position(block, thread.thread), block);
    text_append(out, " of ");
    name_block(out, record, thread);
}

void name_blame_thread(Explanation *explanation, const Record *record, RecordedThread thread) {
    const RecordedLaunch *launch = launch_of(record, thread);
    Finding *finding = &explanation->finding;
    explanation->launch = thread.launch;
    finding->kernel = explanation_say(explanation, "%s", launch->kernel);
    finding->has_thread = true;
    finding->block = dim3_position(launch->grid, thread.block);
    finding->thread = dim3_position(launch->block, thread.thread);
}
