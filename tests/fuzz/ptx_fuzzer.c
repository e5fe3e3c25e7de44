// Loads the input as PTX, and launches its kernel `k` on two small blocks.
#include "device/sim.h"

#include <string.h>

enum { BUFFER_BYTES = 1024, ELEMENTS = 70, BUDGET = 2000 };

// Each wide parameter is a buffer of its own, half of it unset, and each narrow one a count.
static uint8_t *make_parameters(SimDevice *device, const SimKernelInfo *info) {
    uint8_t *parameters = xcalloc(info->parameter_bytes + 1, 1);
    for (uint32_t i = 0; i < info->parameter_count && i < 16; i++) {
        SimParameter slot = info->parameters[i];
        uint64_t value = ELEMENTS;
        if (slot.size == sizeof value) {
            SimBuffer *buffer = sim_alloc(device, SIM_MEMORY_DEVICE, BUFFER_BYTES, NULL);
            for (size_t at = 0; buffer && at < BUFFER_BYTES / 2; at++)
                buffer->bytes[at] = at % 4 ? 0 : (uint8_t)(at / 4);
            if (buffer)
                sim_mark_set(buffer, 0, BUFFER_BYTES / 2);
            value = buffer ? buffer->address : 0;
        }
        memcpy(parameters + slot.offset, &value,
               slot.size < sizeof value ? slot.size : sizeof value);
    }
    return parameters;
}

// The runtime refuses what is past the device's limits before the simulator sees it.
static void launch(SimDevice *device, SimKernel *kernel) {
    const SimKernelInfo *info = sim_kernel_info(kernel);
    if (info->static_shared_bytes > 48 << 10 || info->parameter_bytes > 32764)
        return;
    uint8_t *parameters = make_parameters(device, info);
    SimOutcome outcome = {0};
    sim_launch(device,
               &(SimLaunch){.kernel = kernel,
                            .grid = {2, 1, 1},
                            .block = {40, 1, 1},
                            .dynamic_shared_bytes = 256,
                            .parameters = parameters,
                            .instruction_budget = BUDGET,
                            .output_limit = 4096,
                            .footprint_all = true},
               &outcome);
    sim_outcome_free(&outcome);
    free(parameters);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    SimDevice *device = sim_device_new(&(SimConfig){0});
    Text error = {0};
    SimModule *module = sim_module_load(device, (const char *)bytes, size, &error);
    SimKernel *kernel = module ? sim_module_kernel(module, "k") : NULL;
    if (kernel)
        launch(device, kernel);
    text_free(&error);
    sim_device_free(device);
    return 0;
}
