// The <<<...>>> configuration, and packing a kernel's arguments.
#include "host/client/cudart/api.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// A launch's arguments may launch kernels themselves, so configurations form a stack.
#define MAX_NESTED_LAUNCHES 16

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} Configuration;

static _Thread_local Configuration configurations[MAX_NESTED_LAUNCHES];
static _Thread_local unsigned configuration_count;

API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                         cudaStream_t stream) {
    configurations[configuration_count++ % MAX_NESTED_LAUNCHES] =
        (Configuration){grid, block, shared_bytes, stream};
    return 0;
}

API cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                           cudaStream_t *stream) {
    if (!configuration_count)
        return REFUSE(cudaErrorMissingConfiguration);
    const Configuration *top = &configurations[--configuration_count % MAX_NESTED_LAUNCHES];
    *grid = top->grid;
    *block = top->block;
    *shared_bytes = top->shared_bytes;
    *stream = top->stream;
    return cudaSuccess;
}

typedef struct Layout {
    struct Layout *next;
    uint64_t function, count, bytes;
    ParameterSlot slots[];
} Layout;

static Layout *ask_for_layout(uint64_t function) {
    Message message = {OP_KERNEL_LAYOUT, .arguments = {function}, .without_backtrace = true};
    forward(&message);
    uint64_t count = message.results[0];
    Layout *layout = calloc(1, sizeof *layout + count * sizeof(ParameterSlot));
    if (!layout)
        abort();
    *layout = (Layout){.function = function, .count = count, .bytes = message.results[1]};
    message.arguments[1] = WORD(layout->slots);
    message.arguments[2] = count;
    forward(&message);
    return layout;
}

// Empty for what is no kernel: the launch then says so.
static const Layout *find_layout(uint64_t function) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Layout *layouts;
    pthread_mutex_lock(&lock);
    Layout *layout = layouts;
    while (layout && layout->function != function)
        layout = layout->next;
    if (!layout) {
        layout = ask_for_layout(function);
        layout->next = layouts;
        layouts = layout;
    }
    pthread_mutex_unlock(&lock);
    return layout;
}

cudaError_t send_launch(Destination destination, const LaunchRequest *launch, void **arguments) {
    Message message = {OP_LAUNCH, .payload = {{launch, sizeof *launch}}};
    if (!arguments || cudalab_is_in_host_function())
        return forward_work(destination, &message);
    const Layout *layout = find_layout(launch->function);
    uint8_t parameters[layout->bytes + 1];
    memset(parameters, 0, sizeof parameters);
    for (uint64_t i = 0; i < layout->count; i++)
        memcpy(parameters + layout->slots[i].offset, arguments[i], layout->slots[i].size);
    message.payload[1].bytes = parameters;
    message.payload[1].size = layout->bytes;
    return forward_work(destination, &message);
}
