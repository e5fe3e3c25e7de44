#include "judge/origin/runs.h"

#include "lab/problem.h"

#include <string.h>

// Elements on the device, `stride` bytes apart.
typedef struct {
    uint8_t *bytes;
    size_t count, stride;
} Strided;

static uint32_t element_at(const uint8_t *bytes, size_t width) {
    uint32_t element = *bytes;
    if (width > 1)
        memcpy(&element, bytes, sizeof element);
    return element;
}

static uint64_t hash_window(const uint8_t *bytes, size_t width, size_t stride) {
    uint64_t hash = 0;
    for (size_t i = 0; i < RUN_WINDOW; i++)
        hash = (hash + element_at(bytes + i * stride, width)) * 0x9e3779b97f4a7c15;
    return hash;
}

bool runs_init(Runs *runs, const Argument *from, const Argument *to) {
    size_t count = argument_elements(from), width = argument_bytes(from) / count;
    *runs = (Runs){.from = from->bytes, .to = to->bytes, .count = count, .width = width};
    for (size_t i = 0; i + RUN_WINDOW <= count; i += RUN_WINDOW)
        *map_slot(&runs->windows, hash_window(runs->from + i * width, width, width)) = i;
    return runs->windows.count == count / RUN_WINDOW;
}

void runs_free(Runs *runs) {
    map_free(&runs->windows);
}

static bool matches(const Runs *runs, size_t index, Strided device, size_t at) {
    return element_at(runs->from + index * runs->width, runs->width) ==
           element_at(device.bytes + at * device.stride, runs->width);
}

static uint64_t replace_strided(const Runs *runs, Strided device) {
    uint64_t replaced = 0;
    for (size_t at = 0, done = 0; at + RUN_WINDOW <= device.count; at++) {
        const uint64_t *window =
            map_find(&runs->windows,
                     hash_window(device.bytes + at * device.stride, runs->width, device.stride));
        if (!window || !matches(runs, *window, device, at))
            continue;
        size_t index = *window;
        while (index > 0 && at > done && matches(runs, index - 1, device, at - 1))
            index--, at--;
        for (; index < runs->count && at < device.count && matches(runs, index, device, at);
             index++, at++, replaced++)
            memcpy(device.bytes + at * device.stride, runs->to + index * runs->width, runs->width);
        done = at--;
    }
    return replaced;
}

uint64_t runs_replace(const Runs *runs, uint8_t *bytes, size_t size) {
    uint64_t replaced = 0;
    for (size_t stride = runs->width; stride <= 4 * sizeof(int) && !replaced; stride *= 2)
        replaced = replace_strided(runs, (Strided){bytes, size / stride, stride});
    return replaced;
}
