#include "host/sandbox/layers.h"

#include "base/text.h"

static const char *const layer_names[] = {"namespaces", "landlock", "seccomp", "uid", "rlimits"};

bool sandbox_protects(SandboxLayers layers) {
    return (layers & SANDBOX_SECCOMP) &&
           (layers & (SANDBOX_NAMESPACES | SANDBOX_LANDLOCK | SANDBOX_UID));
}

const char *sandbox_layer_name(SandboxLayers layer) {
    for (size_t i = 0; i < COUNT_OF(layer_names); i++)
        if (layer == 1u << i)
            return layer_names[i];
    return NULL;
}

char *sandbox_layers_text(SandboxLayers layers) {
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(layer_names); i++)
        if (layers & 1u << i)
            text_printf(&text, "%s%s", text.length ? ", " : "", layer_names[i]);
    return text.length ? text_take(&text) : xstrdup("none");
}
