// Which calls make the host wait for a slow kernel. The simulator has always run the kernel, so
// there a call that does not wait shows as a missing-sync on its line.
#include "api.h"

__global__ void finish_slowly(int *is_done) {
    for (int i = 0; i < 100; i++)
        __nanosleep(500000);
    *is_done = 1;
}
__device__ int symbol[64];

static int *is_done;

#define AFTER_KERNEL_IN(stream, ...)                                                               \
    do {                                                                                           \
        CHECK(cudaDeviceSynchronize());                                                            \
        *is_done = 0;                                                                              \
        finish_slowly<<<1, 1, 0, stream>>>(is_done);                                               \
        cudaError_t status = (__VA_ARGS__);                                                        \
        int has_waited = *(volatile int *)is_done;                                                 \
        printf("%s in %s: %s, then %s; waits: %d\n", #__VA_ARGS__, #stream,                        \
               cudaGetErrorName(status), cudaGetErrorName(cudaGetLastError()), has_waited);        \
    } while (0)
#define AFTER_KERNEL(...) AFTER_KERNEL_IN(0, __VA_ARGS__)

int main() {
    enum { BYTES = sizeof symbol };
    int *device, *other, *pinned, *managed, host[64] = {};
    cudaStream_t blocking, apart;
    cudaEvent_t event;
    cudaArray_t array;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
    CHECK(cudaMallocHost(&is_done, 4));
    CHECK(cudaMallocHost(&pinned, 2 * BYTES));
    CHECK(cudaMallocManaged(&managed, BYTES));
    CHECK(cudaMalloc(&device, BYTES));
    CHECK(cudaMalloc(&other, BYTES));
    CHECK(cudaMallocArray(&array, &format, 8, 8));
    CHECK(cudaStreamCreate(&blocking));
    CHECK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
    CHECK(cudaEventCreate(&event));
    // The first use of each loads code, which waits.
    finish_slowly<<<1, 1>>>(is_done);
    CHECK(cudaMemset(device, 0, BYTES));
    CHECK(cudaMemcpyToSymbol(symbol, device, BYTES, 0, ACROSS));
    CHECK(cudaMemcpy2DToArray(array, 0, 0, device, 32, 32, 8, ACROSS));

    AFTER_KERNEL(cudaMemcpy(other, device, BYTES, ACROSS));
    AFTER_KERNEL(cudaMemcpy(other, device, BYTES, cudaMemcpyDefault));
    AFTER_KERNEL(cudaMemcpyFromSymbol(other, symbol, BYTES, 0, ACROSS));
    AFTER_KERNEL(cudaMemcpy2DToArray(array, 0, 0, device, 32, 32, 8, ACROSS));
    AFTER_KERNEL(cudaMemcpy2DToArray(array, 0, 0, host, 32, 32, 8, UP));
    AFTER_KERNEL(cudaMemcpy(device, host, BYTES, UP));
    AFTER_KERNEL(cudaMemcpyToSymbol(symbol, host, BYTES));
    AFTER_KERNEL(cudaMemcpy(pinned, device, BYTES, DOWN));
    AFTER_KERNEL(cudaMemcpy(device, pinned, BYTES, UP));
    AFTER_KERNEL(cudaMemcpy(managed, device, BYTES, ACROSS));
    AFTER_KERNEL(cudaMemcpy(device, managed, BYTES, ACROSS));
    AFTER_KERNEL(cudaMemcpy(host, device, 0, DOWN));
    AFTER_KERNEL(cudaMemcpyAsync(device, host, BYTES, UP));
    AFTER_KERNEL(cudaMemcpyAsync(host, device, BYTES, DOWN));
    AFTER_KERNEL(cudaMemcpyAsync(pinned, device, BYTES, DOWN));
    AFTER_KERNEL(cudaMemcpyAsync(pinned + 64, pinned, BYTES, cudaMemcpyHostToHost));
    AFTER_KERNEL(cudaMemset(device, 0, BYTES));
    AFTER_KERNEL(cudaMemset(pinned, 0, BYTES));
    AFTER_KERNEL(cudaMemset(managed, 0, BYTES));
    AFTER_KERNEL(cudaStreamSynchronize(blocking));
    AFTER_KERNEL(cudaStreamSynchronize(cudaStreamPerThread));
    AFTER_KERNEL(cudaStreamQuery(blocking));
    AFTER_KERNEL(cudaStreamQuery(0));
    AFTER_KERNEL((cudaEventRecord(event, blocking), cudaEventSynchronize(event)));
    AFTER_KERNEL((cudaEventRecord(event, blocking), cudaStreamSynchronize(blocking)));
    AFTER_KERNEL((cudaEventRecord(event), cudaEventQuery(event)));
    AFTER_KERNEL(cudaFree(nullptr));
    AFTER_KERNEL(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
    AFTER_KERNEL_IN(blocking, cudaStreamSynchronize(0));
    AFTER_KERNEL_IN(blocking, cudaStreamQuery(0));
    AFTER_KERNEL_IN(blocking, cudaMemcpy(device, host, BYTES, UP));
    AFTER_KERNEL_IN(apart, cudaStreamSynchronize(0));
    AFTER_KERNEL_IN(apart, cudaMemcpy(device, host, BYTES, UP));
    AFTER_KERNEL_IN(apart, cudaFree(other));
    CHECK(cudaDeviceReset());
}
