#include "tools/explore/sizes.h"

void given_sizes_free(GivenSizes *given) {
    for (size_t i = 0; i < LAB_MAX_PARAMETERS; i++)
        LIST_FREE(&given->values[i]);
}

static bool fill_if_open(GivenSizes *given, const char *name, const int *values) {
    int index = lab_find_parameter(given->lab, name);
    if (index < 0 || given->values[index].count)
        return false;
    for (; *values; values++)
        LIST_PUSH(&given->values[index], *values);
    return true;
}

bool given_sizes_add_shapes(GivenSizes *given) {
    bool adds_blocks = fill_if_open(given, "blocks", (const int[]){1, 4, 16, 0});
    return fill_if_open(given, "threads", (const int[]){1, 32, 256, 1024, 0}) || adds_blocks;
}

bool given_sizes_are_empty(const GivenSizes *given) {
    for (size_t i = 0; i < LAB_MAX_PARAMETERS; i++)
        if (given->values[i].count)
            return false;
    return true;
}

Instances given_sizes_instances(const GivenSizes *given, Instance base) {
    Instances instances = {0};
    LIST_PUSH(&instances, base);
    for (size_t i = 0; i < LAB_MAX_PARAMETERS; i++) {
        if (!given->values[i].count)
            continue;
        Instances combined = {0};
        LIST_FOR_EACH (instance, &instances) {
            LIST_FOR_EACH (value, &given->values[i]) {
                instance->values[i] = *value;
                LIST_PUSH(&combined, *instance);
            }
        }
        LIST_FREE(&instances);
        instances = combined;
    }
    return instances;
}

char *instance_as_options(const Lab *lab, Instance instance) {
    Text text = {0};
    for (size_t i = 0; i < lab->parameters.count; i++)
        text_printf(&text, "%s--%s %d", i ? " " : "", lab->parameters.items[i].name,
                    instance.values[i]);
    return text_take(&text);
}
