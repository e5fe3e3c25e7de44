#include "host/runtime/launch.h"

#include "host/runtime/state.h"

#include <cuda_runtime_api.h>
#include <inttypes.h>

#if CUDART_VERSION >= 13000
#define BAD_SHAPE_ERROR cudaErrorInvalidValue
#else
#define BAD_SHAPE_ERROR cudaErrorInvalidConfiguration
#endif

typedef struct {
    cudaError_t error;
    const char *what, *help; // `what` follows the kernel's name
} Objection;

static const char *say_shape(Session *session, Dim3 shape) {
    if (shape.z != 1)
        return say(session, "%u x %u x %u", shape.x, shape.y, shape.z);
    return shape.y != 1 ? say(session, "%u x %u", shape.x, shape.y) : say(session, "%u", shape.x);
}

static bool has_zero(Dim3 shape) {
    return !shape.x || !shape.y || !shape.z;
}

static bool fits(Dim3 shape, Dim3 limit) {
    return shape.x <= limit.x && shape.y <= limit.y && shape.z <= limit.z;
}

static Objection object_to_shape(Session *session, Dim3 grid, Dim3 block) {
    const SimLimits *device = session->config.device;
    if (has_zero(grid))
        return (Objection){
            BAD_SHAPE_ERROR,
            say(session, "was launched with a grid of %s blocks, so it never runs",
                say_shape(session, grid)),
            "A grid needs at least one block each way. Integer division rounds down: what does "
            "yours give when there are fewer elements than threads in a block?"};
    if (has_zero(block))
        return (Objection){
            BAD_SHAPE_ERROR,
            say(session, "was launched with blocks of %s threads, so it never runs",
                say_shape(session, block)),
            "A block needs at least one thread each way; a side that is not used is 1."};
    uint64_t threads = dim3_volume(block);
    if (threads > device->max_threads_per_block) {
        const char *total = block.x == threads ? "" : say(session, " = %" PRIu64, threads);
        return (Objection){
            BAD_SHAPE_ERROR,
            say(session, "was launched with blocks of %s%s threads, but a block has at most %u",
                say_shape(session, block), total, device->max_threads_per_block),
            "The order is <<<blocks, threads per block>>>, and the limit is on all sides of a "
            "block multiplied. For more threads, use more blocks."};
    }
    if (!fits(block, device->max_block))
        return (Objection){BAD_SHAPE_ERROR,
                           say(session,
                               "was launched with blocks of %s threads, but a block is at most %s",
                               say_shape(session, block), say_shape(session, device->max_block)),
                           "Put the long side of the block in x or y."};
    if (!fits(grid, device->max_grid))
        return (Objection){
            BAD_SHAPE_ERROR,
            say(session, "was launched with a grid of %s blocks, but a grid is at most %s",
                say_shape(session, grid), say_shape(session, device->max_grid)),
            grid.x > device->max_grid.x
                ? "That is a negative number taken as a count: look for an int that overflowed."
                : "Only x can be that long. Use larger blocks, or put the long side in x."};
    return (Objection){0};
}

static Objection object_to_resources(Session *session, const Kernel *kernel,
                                     const LaunchRequest *launch) {
    const SimKernelInfo *info = sim_kernel_info(kernel->code);
    uint32_t threads = (uint32_t)dim3_volume(launch->block);
    if (info->max_threads && threads > info->max_threads)
        return (Objection){cudaErrorInvalidValue,
                           say(session,
                               "was launched with blocks of %u threads, but its __launch_bounds__ "
                               "promise at most %u",
                               threads, info->max_threads),
                           "Make the block size and the kernel's __launch_bounds__ agree."};
    uint32_t shared_room = kernel_max_dynamic_shared_bytes(session, kernel);
    if (launch->shared_bytes > shared_room)
        return (Objection){
            cudaErrorInvalidValue,
            say(session, "was launched with %s of dynamic shared memory, but there is room for %u",
                say_bytes(session, launch->shared_bytes), shared_room),
            "The third launch argument is the bytes for one block, not for the whole grid. "
            "cudaFuncSetAttribute can raise the limit somewhat."};
    if (threads > kernel_max_threads(session, kernel))
        return (Objection){
            cudaErrorLaunchOutOfResources,
            say(session, "needs %d registers a thread, which allows blocks of %u threads, not %u",
                kernel->registers, kernel_max_threads(session, kernel), threads),
            "Use smaller blocks, or tell the compiler the block size with __launch_bounds__."};
    if (!launch->is_cooperative)
        return (Objection){0};
    uint64_t resident =
        (uint64_t)kernel_occupancy(session, kernel, threads, (uint32_t)launch->shared_bytes)
            .blocks *
        (uint64_t)session->config.device->multiprocessors;
    if (dim3_volume(launch->grid) > resident)
        return (Objection){cudaErrorCooperativeLaunchTooLarge,
                           say(session,
                               "was launched cooperatively with %" PRIu64
                               " blocks, but only %" PRIu64 " fit on the device at once",
                               dim3_volume(launch->grid), resident),
                           "Size the grid with cudaOccupancyMaxActiveBlocksPerMultiprocessor, and "
                           "loop over the rest."};
    return (Objection){0};
}

cudaError_t launch_check(const Request *request, const Kernel *kernel,
                         const LaunchRequest *launch) {
    Session *session = request->session;
    Objection objection = object_to_shape(session, launch->grid, launch->block);
    if (!objection.error)
        objection = object_to_resources(session, kernel, launch);
    if (!objection.error)
        return cudaSuccess;
    const char *name = sim_kernel_info(kernel->code)->name;
    return refuse(request, objection.error,
                  (Finding){.id = FINDING_INVALID_LAUNCH,
                            .kernel = name,
                            .message = say(session, "%s %s.", name, objection.what),
                            .help = objection.help});
}
